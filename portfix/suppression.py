"""`portfix: ignore[rule]` and `portfix: file-ignore[rule]` comments."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from portfix.model import Span, Spanned, contains
from portfix.source import Source

_COMMENT = re.compile(rb"portfix:[ \t]*(file-ignore|ignore)(?![\w-])(?:[ \t]*\[([^\]\r\n]*)\]|(?![ \t]*\[))")


@dataclass(frozen=True)
class Suppression:
    comment: Span
    selectors: frozenset[str]
    covers: Span


class Suppressions:
    def __init__(self, source: Source, comments: Iterable[Span], reach: Callable[[Span], Span]) -> None:
        """`reach` gives the code that a comment speaks of, which depends on the language."""
        self._source = source
        self._whole_file: list[Suppression] = []
        self._by_line: dict[int, list[Suppression]] = defaultdict(list)
        if b"portfix:" not in source.text:
            return
        for comment in comments:
            for found in _COMMENT.finditer(source.text, *comment):
                names = (found[2] if found[2] is not None else b"ALL").decode()
                selectors = frozenset(names.replace(",", " ").split())
                if found[1] == b"file-ignore":
                    self._whole_file.append(Suppression(Span(*found.span()), selectors, Span(0, len(source.text))))
                    continue
                entry = Suppression(Span(*found.span()), selectors, reach(comment))
                first, last = map(source.line_number, entry.covers)
                for line in range(first, last + 1):
                    self._by_line[line].append(entry)

    def silences(self, where: Spanned, selectors: Iterable[str]) -> bool:
        if not self._whole_file and not self._by_line:
            return False
        start = Span(where.start_byte, where.start_byte)
        nearby = self._by_line.get(self._source.line_number(where.start_byte), [])
        wanted = set(selectors)
        return any(entry.selectors & wanted and contains(entry.covers, start) for entry in self._whole_file + nearby)
