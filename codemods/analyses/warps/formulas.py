"""Arithmetic on one thread's values, of which only some are numbers."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from portfix.languages.cpp import arithmetic

Value = Hashable
"""A number, or else a formula that is equal in two threads if their values are."""
OPAQUE = "opaque"
"""The value of code that was not understood. It may or may not differ between threads."""


class Offset(NamedTuple):
    """A number, plus an unknown one such as `blockIdx.x * blockDim.x`, which is taken to be whole waves."""

    base: Value
    number: int


class Not(NamedTuple):
    formula: Value


class Loaded(NamedTuple):
    """What memory holds."""

    address: Value


def negated(value: Value) -> Value:
    if isinstance(value, int):
        return int(not value)
    if isinstance(value, Not):
        return value.formula
    return value if value == OPAQUE else Not(value)


def formula(symbol: str, *operands: Value) -> Value:
    return OPAQUE if OPAQUE in operands else (symbol, *operands)


def binary(symbol: str, left: Value, right: Value) -> Value:
    if isinstance(left, int) and isinstance(right, int):
        number = arithmetic.binary(symbol, left, right)
        return OPAQUE if number is None else number
    if symbol in ("&&", "||"):
        return _logical(symbol, left, right)
    if OPAQUE in (left, right):
        return OPAQUE
    if symbol in ("<=", ">", ">=", "!="):
        return _by_its_opposite(symbol, left, right)
    if symbol in ("+", "-"):
        return _sum(symbol, left, right)
    if isinstance(left, Offset) and isinstance(right, int) and right > 0:
        return _of_an_offset(symbol, left, right)
    return (symbol, left, right)


def _logical(symbol: str, left: Value, right: Value) -> Value:
    deciding = symbol == "||"
    for known, other in ((left, right), (right, left)):
        if isinstance(known, int):
            return int(deciding) if bool(known) == deciding else other
    return formula(symbol, left, right)


def _by_its_opposite(symbol: str, left: Value, right: Value) -> Value:
    """So that `a >= b` is seen to exclude `a < b`."""
    if symbol == "!=":
        return negated(binary("==", left, right))
    if symbol == ">=":
        return negated(binary("<", left, right))
    is_less = binary("<", left, right + 1) if isinstance(right, int) else negated(binary("<", right, left))
    return is_less if symbol == "<=" else negated(is_less)


def _sum(symbol: str, left: Value, right: Value) -> Value:
    (left_base, left_number), (right_base, right_number) = _as_offset(left), _as_offset(right)
    number = left_number + right_number if symbol == "+" else left_number - right_number
    return Offset(left_base if right_base is None else (symbol, left_base, right_base), number)


def _as_offset(value: Value) -> Offset:
    if isinstance(value, Offset):
        return value
    return Offset(None, value) if isinstance(value, int) else Offset(value, 0)


def _of_an_offset(symbol: str, left: Offset, right: int) -> Value:
    if symbol == ">>" and right < 32:
        symbol, right = "/", 2**right
    if symbol == "&" and right < 64:
        return left.number & right
    if symbol == "%" and 64 % right == 0:
        return left.number % right
    if symbol in ("/", "<"):  # The result can only change at a multiple of this.
        step = math.gcd(right, 64)
        return (symbol, left.base, left.number // step, right)
    return (symbol, left, right)
