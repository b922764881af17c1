"""PTX's literals and constant expressions in C++."""

import re
import struct
from collections import deque
from collections.abc import Callable

from portfix.ptx.parser import PtxError

_ATOM = re.compile(r"%\[\w+\]|[\w$%.]+")
_TOKEN = re.compile(rf"{_ATOM.pattern}|<<|>>|&&|\|\||\S")
_MOST_TOKENS = 200
_LOOSEST_FIRST = ("||", "&&", "|", "^", "&", "< >", "<< >>", "+ -", "* /")
_PRECEDENCE = {operator: rank for rank, level in enumerate(_LOOSEST_FIRST, 1) for operator in level.split()}
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9][0-9]{0,19})U?")
_DECIMAL = re.compile(r"-?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?")
_FLOAT_BITS = re.compile(r"0[fF][\da-fA-F]{8}")
_DOUBLE_BITS = re.compile(r"0[dD][\da-fA-F]{16}")


def real(text: str, kind: str) -> str | None:
    """None if it is no real number. PTX converts one of double precision to `kind`, the instruction's type."""
    if _DOUBLE_BITS.fullmatch(text) and kind == "f32":
        (value,) = struct.unpack(">d", bytes.fromhex(text[2:]))
        if not _DECIMAL.fullmatch(repr(value)):
            raise PtxError(f"`{text}` as {kind}")
        return f"float({value!r})"
    if _FLOAT_BITS.fullmatch(text) or _DOUBLE_BITS.fullmatch(text):
        return f"0x{text[2:]}u"
    if not _DECIMAL.fullmatch(text):
        return None
    return text if kind in ("f64", "b64") else f"float({text})"


def is_integer(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text)) and _value(text) < 2**64


def is_expression(text: str) -> bool:
    return not _ATOM.fullmatch(text)


def expression(text: str, atom: Callable[[str], str]) -> str:
    """PTX computes in 64 bits. `atom` gives the C++ for a literal, an operand or a register."""
    tokens = _TOKEN.findall(text)
    if len(tokens) > _MOST_TOKENS:
        raise PtxError(f"an expression of more than {_MOST_TOKENS} parts")
    widened = _Widener(text, tokens, atom).whole()
    return text if _is_the_same_in_32_bits(tokens) else widened


def _is_the_same_in_32_bits(tokens: list[str]) -> bool:
    """Such as `-1`, or the table of a `lop3`."""
    unsigned = tokens[1:] if tokens[0] == "-" else tokens
    return all(token in ("&", "|", "^", "(", ")") or _is_below(token, 2**31) for token in unsigned)


def _is_below(token: str, limit: int) -> bool:
    return is_integer(token) and not token.endswith("U") and _value(token) < limit


def _value(literal: str) -> int:
    digits = literal.removesuffix("U")
    is_octal = digits.startswith("0") and digits.isdigit()
    return int(digits, 8 if is_octal else 0)


class _Widener:
    """Writes an expression again, so that C++ computes what PTX does. Their operators bind alike."""

    def __init__(self, text: str, tokens: list[str], atom: Callable[[str], str]) -> None:
        self._text = text
        self._rest = deque(tokens)
        self._atom = atom

    def whole(self) -> str:
        code = self._binary()
        if self._rest:
            raise self._unreadable()
        return code

    def _binary(self, loosest: int = 1) -> str:
        code = self._unary()
        while self._rest and _PRECEDENCE.get(self._rest[0], 0) >= loosest:
            operator = self._take()
            code = _operation(code, operator, self._binary(_PRECEDENCE[operator] + 1))
        return code

    def _unary(self) -> str:
        token = self._take()
        if token == "+":
            return self._unary()
        if token == "-":
            operand = self._unary()
            return f"-({operand})" if operand.startswith("-") else f"-{operand}"
        if token == "~":  # Its result is unsigned.
            return f"~(unsigned long long){self._unary()}"
        if token == "(":
            inner = self._binary()
            if self._take() != ")":
                raise self._unreadable()
            return f"({inner})"
        if not _ATOM.fullmatch(token):
            raise self._unreadable()
        return _with_64_bits(self._atom(token))

    def _take(self) -> str:
        if not self._rest:
            raise self._unreadable()
        return self._rest.popleft()

    def _unreadable(self) -> PtxError:
        return PtxError(f"`{self._text}`")


def _with_64_bits(code: str) -> str:
    if not is_integer(code):
        return code
    suffix = "ll" if _is_below(code, 2**63) else "ull"
    return code.removesuffix("U") + suffix


def _operation(left: str, operator: str, right: str) -> str:
    if operator in ("<", ">", "&&", "||"):
        return f"(long long)({left} {operator} {right})"
    if operator in ("<<", ">>") and not _is_below(right.removesuffix("ll"), 64):
        right = f"({right} & 63)"
    return f"{left} {operator} {right}"
