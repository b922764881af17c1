"""Finds the line of the user's source that a place in a log means.

The log may come from another machine, from an older state of the file, or from the copy that PyTorch compiles.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.core.source import Files, Source
from portfix.workflows.logs import Place

_LINES_ADDED_TO_A_COPY = (1, 2, 0)
"""PyTorch puts a notice at the top, and often an include."""
_RENAMED = re.compile(r"\s+|hip|cuda|cu|rocm|nv")
_INSTALLED = re.compile(r"/opt/rocm|/usr/(local/)?(include|lib|cuda)")
_LEAST_LIKENESS = 0.6


class Site(NamedTuple):
    source: Source
    line: int
    column: int
    """In bytes, from 1; or 0 if it is not known for this text."""


def _parts(path: str) -> list[str]:
    parts: list[str] = []
    for part in re.split(r"[/\\]+", path):
        if part == ".." and parts:
            parts.pop()
        elif part not in ("", ".", ".."):
            parts.append(part)
    return parts


def _as_copied(parts: Iterable[str]) -> list[str]:
    """A file and PyTorch's copy of it have this in common."""
    *folders, name = (part.replace("cuda", "hip").replace("CUDA", "HIP") for part in parts)
    return [*folders, re.sub(r"(_hip)*(\.\w+)$", r"\2", re.sub(r"\.cu$", ".hip", name))]


def _common_tail(first: list[str], second: list[str]) -> int:
    pairs = list(zip(reversed(first), reversed(second), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _essence(line: str) -> str:
    return _RENAMED.sub("", line.lower())


class Places:
    def __init__(self, files: Files, paths: Iterable[Path], excerpts: Mapping[Place, str]) -> None:
        self._files = files
        self._excerpts = excerpts
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        self._lines: dict[Path, dict[str, list[int]]] = {}
        for path in paths:
            self._by_name[_as_copied([path.name])[0]].append(path)

    def sites(self, place: Place, directory: str) -> list[Site]:
        """Several, where the log does not tell them apart."""
        ranked: dict[tuple[int, bool], list[Site]] = defaultdict(list)
        is_absolute = re.match(r"[/\\]|\w:", place.path)
        # The build tool's folder only breaks ties: with several jobs, it may be another job's.
        spellings = [_parts(place.path)]
        if not is_absolute:
            spellings.append(_parts(f"{directory}/{place.path}"))
        for source in self._sources(spellings[0]):
            own = list(source.path.parts)
            is_same_name = own[-1] == spellings[0][-1]
            shared = max(_common_tail(_as_copied(own), _as_copied(parts)) for parts in spellings)
            if shared > 1 or not _INSTALLED.match(place.path):
                ranked[shared, _common_tail(own, spellings[-1]) == shared] += self._lines_for(
                    place, source, is_same_name
                )
        # A file whose path fits best is the one, even if the line is gone. Another of its name may still have it.
        best = max(ranked, default=(0, False))
        return ranked[best] or (ranked[best[0], False] if not is_absolute else [])

    def _sources(self, parts: list[str]) -> Iterator[Source]:
        if not parts:
            return
        for path in self._by_name.get(_as_copied(parts)[-1], ()):
            try:
                if not (source := self._files.read(path)).is_hipified_copy:
                    yield source
            except PortfixError:
                continue  # The check reports it.

    def _lines_for(self, place: Place, source: Source, is_same_name: bool) -> Iterator[Site]:
        guesses = [place.line] if is_same_name else [place.line - added for added in _LINES_ADDED_TO_A_COPY]
        guesses = [line for line in guesses if 0 < line <= source.line_number(len(source.text))]
        if (excerpt := self._excerpts.get(place)) is None:
            yield from (Site(source, line, place.column if is_same_name else 0) for line in guesses[:2])
            return
        same = self._essences(source).get(_essence(excerpt), [])
        if same:
            expected = place.line if is_same_name else place.line - 1
            line = min(same, key=lambda number: (abs(number - expected), number))
            yield Site(source, line, place.column if line == place.line and is_same_name else 0)
            return
        for line in guesses:  # A launch is rewritten in a copy, and a long line is cut short.
            wanted, text = _essence(excerpt).strip("."), _essence(source.text[slice(*source.line(line))].decode())
            if wanted in text or SequenceMatcher(None, wanted[:300], text[:300]).ratio() >= _LEAST_LIKENESS:
                yield Site(source, line, 0)
                return

    def _essences(self, source: Source) -> dict[str, list[int]]:
        if source.path not in self._lines:
            found = self._lines[source.path] = defaultdict(list)
            for number, line in enumerate(re.split(r"\r\n?|\n", source.text.decode()), 1):
                found[_essence(line)].append(number)
        return self._lines[source.path]

    def quotes(self, place: Place, source: Source, line: int) -> bool:
        """Whether a line holds what the log shows for a place, as a kernel's string does for hiprtc."""
        wanted = _essence(self._excerpts.get(place, ""))
        return len(wanted) > 8 and wanted in _essence(source.text[slice(*source.line(line))].decode())
