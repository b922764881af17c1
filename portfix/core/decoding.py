"""Tells which encoding a file was saved in. Only one that gives every byte back is taken."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from charset_normalizer import from_bytes

# A character of the two double-byte encodings may end in 0x5C, which is then no backslash.
_NARROW = ["gb18030", "cp932", "latin_1"]
_WIDE = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_MARK = "\ufeff"


class Decoded(NamedTuple):
    text: bytes
    """As UTF-8."""
    encoding: str = "utf-8"
    bom: bytes = b""


def decode(saved: bytes) -> Decoded | None:
    """None for what is no text."""
    encoding = _encoding_of(saved)
    with suppress(UnicodeError):
        whole = saved.decode(encoding)
        text = whole.removeprefix(_MARK)
        is_noise = not encoding.startswith("utf") and len(_CONTROL.findall(text)) > 100 + len(text) / 100
        if whole.encode(encoding) == saved and "\0" not in text.rstrip("\0") and not is_noise:
            return Decoded(text.encode(), encoding, _MARK.encode(encoding) if text != whole else b"")
    return None


def decode_loosely(saved: bytes) -> str:
    """For a log, in which several programs' encodings, and anything else, may be mixed."""
    if (encoding := _encoding_of(saved)).startswith("utf"):
        return saved.decode(encoding, errors="replace").removeprefix(_MARK).replace("\0", "")
    lines = saved.replace(b"\0", b"").splitlines(keepends=True)
    return "".join(line.decode(_encoding_of(line), errors="replace") for line in lines)


def _encoding_of(saved: bytes) -> str:
    if b"\0" in saved.rstrip(b"\0"):
        sample, candidates = saved, _WIDE
    else:
        with suppress(UnicodeError):
            saved.decode()
            return "utf-8"
        # Code is nearly all ASCII, which would drown the few words that tell.
        sample, candidates = b" ".join(word for word in saved.split() if not word.isascii()), _NARROW
    guess = from_bytes(sample, cp_isolation=candidates, threshold=100, preemptive_behaviour=False).best()
    return codecs.lookup(guess.encoding).name if guess else "latin-1"
