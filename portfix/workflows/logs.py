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
_END_OF_A_JOB = re.compile(r"(?:\d+ warnings? and )?(\d{1,9}) errors? generated")
_LONGEST_LINE = 20_000


class Place(NamedTuple):
    path: str
    """As the log spells it."""
    line: int
    column: int = 0


@dataclass(eq=False)
class Overlap:
    """A part of the log that several jobs wrote at once. Any of its notes may belong to any of its errors."""

    notes: list[tuple[Place, str]] = field(default_factory=list)


@dataclass
class Diagnostic:
    message: str
    places: list[Place] = field(default_factory=list)
    """The error's own, and then those of its notes."""
    notes: list[str] = field(default_factory=list)
    """For each place but the first, what is said of it."""
    directory: str = ""
    """Where the build tool last said that it was."""
    overlap: Overlap | None = None


@dataclass
class Log:
    errors: list[Diagnostic] = field(default_factory=list)
    excerpts: dict[Place, str] = field(default_factory=dict)
    """The source line that the compiler showed for a place."""
    has_lost_errors: bool = False
    """clang writes a line in many pieces, so jobs can tear each other's. Or the log is cut short."""


def read(text: str) -> Log:
    """Jobs may be interleaved, so a note can land on the error of another. Whoever uses one checks that it fits."""
    reader = _Reader()
    for raw, line in _lines(text):
        reader.read_line(raw, line)
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self._log = Log()
        self._jobs = _Jobs()
        self._directory = ""
        self._latest_error: Diagnostic | None = None
        self._awaited: list[Place] = []
        """The last few places whose source line has not been shown yet."""

    def read_line(self, raw: str, line: str) -> None:
        if found := _EXCERPT.match(raw) or _EXCERPT.match(line):
            self._read_excerpt(int(found[1]), found[2])
        elif found := _MESSAGE.search(line):
            self._read_message(line, found)
        elif found := _DIRECTORY.match(line):
            self._directory = found[1]
        elif (message := _error_without_a_place(line)) is not None:
            self._log.errors.append(Diagnostic(message, directory=self._directory))
        elif line.startswith(("error: ", "fatal error: ")):
            self._jobs.uncounted += 1  # It may be clang's, or only pip's.
        elif found := _END_OF_A_JOB.match(line):
            self._jobs.saw_end(int(found[1]))

    def finish(self) -> Log:
        self._log.has_lost_errors |= self._jobs.uncounted < 0
        return self._log

    def _read_excerpt(self, number: int, text: str) -> None:
        fitting = [place for place in self._awaited if place.line == number]
        if intruder := _MESSAGE.search(text):
            self._log.has_lost_errors |= intruder[5] == "error"
        elif len({place.path for place in fitting}) == 1:  # With two files, it may be of either.
            for place in fitting:
                self._log.excerpts.setdefault(place, text)
                self._awaited.remove(place)

    def _read_message(self, line: str, found: re.Match[str]) -> None:
        path, kind, message = line[: found.start()].strip(), found[5], line[found.end() :]
        place = Place(path, int(found[1] or found[3]), int(found[2] or found[4] or 0))
        self._awaited = [*self._awaited[-4:], place]
        if kind == "error":
            self._latest_error = Diagnostic(message, [place], [], self._directory)
            self._log.errors.append(self._latest_error)
            self._jobs.saw_error(self._latest_error)
        elif kind == "note" and self._latest_error:
            self._latest_error.places.append(place)
            self._latest_error.notes.append(message)
            self._jobs.saw_note(place, message)


def _error_without_a_place(line: str) -> str | None:
    """One of a compiler's driver or of a linker, and not of some other tool."""
    found = _WITHOUT_PLACE.match(line)
    if found is None:
        return None
    tool, message, of_nvcc = found.groups()
    if of_nvcc:
        return of_nvcc
    return message if _COMPILER_TOOL.search(tool or "") else None


class _Jobs:
    """clang ends a job with its count of errors. If more than that have been read, another job is writing too."""

    def __init__(self) -> None:
        self.uncounted = 0
        self._begin()

    def _begin(self) -> None:
        self._open = 0
        self._errors: list[Diagnostic] = []
        self._overlap = Overlap()
        self._is_shared = False

    def saw_error(self, error: Diagnostic) -> None:
        self.uncounted += 1
        self._open += 1
        self._errors.append(error)

    def saw_note(self, place: Place, note: str) -> None:
        self._overlap.notes.append((place, note))

    def saw_end(self, count: int) -> None:
        self.uncounted -= count
        self._open -= count
        self._is_shared |= self._open > 0
        while self._is_shared and self._errors:
            self._errors.pop().overlap = self._overlap
        if self._open <= 0:
            self._begin()


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line without colours, and also without what a build tool has put before it."""
    for raw in re.split(r"\r\n?|\n", text):
        line = plain = _ESCAPE.sub("", raw[:_LONGEST_LINE])
        while not _EXCERPT.match(line) and (prefix := _PREFIX.match(line)):
            line = line[prefix.end() :]
        yield plain, line.strip()
