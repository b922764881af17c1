"""Every state of the changed files between no fix and all of them, read off the journal of one run.

Running the rules one after another would give other bytes than running them together. So each piece of text
is marked with what added it and what removed it, and a state is a choice of pieces.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from portfix.core.model import Edit, Span
from portfix.core.source import Source
from portfix.engine.changes import ChangeSet, FileChange, Kept
from portfix.engine.journal import Made, Need
from portfix.rules.helper_text import cut_down, says_it_is_divisible

Cause = Made | Need


class _Piece(NamedTuple):
    text: bytes
    added_by: Cause | None = None
    removed_by: Cause | None = None

    @property
    def is_untouched(self) -> bool:
        return self.added_by is None and self.removed_by is None

    def is_there(self, made: Set[Made]) -> bool:
        is_added = self.added_by is None or not made.isdisjoint(_fixes(self.added_by))
        return is_added and made.isdisjoint(_fixes(self.removed_by))


class Replacement(NamedTuple):
    path: Path
    old: Span
    new: bytes
    fixes: list[Made]


def _fixes(cause: Cause | None) -> list[Made]:
    if cause is None:
        return []
    return cause.fixes if isinstance(cause, Need) else [cause]


def _code_of(made: Iterable[Made]) -> frozenset[str]:
    """The new text that may use a helper."""
    return frozenset(edit.text for item in made if item.fix.needs for edit in item.fix.edits)


def _shared_runs(old: bytes, new: bytes, old_start: int, new_start: int) -> Iterator[Kept]:
    if old and old == new:
        yield Kept(old_start, new_start, len(old))
    elif old and new:
        old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
        for old_at, new_at, count in SequenceMatcher(None, old_lines, new_lines, False).get_matching_blocks()[:-1]:
            sizes = (sum(map(len, lines)) for lines in (old_lines[:old_at], new_lines[:new_at]))
            yield Kept(old_start + next(sizes), new_start + next(sizes), sum(map(len, old_lines[old_at:][:count])))


class Weave:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes
        self.prerequisites: dict[Made, set[Made]] = defaultdict(set)
        """For a fix that edits new text, those that wrote it."""
        self._pieces: dict[Path, list[_Piece]] = {}
        self._all_code = _code_of(changes.journal.made)
        states: dict[Path, FileChange] = {}
        for path, entry in changes.journal.entries:
            if path not in states:
                states[path] = FileChange.none_yet(changes.files[path].before or Source(path, b""))
                self._pieces[path] = [_Piece(states[path].after.text)]
            edits = sorted(entry, key=lambda item: (item[0].start_byte, item[0].end_byte))
            states[path], written = states[path].edited(edit for edit, _ in edits)
            texts = [states[path].after.text[slice(*span)] for span in written]
            self._pieces[path] = self._spliced(self._pieces[path], edits, texts)
        for path, needs in changes.journal.headers.items():
            change, need = changes.files[path], Need([fix for need in needs for fix in need.fixes])
            old = [_Piece(change.before.text, None, need)] if change.before else []
            self._pieces[path] = [*old, _Piece(change.after.text, need)]

    def _spliced(self, pieces: list[_Piece], edits: Sequence[tuple[Edit, Cause]], texts: list[bytes]) -> list[_Piece]:
        reader, result = _Reader(pieces), list[_Piece]()
        for (edit, cause), text in zip(edits, texts, strict=True):
            result += reader.up_to(edit.start_byte)
            touched = [reader.author_of_cut]
            for piece in reader.up_to(edit.end_byte):
                touched += piece.added_by, piece.removed_by
                result.append(piece._replace(removed_by=piece.removed_by or cause))
            result.append(_Piece(text, cause))
            if isinstance(cause, Made):
                self.prerequisites[cause].update(item for item in touched if isinstance(item, Made))
        return result + reader.rest()

    def between(self, earlier: Set[Made], later: Set[Made]) -> ChangeSet:
        """What changes from one choice of fixes to a larger one."""
        result = ChangeSet()
        for path, pieces in self._pieces.items():
            old, new, kept = bytearray(), bytearray(), list[Kept]()
            for piece in pieces:
                was, stays = self._text_of(piece, earlier), self._text_of(piece, later)
                kept += _shared_runs(was, stays, len(old), len(new))
                old += was
                new += stays
            if old != new:
                whole = self._changes.files[path]
                before = whole.after.with_text(bytes(old)) if old or whole.before else None
                result.files[path] = FileChange(before, whole.after.with_text(bytes(new)), tuple(kept))
        return result

    def _text_of(self, piece: _Piece, made: Set[Made]) -> bytes:
        """A helper holds only what the fixes so far use."""
        if not piece.is_there(made):
            return b""
        if not isinstance(piece.added_by, Need) or not says_it_is_divisible(piece.text):
            return piece.text
        helpers = [helper for fix in piece.added_by.fixes for helper in fix.fix.needs]
        return cut_down(piece.text, helpers[0].prefix, _code_of(made), self._all_code) if helpers else piece.text

    def replacements(self) -> Iterator[Replacement]:
        """All changes, at their places in the original files, each with the fixes that have a part in it."""
        for path, pieces in self._pieces.items():
            at = 0
            for is_untouched, run in groupby((item for item in pieces if item.text), lambda item: item.is_untouched):
                own = list(run)
                old = Span(at, at + sum(len(piece.text) for piece in own if piece.added_by is None))
                at = old.end_byte
                if not is_untouched:
                    new = b"".join(piece.text for piece in own if piece.removed_by is None)
                    causes = dict.fromkeys(cause for piece in own for cause in (piece.added_by, piece.removed_by))
                    yield Replacement(path, old, new, [fix for cause in causes for fix in _fixes(cause)])


class _Reader:
    """Hands out pieces by their offsets in the text that they now make."""

    def __init__(self, pieces: list[_Piece]) -> None:
        self._waiting = pieces[::-1]
        self._offset = 0
        self._used = 0

    @property
    def author_of_cut(self) -> Cause | None:
        """If the reader stands inside a piece."""
        return self._waiting[-1].added_by if self._used else None

    def up_to(self, end: int) -> list[_Piece]:
        taken = []
        while self._offset < end:
            piece = self._waiting[-1]
            count = len(piece.text) if piece.removed_by else min(len(piece.text) - self._used, end - self._offset)
            taken.append(piece._replace(text=piece.text[self._used : self._used + count]))
            self._offset += 0 if piece.removed_by else count
            self._used += count
            if self._used == len(piece.text):
                self._waiting.pop()
                self._used = 0
        return taken

    def rest(self) -> list[_Piece]:
        pieces = self._waiting[::-1]
        return [*(piece._replace(text=piece.text[self._used :]) for piece in pieces[:1]), *pieces[1:]]
