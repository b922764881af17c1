"""`portfix: ignore[rule]` and `portfix: file-ignore[rule]` comments."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from portfix.core.model import Span, Spanned, contains
from portfix.core.source import Source

_COMMENT = re.compile(rb"portfix:[ \t]*(file-ignore|ignore)(?![\w-])(?:[ \t]*\[([^\]\r\n]*)\]|(?![ \t]*\[))")
_NAME = re.compile(rb"[^\s,]+")


@dataclass(eq=False)
class Suppression:
    comment: Span
    directive: Span
    selectors: dict[str, Span | None]
    """Each with its place. Without brackets, `ALL` is meant and has none."""
    covers: Span
    needed: set[str] = field(default_factory=set)
    """The selectors that have silenced something."""


def _selectors(directive: re.Match[bytes]) -> dict[str, Span | None]:
    if directive[2] is None:
        return {"ALL": None}
    names = _NAME.finditer(directive.string, *directive.span(2))
    return {name[0].decode(): Span(*name.span()) for name in names}


class Suppressions:
    def __init__(self, source: Source, comments: Iterable[Span], reach: Callable[[Span], Span]) -> None:
        """`reach` gives the code that a comment speaks of, which depends on the language."""
        self._source = source
        self.entries: list[Suppression] = []
        self.known: frozenset[str] = frozenset()
        """All names of rules and groups. The engine sets it for a rule that audits the comments."""
        self._whole_file: list[Suppression] = []
        self._by_line: dict[int, list[Suppression]] = defaultdict(list)
        if b"portfix:" not in source.text:
            return
        for comment in comments:
            for found in _COMMENT.finditer(source.text, *comment):
                is_for_file = found[1] == b"file-ignore"
                covers = Span(0, len(source.text)) if is_for_file else reach(comment)
                self._add(Suppression(comment, Span(*found.span()), _selectors(found), covers), is_for_file)

    def _add(self, entry: Suppression, is_for_file: bool) -> None:
        self.entries.append(entry)
        if is_for_file:
            self._whole_file.append(entry)
            return
        first, last = map(self._source.line_number, entry.covers)
        for line in range(first, last + 1):
            self._by_line[line].append(entry)

    def silences(self, where: Spanned, selectors: Iterable[str]) -> bool:
        if not self.entries:
            return False
        start = Span(where.start_byte, where.start_byte)
        nearby = self._by_line.get(self._source.line_number(where.start_byte), [])
        wanted = set(selectors)
        found = [
            entry
            for entry in self._whole_file + nearby
            if entry.selectors.keys() & wanted and contains(entry.covers, start)
        ]
        for entry in found:
            entry.needed |= entry.selectors.keys() & wanted
        return bool(found)

    @property
    def names(self) -> set[str]:
        return {name for entry in self.entries for name in entry.selectors}

    def assume_needed(self, *selectors: str) -> None:
        for entry in self.entries:
            entry.needed |= entry.selectors.keys() & selectors
