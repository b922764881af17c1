"""Tells which encoding a file was saved in. Only one that gives every byte back is taken."""

import codecs
import re
from typing import NamedTuple

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, ("utf-8", "latin-1")),
    (codecs.BOM_UTF32_LE, ("utf-32-le",)),
    (codecs.BOM_UTF32_BE, ("utf-32-be",)),
    (codecs.BOM_UTF16_LE, ("utf-16-le",)),
    (codecs.BOM_UTF16_BE, ("utf-16-be",)),
)
_NO_CONTROLS = bytes([*b"\t\n\v\f\r\x1a\x1b", *range(0x20, 0x100)])
_TWO_KANJI = re.compile(rb"[\x88-\x9f][\x40-\xfc][\x88-\x9f]")
_ASCII = bytes(range(0x80))
_NOT_A_LATIN_WORD = re.compile(
    rb"[\x80-\xbf]|[\xc0-\xff]{3}|(?<![A-Za-z])[\xc0-\xff]{2}(?![A-Za-z])|\s[\xc0-\xff]\\\r?\n"
)


class Decoded(NamedTuple):
    text: bytes
    """As UTF-8."""
    encoding: str = "utf-8"
    bom: bytes = b""


def decode(saved: bytes) -> Decoded | None:
    """None for what is no text."""
    if b"\0" not in saved and (saved.isascii() or _is_unmarked_utf8(saved)):
        return Decoded(saved)
    bom, encodings = _marked(saved)
    body = saved[len(bom) :]
    for encoding in encodings or _likely_encodings(body):
        try:
            text = body.decode(encoding)
            if text.encode(encoding) == body and "\0" not in text.rstrip("\0"):
                return Decoded(text.encode(), encoding, bom)
        except UnicodeError:
            continue
    return None


def decode_loosely(saved: bytes) -> str:
    """For a log, in which several programs' encodings, and anything else, may be mixed."""
    whole, (bom, encodings) = decode(saved), _marked(saved)
    if whole and whole.encoding.startswith("utf"):
        return whole.text.decode()
    if bom:
        return saved[len(bom) :].decode(encodings[0], errors="replace").replace("\0", "")
    lines = saved.replace(b"\0", b"").splitlines(keepends=True)
    return "".join((decode(line) or Decoded(line)).text.decode(errors="replace") for line in lines)


def _is_unmarked_utf8(saved: bytes) -> bool:
    try:
        return not saved.decode().startswith("\ufeff")
    except UnicodeError:
        return False


def _marked(saved: bytes) -> tuple[bytes, tuple[str, ...]]:
    return next((mark for mark in _BYTE_ORDER_MARKS if saved.startswith(mark[0])), (b"", ()))


def _likely_encodings(body: bytes) -> tuple[str, ...]:
    if b"\0" in body.rstrip(b"\0"):
        for zeros, encoding in ((body[1::2], "utf-16-le"), (body[::2], "utf-16-be")):
            if zeros.count(0) > len(zeros) * 0.6:
                return (encoding,)
        return ()
    if len(body.translate(None, _NO_CONTROLS)) > 100 + len(body) / 100:
        return ("utf-8",)
    # A double-byte character may end in 0x5C, which is then no backslash. Latin-1 often decodes as GBK too, but its
    # accented letters stand alone or in words. Only Shift-JIS makes much use of 0x81 to 0x9F.
    has_kanji = 16 * len(_TWO_KANJI.findall(body)) > len(body.translate(None, _ASCII))
    if has_kanji or re.search(rb"[\x81-\x83][\x40-\xfc][\x81-\x9f]", body):
        return ("utf-8", "cp932", "gb18030", "latin-1")
    if _NOT_A_LATIN_WORD.search(body) and re.search(rb"[\x80-\xff]{2}|[\x81-\x9f]\\|\s[\x80-\xff]\\\r?\n", body):
        return ("utf-8", "gb18030", "cp932", "latin-1")
    return ("utf-8", "latin-1")
