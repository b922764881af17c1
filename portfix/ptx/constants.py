"""PTX's literals in C++."""

import re
import struct

from portfix.ptx.parser import PtxError

_INTEGER = re.compile(r"(0[xX][\da-fA-F]+|0[bB][01]+|\d+)U?")
_DECIMAL = re.compile(r"-?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?")
_FLOAT_BITS = re.compile(r"0[fF][\da-fA-F]{8}")
_DOUBLE_BITS = re.compile(r"0[dD][\da-fA-F]{16}")


def is_integer(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text))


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
