"""Edited copies of a unit's files, which clang reads in their place. Each line keeps its number."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from .diagnostics import Place
from .fixes import Copies
from .request import UsageError
from .tokens import Cursor, Lexed

_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_LINE_DIRECTIVE = re.compile(r"#line (\d+)")
_BYTE_ORDER_MARK = "\xef\xbb\xbf"


class Use(Enum):
    EVERYWHERE = auto()
    """The edit means the same to every compiler, so `portfix build --fix` makes it in the source."""
    BOTH_SIDES = auto()
    ONE_SIDE = auto()
    """It holds for the GPUs' passes or for the host's."""


class Edit(NamedTuple):
    path: str
    start: int
    end: int
    text: str
    use: Use = Use.BOTH_SIDES
    is_directive: bool = False
    """Its lines do not count, since it ends with a `#line`."""


def before(at: Cursor, text: str, use: Use = Use.BOTH_SIDES) -> Edit:
    return Edit(at.file.path, at.start, at.start, text, use)


def after(at: Cursor, text: str) -> Edit:
    return Edit(at.file.path, at.end, at.end, text)


def replacing(at: Cursor, text: str) -> Edit:
    return Edit(at.file.path, at.start, at.end, text)


def directive_before(at: Cursor, directive: str) -> Edit:
    """On a line of its own, above the token's."""
    lines = _LINE_BREAK.split(at.file.text[: at.start])
    start = at.start - len(lines[-1].removeprefix(_BYTE_ORDER_MARK))
    return Edit(at.file.path, start, start, f"{directive}\n#line {_numbers_of(lines)[-1]}\n", is_directive=True)


def emptied(opening: Cursor, statement: str, use: Use, since: Cursor | None = None) -> Edit:
    """A block with only this statement. Braces and directives stay, so each branch of an `#if` is still balanced."""
    first, closing = since or opening, opening.partner()
    characters = list(opening.file.text[first.start : closing.end])
    for token in first.up_to(closing):
        if token.text not in ("{", "}") or token.start <= opening.start:
            characters[token.start - first.start : token.end - first.start] = re.sub(r"[^\r\n]", " ", token.text)
    text = re.sub(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+(?:no)?unroll\b[^\r\n\\/]*", "", "".join(characters))
    return Edit(opening.file.path, first.start, closing.end, f"{{ {statement}{text}", use)


def _numbers_of(lines: list[str]) -> list[int]:
    """As clang counts them. In a fixed copy, several lines may have the number of one in the real file."""
    numbers = [1]
    for line in lines[:-1]:
        directive = _LINE_DIRECTIVE.fullmatch(line)
        numbers.append(int(directive[1]) if directive else numbers[-1] + 1)
    return numbers


class Overlay:
    def __init__(self, folder: Path, copies: Copies) -> None:
        """The edits are made on top of the copies that portfix's rules have fixed."""
        self._folder = folder
        self._copies = copies
        self._files: dict[str, Lexed] = {}
        self._edits: dict[tuple[str, int, int], Edit] = {}

    @property
    def edits(self) -> list[Edit]:
        return list(self._edits.values())

    def add(self, edits: Iterable[Edit]) -> None:
        """Each takes the place of an earlier one of the same span."""
        self._edits.update({(edit.path, edit.start, edit.end): edit for edit in edits})

    def remove(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            self._edits.pop((edit.path, edit.start, edit.end), None)

    def inserted_before(self, at: Cursor) -> str:
        edit = self._edits.get((at.file.path, at.start, at.start))
        return edit.text if edit else ""

    def options(self) -> list[str]:
        """Writes the copies, and gives the options that lead clang's front end to them."""
        options = []
        mended = {edit.path for edit in self.edits}
        texts = self._copies | {path: self._edited(path, self._applied(path)) for path in mended}
        for number, (path, text) in enumerate(sorted(texts.items())):
            if ";" in path:
                raise UsageError(f"{path} needs a fix, and clang can be given no copy of a file with `;` in its path")
            copy = self._folder / f"mended-{number}"
            copy.write_bytes(text.encode("latin-1"))
            options += ["-remap-file", f"{path};{copy}"]
        return options

    def cursor_at(self, place: Place) -> Cursor | None:
        """In the file as it was saved, for a place in its copy. A place within an edit counts as the edit's start."""
        path = os.path.realpath(place.path)
        if not os.path.isfile(path) or ";" in path:  # That would end its name in `-remap-file`.
            return None
        if path not in self._files:
            self._files[path] = Lexed(path, self._copies.get(path) or Path(path).read_bytes().decode("latin-1"))
        edits = [edit for edit in self._applied(path) if not edit.is_directive]
        text = self._edited(path, edits)
        lines = _LINE_BREAK.split(text)
        starts = [0, *(found.end() for found in _LINE_BREAK.finditer(text))]
        for line, number, start in zip(lines, _numbers_of(lines), starts):
            if number == place.line and place.column <= len(line) and not _LINE_DIRECTIVE.fullmatch(line):
                found = self._files[path].cursor_at(_before_edits(start + place.column - 1, edits))
                if found:
                    return found
        return None

    def line_before(self, edit: Edit) -> tuple[int, str]:
        """The number of its line, and what precedes it there."""
        lines = _LINE_BREAK.split(self._files[edit.path].text[: edit.start])
        return _numbers_of(lines)[-1], lines[-1]

    def _applied(self, path: str) -> list[Edit]:
        """In their order, without those that lie within another."""
        applied: list[Edit] = []
        for edit in sorted((edit for edit in self.edits if edit.path == path), key=lambda edit: (edit.start, edit.end)):
            if not applied or edit.start >= applied[-1].end:
                applied.append(edit)
        return applied

    def _edited(self, path: str, edits: list[Edit]) -> str:
        text, pieces, done = self._files[path].text, [], 0
        for edit in edits:
            pieces += [text[done : edit.start], edit.text]
            done = edit.end
        return "".join([*pieces, text[done:]])


def _before_edits(offset: int, edits: list[Edit]) -> int:
    for edit in edits:
        if offset < edit.start + len(edit.text):
            return min(offset, edit.start)
        offset -= len(edit.text) - (edit.end - edit.start)
    return offset
