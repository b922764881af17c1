"""Evaluates an `#if` condition when some macros are unknown, and others known only to lie in a range."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from portfix.core.model import Truth
from portfix.languages.cpp import arithmetic, lexer
from portfix.languages.cpp.lexer import Token

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS, 1) for symbol in symbols.split()}
_ALTERNATIVE_SPELLINGS = {"and": "&&", "or": "||", "not": "!", "true": "1", "false": "0"}


class Interval(NamedTuple):
    low: float
    high: float

    @property
    def exact(self) -> int | None:
        return int(self.low) if self.low == self.high else None

    @property
    def truth(self) -> Truth:
        if self.low > 0 or self.high < 0:
            return Truth.YES
        return Truth.NO if self.low == self.high else Truth.MAYBE

    @staticmethod
    def of(value: int | None) -> Interval:
        return UNKNOWN if value is None else Interval(value, value)

    @staticmethod
    def of_truth(truth: Truth) -> Interval:
        return Interval(int(bool(truth)), int(truth.possible))

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high))


UNKNOWN = Interval(-math.inf, math.inf)


class Macros(Protocol):
    def is_defined(self, name: str) -> Truth: ...
    def value(self, name: str) -> Interval: ...
    def call(self, name: str, arguments: list[list[Token]]) -> Interval: ...


class _MalformedError(Exception):
    pass


def evaluate(tokens: Sequence[Token], macros: Macros) -> Interval:
    """A condition that cannot be read is unknown."""
    reader = _Reader(tokens, macros)
    try:
        value = reader.conditional()
    except (_MalformedError, RecursionError):
        return UNKNOWN
    return value if reader.peek() == "" else UNKNOWN


class _Reader:
    def __init__(self, tokens: Sequence[Token], macros: Macros) -> None:
        self._tokens = tokens
        self._macros = macros
        self._next = 0

    def peek(self) -> str:
        text = self._tokens[self._next].text if self._next < len(self._tokens) else ""
        return _ALTERNATIVE_SPELLINGS.get(text, text)

    def _take(self, expected: str | None = None) -> str:
        text = self.peek()
        if not text or expected not in (None, text):
            raise _MalformedError
        self._next += 1
        return text

    def conditional(self) -> Interval:
        test = self._binary(1)
        if self.peek() != "?":
            return test
        self._take()
        first = self.conditional()
        self._take(":")
        second = self.conditional()
        return {Truth.YES: first, Truth.NO: second, Truth.MAYBE: first.hull(second)}[test.truth]

    def _binary(self, lowest: int) -> Interval:
        left = self._operand()
        while (level := _PRECEDENCE.get(self.peek(), 0)) >= lowest:
            symbol = self._take()
            left = _combine(symbol, left, self._binary(level + 1))
        return left

    def _operand(self) -> Interval:
        text = self._take()
        if text == "(":
            return self._closed(self.conditional)
        if text == "!":
            return Interval.of_truth(~self._operand().truth)
        if text in ("-", "+", "~"):
            exact = self._operand().exact
            return UNKNOWN if exact is None else Interval.of(arithmetic.unary(text, exact))
        if text == "defined":
            if self.peek() != "(":
                return self._defined()
            self._take()
            return self._closed(self._defined)
        if not text.isidentifier():
            literal = lexer.integer_literal(text)
            return Interval.of(literal[0] if literal else None)
        if self.peek() != "(":
            return self._macros.value(text)
        opening, self._next = self._next, lexer.group_end(self._tokens, self._next)
        return self._macros.call(text, lexer.split_at(self._tokens[opening + 1 : self._next - 1], ","))

    def _defined(self) -> Interval:
        return Interval.of_truth(self._macros.is_defined(self._take()))

    def _closed(self, read: Callable[[], Interval]) -> Interval:
        value = read()
        self._take(")")
        return value


def _combine(symbol: str, left: Interval, right: Interval) -> Interval:
    if symbol in ("&&", "||"):
        return Interval.of_truth(left.truth & right.truth if symbol == "&&" else left.truth | right.truth)
    if left.exact is not None and right.exact is not None:
        return Interval.of(arithmetic.binary(symbol, left.exact, right.exact))
    if symbol in arithmetic.COMPARISONS:
        return Interval.of_truth(_compare(symbol, left, right))
    if symbol == "+":
        return Interval(left.low + right.low, left.high + right.high)
    if symbol == "*" and min(left.low, right.low) >= 0 and max(left.high, right.high) < math.inf:
        return Interval(left.low * right.low, left.high * right.high)
    return UNKNOWN


def _compare(symbol: str, left: Interval, right: Interval) -> Truth:
    if symbol in ("==", "!="):
        equal = Truth.NO if left.high < right.low or right.high < left.low else Truth.MAYBE
        return equal if symbol == "==" else ~equal
    if symbol in (">", "<="):
        left, right = right, left
    if left.high < right.low:
        less = Truth.YES
    elif left.low >= right.high:
        less = Truth.NO
    else:
        less = Truth.MAYBE
    return less if symbol in ("<", ">") else ~less
