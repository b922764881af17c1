"""A file that portfix writes holds a digest of itself, mostly in its first line, which shows whether it was edited."""

import re
from hashlib import sha256

from portfix.core.source import GENERATED_MARK, Source

SEAL = b"portfix (00000000)"
NOTICE = b"Yours to commit, under no licence conditions. Your edits are kept."
FORMAT_OFF = b"// clang-format off\n"
PASTED_HELPER = re.compile(rb"(?s)%s from (\w+\.h)\b.*?// End of \1" % GENERATED_MARK)


def pasted(name: str, body: str) -> str:
    """A helper's text, marked as `PASTED_HELPER` finds it."""
    return f"{GENERATED_MARK.decode()} from {name}\n{body}// End of {name}"


def stamped(body: bytes, comment: bytes = b"//") -> bytes:
    """A formatter would wrap a long first line, so a body that it is to leave alone holds the notice itself."""
    mark = GENERATED_MARK.replace(b"//", comment) + b" (" + _digest(body) + b")."
    return mark + (b"\n" if body.startswith(FORMAT_OFF) else b" " + NOTICE + b"\n") + body


def is_untouched(source: Source) -> bool:
    """Git may have changed its line ends."""
    text = source.text.replace(b"\r\n", b"\n")
    return text == stamped(text.partition(b"\n")[2], text.partition(b" ")[0])


def sealed(text: bytes) -> bytes:
    """For a file whose first line is taken: puts the digest into the `SEAL` that it holds."""
    return text.replace(SEAL, SEAL.replace(b"0" * 8, _digest(text)), 1)


def has_unbroken_seal(text: bytes) -> bool:
    blank = re.sub(rb"portfix \([0-9a-f]{8}\)", SEAL, text, count=1)
    return blank != text and sealed(blank) == text


def _digest(text: bytes) -> bytes:
    return sha256(text).hexdigest()[:8].encode()
