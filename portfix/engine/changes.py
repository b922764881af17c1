"""Files as they would be after the fixes, and which of their bytes are still the original ones."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from portfix.core.model import Edit, Finding, Span
from portfix.core.source import Files, Located, Source
from portfix.engine.journal import Journal


class Kept(NamedTuple):
    """A run of bytes that no edit has touched."""

    old_start: int
    new_start: int
    length: int


@dataclass(frozen=True)
class FileChange:
    before: Source | None
    """None for a new file."""
    after: Source
    kept: tuple[Kept, ...] = ()

    @classmethod
    def none_yet(cls, source: Source) -> FileChange:
        return cls(source, source, (Kept(0, 0, len(source.text)),))

    def edited(self, edits: Iterable[Edit]) -> tuple[FileChange, list[Span]]:
        """Applies edits that do not overlap. Also gives the place of each new text, in order."""
        text = self.after.text
        pieces: list[bytes] = []
        survivors: list[Kept] = []
        written: list[Span] = []
        read = length = 0
        for edit in sorted(edits, key=lambda item: (item.start_byte, item.end_byte)):
            new = self._fitted(edit)
            survivors.append(Kept(read, length, edit.start_byte - read))
            pieces += text[read : edit.start_byte], new
            length += edit.start_byte - read + len(new)
            written.append(Span(length - len(new), length))
            read = edit.end_byte
        survivors.append(Kept(read, length, len(text) - read))
        after = self.after.with_text(b"".join((*pieces, text[read:])))
        return FileChange(self.before, after, _compose(self.kept, survivors)), written

    def restarted(self) -> FileChange:
        """With no change yet to the text as it now is."""
        return FileChange.none_yet(self.after)

    def as_utf8(self) -> FileChange:
        """For a diff that is to be read, or applied to what git stores as UTF-8."""
        before = self.before and Source(self.before.path, self.before.text)
        return FileChange(before, Source(self.after.path, self.after.text), self.kept)

    def _fitted(self, edit: Edit) -> bytes:
        """With the file's line ends, and kept apart from a word that the old text did not touch: `return(a)`."""
        new, start = edit.text.encode(), edit.start_byte
        around = self.after.text[max(0, start - 1) : start + 1]
        if edit.end_byte > start and re.fullmatch(rb"\w\W", around) and re.match(rb"\w", new):
            new = b" " + new
        return re.sub(rb"(?<!\r)\n", self.after.newline_at(start), new) if b"\n" in new else new

    def original_offset(self, offset: int) -> int:
        """Where a place was before the edits; for new text, where the edit began."""
        index = bisect_right(self.kept, offset, key=lambda run: run.new_start)
        if not index:
            return 0
        run = self.kept[index - 1]
        return run.old_start + min(offset - run.new_start, run.length)

    def original(self, finding: Finding) -> Located:
        """A finding in the changed text, at its place in the file as it was read."""
        if self.before is None:
            return Located(self.after, finding)
        start, end = self.original_offset(finding.start_byte), self.original_offset(finding.end_byte)
        return Located(self.before, replace(finding, start_byte=start, end_byte=end))


def _compose(first: Iterable[Kept], second: list[Kept]) -> tuple[Kept, ...]:
    both = []
    index = 0
    for run in first:
        end = run.new_start + run.length
        while index < len(second):
            later = second[index]
            low, high = max(run.new_start, later.old_start), min(end, later.old_start + later.length)
            if low < high:
                both.append(
                    Kept(run.old_start + low - run.new_start, later.new_start + low - later.old_start, high - low)
                )
            if later.old_start + later.length > end:
                break
            index += 1
    return tuple(both)


@dataclass
class ChangeSet:
    files: dict[Path, FileChange] = field(default_factory=dict)
    bonds: set[frozenset[Path]] = field(default_factory=set)
    """Files that one fix spans, and that are written together or not at all."""
    helpers: dict[Path, set[Path]] = field(default_factory=dict)
    """Each helper header that has to be written, and the files that need it."""
    journal: Journal = field(default_factory=Journal)
    removed: dict[Path, Source] = field(default_factory=dict)
    """Files of a compatibility folder that go once all the others are written."""

    def state_of(self, path: Path, files: Files) -> FileChange:
        return self.files.get(path) or FileChange.none_yet(files.read(path))

    @property
    def sources(self) -> dict[Path, Source]:
        return {path: change.after for path, change in self.files.items()}

    def in_reading_order(self) -> list[tuple[Path, FileChange]]:
        """The edits to the user's files come before what portfix generates."""
        return sorted(self.files.items(), key=lambda item: (item[1].after.is_generated, item[0]))

    def without(self, failed: Iterable[Path]) -> set[Path]:
        """The files that may still be written when some cannot be."""
        lost = set(failed)
        lost |= {user for helper in lost for user in self.helpers.get(helper, ())}
        while spreading := [bond for bond in self.bonds if bond & lost and not bond <= lost]:
            lost = lost.union(*spreading)
        return set(self.files) - lost - {helper for helper, users in self.helpers.items() if users <= lost}
