"""A diff for the eye. Unlike the patch, it is always UTF-8 and cannot move the cursor."""

from collections.abc import Iterator

from portfix.engine.changes import FileChange
from portfix.patch.diff import file_diff
from portfix.report.terminal import Painter, printable

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def readable_diff(change: FileChange, name: str) -> tuple[list[str], list[str]]:
    """The lines of the header, and those of the hunks."""
    text = file_diff(change.as_utf8(), name).decode(errors="replace")
    lines = [printable(line.removesuffix("\r")) for line in text.split("\n")[:-1]]
    first = next((at for at, line in enumerate(lines) if line.startswith("@@")), 0)
    return lines[:first], lines[first:]


def coloured_diff(change: FileChange, name: str, paint: Painter) -> Iterator[str]:
    header, hunks = readable_diff(change, name)
    yield from (paint(line, "bold") for line in header)
    yield from (paint(line, _COLOURS[line[0]]) if line[0] in _COLOURS else line for line in hunks)
