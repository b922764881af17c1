"""Lays out the lines that fixes have written: as the project's clang-format would, or else within the file's width."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from portfix.core.language import Language, language_of
from portfix.core.model import Edit, Span
from portfix.core.source import Source
from portfix.languages.cpp.preprocessing.outline import Outline, outline_of
from portfix.languages.file_tree import Tree, readable
from portfix.rules.helper_text import formatter_settings

_USUAL_WIDTHS = (80, 100, 120)
_FEWEST_FULL_LINES = 3
"""A file with fewer lines near a width does not show that it keeps to it."""


class Layout:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._formatter = shutil.which("clang-format")

    def edits(self, before: Source, after: Source, written: list[Span]) -> list[Edit]:
        if language_of(after.path) is not Language.CPP:
            return []
        settings = formatter_settings(self._tree, after.path)
        if settings and self._formatter and (formatted := _by_formatter(self._formatter, before, after, written)):
            return formatted
        width = (settings and self._column_limit(settings)) or _evident_width(before)
        return list(_wrapped(before, after, written, width)) if width else []

    def _column_limit(self, settings: Path) -> int | None:
        source = readable(self._tree, settings)
        found = re.search(rb"(?m)^ColumnLimit:\s*(\d{1,4})\b", source.text) if source else None
        return int(found[1]) if found else None


def _by_formatter(program: str, before: Source, after: Source, written: Sequence[Span]) -> list[Edit]:
    """Only white space, and none of what the formatter would have changed before, too."""
    wanted = _replacements(program, after, [f"--lines={first}:{last}" for first, last in _lines_of(written, after)])
    old = {_setting_of(edit, before) for edit in _replacements(program, before, [])} if wanted else set()
    return [edit for edit in wanted if _is_only_spacing(edit, after) and _setting_of(edit, after) not in old]


def _replacements(program: str, source: Source, options: list[str]) -> list[Edit]:
    """None where the formatter cannot read the project's settings. It takes an unknown suffix for C++."""
    command = [program, "--output-replacements-xml", "--sort-includes=false", f"--assume-filename={source.path}"]
    done = subprocess.run([*command, *options], input=source.text, capture_output=True, check=False)
    if done.returncode or not done.stdout:
        return []
    edits = []
    for item in ElementTree.fromstring(done.stdout.decode(errors="replace")):
        start, length = int(item.attrib["offset"]), int(item.attrib["length"])
        edits.append(Edit(start, start + length, item.text or ""))
    return edits


def _setting_of(edit: Edit, source: Source) -> tuple[bytes, bytes, bytes]:
    """The white space that an edit replaces, with the characters on both sides."""
    text, start, end = source.text, edit.start_byte, edit.end_byte
    return text[max(0, start - 2) : start], text[start:end], text[end : end + 2]


def _is_only_spacing(edit: Edit, source: Source) -> bool:
    both = source.text[edit.start_byte : edit.end_byte] + edit.text.encode()
    return not re.sub(rb"\\\r?\n|\s", b"", both)


def _lines_of(spans: Sequence[Span], source: Source) -> Iterator[tuple[int, int]]:
    for start, end in spans:
        yield source.line_number(start), source.line_number(max(start, end - 1))


def _evident_width(source: Source) -> int | None:
    lengths = sorted(map(len, source.text.expandtabs(4).splitlines()), reverse=True)
    for width in _USUAL_WIDTHS:
        if lengths[_FEWEST_FULL_LINES:] and lengths[0] <= width < lengths[_FEWEST_FULL_LINES - 1] + 10:
            return width
    return None


def _wrapped(before: Source, after: Source, written: Sequence[Span], width: int) -> Iterator[Edit]:
    """Lines that were too long already, and those of directives, stay as they are."""
    numbers = {number for first, last in _lines_of(written, after) for number in range(first, last + 1)}
    too_long = [line for line in map(after.line, sorted(numbers)) if line.end_byte - line.start_byte > width]
    for line in too_long:
        outline, text = outline_of(after), after.text[slice(*line)]
        was_too_long = any(len(old) > width and old[:30] == text[:30] for old in before.text.splitlines())
        if not was_too_long and outline.code_without_directives[slice(*line)].strip():
            yield from _breaks(outline, line, width)


def _breaks(outline: Outline, line: Span, width: int) -> Iterator[Edit]:
    """Each as late as it can be: after a comma, an `=` or an opening parenthesis."""
    tokens = outline.tokens(line)
    gaps = [
        Span(token.end_byte, following.start_byte)
        for token, following in pairwise(tokens)
        if token.text in (",", "=", "(", "&&", "||") and following.text != ")"
        if not outline.source.text[token.end_byte : following.start_byte].strip()
    ]
    own = outline.source.indent_at(line.start_byte)
    indent = own + ("\t" if "\t" in own else "    ")
    start, room = line.start_byte, width
    while tokens and tokens[-1].end_byte - start > room:
        fitting = [gap for gap in gaps if start < gap.start_byte <= start + room]
        spaced = [gap for gap in fitting if gap.start_byte < gap.end_byte]
        if not fitting:
            return
        gap = (spaced or fitting)[-1]
        yield Edit.replace(gap, f"\n{indent}")
        start, room = gap.end_byte, width - len(indent)
