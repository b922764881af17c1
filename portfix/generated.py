"""The first line of a file that portfix writes. It holds a digest of the rest, which shows whether it was edited."""

import hashlib

from portfix.source import GENERATED_MARK, Source


def stamped(body: bytes, comment: bytes = b"//") -> bytes:
    digest = hashlib.sha256(body).hexdigest()[:8].encode()
    mark = GENERATED_MARK.replace(b"//", comment)
    return mark + b" (" + digest + b"). Commit it. If you edit it, portfix never overwrites it.\n" + body


def is_untouched(source: Source) -> bool:
    """Git may have changed its line ends."""
    text = source.text.replace(b"\r\n", b"\n")
    return text == stamped(text.partition(b"\n")[2], text.partition(b" ")[0])
