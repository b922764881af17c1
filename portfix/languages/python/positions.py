"""Byte offsets of libcst's nodes. Its own count the code that it would write, which is not always the file."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from portfix.core.model import Span
from portfix.core.source import Source

if TYPE_CHECKING:
    from libcst.metadata import CodePosition, CodeRange


class Positions:
    def __init__(self, source: Source, regenerated: str) -> None:
        self._source = source
        self._lines = re.split(r"\r\n?|\n", regenerated)

    def span(self, extent: CodeRange) -> Span:
        return Span(self._offset(extent.start, is_end=False), self._offset(extent.end, is_end=True))

    def _offset(self, position: CodePosition, is_end: bool) -> int:
        if position.line > self._source.line_number(len(self._source.text)):
            return len(self._source.text)
        line = self._source.line(position.line)
        real, regenerated = self._source.text[slice(*line)].decode(), self._lines[position.line - 1]
        column = position.column
        if real != regenerated:  # libcst drops a form feed, and the space in `except E :`.
            column = _real_column(column, regenerated, real, is_end)
        return line.start_byte + len(real[:column].encode())


def _real_column(column: int, regenerated: str, real: str, is_end: bool) -> int:
    character = column - 1 if is_end else column
    for block in SequenceMatcher(None, regenerated, real, autojunk=False).get_matching_blocks():
        if block.a <= character < block.a + block.size:
            return block.b + column - block.a
    return column
