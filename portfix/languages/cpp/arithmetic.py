"""C's integer operators, for `#if` conditions and for constant expressions."""

import operator
from collections.abc import Callable


def _divide(left: int, right: int) -> int:
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


_BINARY: dict[str, Callable[[int, int], int]] = {
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - right * _divide(left, right),
    "+": operator.add,
    "-": operator.sub,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&": operator.and_,
    "^": operator.xor,
    "|": operator.or_,
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
}
_UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
    "!": operator.not_,
}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def binary(symbol: str, left: int, right: int) -> int | None:
    """None where C leaves the result undefined."""
    if (
        symbol not in _BINARY
        or (symbol in ("/", "%") and right == 0)
        or (symbol in ("<<", ">>") and not 0 <= right < 64)
    ):
        return None
    result = int(_BINARY[symbol](left, right))
    return result if abs(result) < 2**64 else None


def unary(symbol: str, operand: int) -> int | None:
    return int(_UNARY[symbol](operand)) if symbol in _UNARY else None
