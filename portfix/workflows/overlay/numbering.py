"""Gives the lines of a fixed copy the numbers that they have in the real file."""

import re

from portfix.engine.changes import FileChange
from portfix.languages.cpp.preprocessing.outline import CONTINUING, outline_of

_LOGICAL_LINE = re.compile(rb"[ \t]*(?P<rest>[^\n]*)\n?")
_LINE_END = re.compile(rb"\r\n?|\n")


def with_real_numbers(change: FileChange) -> bytes:
    """A new line has the number of the place where it was put."""
    text, outline = change.after.text, outline_of(change.after)
    if change.before is None or any(item.keyword == "line" or item.keyword.isdigit() for item in outline.directives):
        return text  # A generated file names the lines of its own source.
    # A `#line` has no effect in a branch that is skipped.
    branch_ends = {item.start_byte for item in outline.directives if item.keyword in (*CONTINUING, "endif")}
    pieces = []
    counted: int | None = 1
    for line in _LOGICAL_LINE.finditer(outline.code):
        content = text[line.start() : line.end()]
        real = change.before.line_number(change.original_offset(line.start()))
        if real != counted:
            pieces.append(b"#line %d\n" % real)
        pieces.append(content)
        counted = None if line.start("rest") in branch_ends else real + len(_LINE_END.findall(content))
    return b"".join(pieces)
