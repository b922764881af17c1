"""Reads compilers' errors out of a build log, whatever the build tool has done to their lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_ESCAPE = re.compile(
    r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))|(?:\ufffd|\^\[|\\e|\\033)\[[0-9;]*[mK]"
)
_PREFIX = re.compile(
    r"""\s*(?:
        \[?\d{4}-\d\d-\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?\]?   # A CI runner's, or pip's
      | \[?\d\d:\d\d:\d\d[\d.,]*\]? | \[\s*[\d.]+s?\]
      | \#\d+\ [\d.]+                                         # Docker's
      | \[\s*\d+(?:%|/\d+)\] | \d+> | \#\#\[\w+\] | \[build\] | [\w.-]+\s+\|(?=\s) | [|\u2502\u2570\u2500>]+
      | (?:INFO|DEBUG|ERROR|WARNING|cargo:warning)[:=]?(?=[\s/]) | cargo:warning=
    )""",
    re.VERBOSE,
)
_POSITION = r"(?::(\d{1,9})(?::(\d{1,9}))?|\((\d{1,9})(?:,\s*(\d{1,9}))?\))"
_MESSAGE = re.compile(_POSITION + r"\s*: (?:fatal |catastrophic )?(error|note|warning)(?: #?[\w-]+)?: ")
_DIRECTORY = re.compile(r"(?:make|gmake|ninja)(?:\[\d+\])?: Entering directory [`'\u2018\"](.*)['\u2019\"]")
_WITHOUT_PLACE = re.compile(r"(?:([\w.+-]+)\s*: )(?:fatal )?error\s*: (.*)|nvcc fatal\s*: (.*)")
_COMPILER_TOOL = re.compile(r"(?i)clang|hipcc|lld|^ld|ptxas|nvlink|cc1|g\+\+|gcc|collect2")
_EXCERPT = re.compile(r"\s*(\d{1,9}) \| ?(.*)")
_LONGEST_LINE = 20_000


class Place(NamedTuple):
    path: str
    """As the log spells it."""
    line: int
    column: int = 0


@dataclass
class Diagnostic:
    message: str
    places: list[Place] = field(default_factory=list)
    """The error's own, and then those of its notes."""
    notes: list[str] = field(default_factory=list)
    """For each place but the first, what is said of it."""
    directory: str = ""
    """Where the build tool last said that it was."""


@dataclass
class Log:
    errors: list[Diagnostic] = field(default_factory=list)
    excerpts: dict[Place, str] = field(default_factory=dict)
    """The source line that the compiler showed for a place."""


def read(text: str) -> Log:
    """Jobs may be interleaved, so a note can land on the error of another. Whoever uses one checks that it fits."""
    log, directory = Log(), ""
    current: Diagnostic | None = None
    awaited: list[Place] = []
    for raw, line in _lines(text):
        if (excerpt := _EXCERPT.match(raw) or _EXCERPT.match(line)) and awaited:
            for place in [item for item in awaited if item.line == int(excerpt[1])][-1:]:
                log.excerpts.setdefault(place, excerpt[2])
        elif found := _MESSAGE.search(line):
            path = line[: found.start()].strip()
            place = Place(path, int(found[1] or found[3]), int(found[2] or found[4] or 0))
            awaited = [*awaited[-4:], place]
            if found[5] == "error":
                log.errors.append(current := Diagnostic(line[found.end() :], [place], [], directory))
            elif found[5] == "note" and current:
                current.places.append(place)
                current.notes.append(line[found.end() :])
        elif found := _DIRECTORY.match(line):
            directory = found[1]
        elif (found := _WITHOUT_PLACE.match(line)) and (found[3] or _COMPILER_TOOL.search(found[1] or "")):
            log.errors.append(Diagnostic(found[2] or found[3], directory=directory))
    return log


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line without colours, and also without what a build tool has put before it."""
    for raw in re.split(r"\r\n?|\n", text):
        line = plain = _ESCAPE.sub("", raw[:_LONGEST_LINE])
        while not _EXCERPT.match(line) and (prefix := _PREFIX.match(line)):
            line = line[prefix.end() :]
        yield plain, line.strip()
