"""Notes what the check of each file has read, so that its findings can be kept until one of those things changes.

A read is a question about the tree. Whatever keeps an answer for later has to note its question each time that it
gives the answer; `Memo` does so for analyses. Outside a check that is to be cached, nothing is noted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Question = tuple[str, str, str]
"""One of the kinds below, the file or folder that it is about, and a detail. Enums would be slow to hash."""

# What a tree itself is asked.
TEXT = "text"
PLACE = "place"
"""A file's settings, its root, and whether AMD compiles it."""
LOCATE = "locate"
FILES = "files"
LINKS = "links"
MAY_EDIT = "may edit"

# What is worked out from that. Its answer often stays the same when the tree changes.
INCLUDES = "includes"
"""The files that a file's includes mean."""
INCLUDED_FROM = "included from"
"""Whether some file with a suffix includes a header, directly or not."""
LOOKUP = "lookup"
HOLDS = "holds"
NAMESAKES = "namesakes"
SCRIPTS = "scripts"
TOOLKIT = "toolkit"

# Which C++ files of a project do something with a name.
HOLDING = "holding"
INCLUDING = "including"
DEFINING = "defining"
DEFINING_FUNCTION = "defining function"
ALIASING = "aliasing"

# These have no answer of their own. Each stands for other questions.
CHECK = "check"
GROUP = "group"
SHARED = "shared"
ANALYSIS = "analysis"
"""Of a C++ file: its text and settings, and the same of all that it includes."""
BELOW = "below"
"""Which files a file includes, directly or not."""
PARENTS = "parents"
"""Which files include it directly."""
ABOVE = "above"
"""Which include it, directly or not."""
BESIDE = "beside"
"""Those, and which files they include."""
USERS = "users"
"""Those, and their analyses."""

_LARGEST_UNGROUPED = 16


class Ledger:
    def __init__(self) -> None:
        self.rests_on: dict[Question, set[Question]] = defaultdict(set)
        self.check: Question = (CHECK, "", "")
        self.current: set[Question] = set()

    @contextmanager
    def checking(self, path: Path) -> Iterator[None]:
        self.check = (CHECK, str(path), "")
        self.current = self.rests_on[self.check]
        token = _LEDGER.set(self)
        try:
            yield
        finally:
            _LEDGER.reset(token)


_LEDGER: ContextVar[Ledger | None] = ContextVar("ledger", default=None)


def note(kind: str, subject: Path | str, detail: str = "") -> None:
    if ledger := _LEDGER.get():
        ledger.current.add((kind, str(subject), detail))


def note_again(questions: Set[Question]) -> None:
    if ledger := _LEDGER.get():
        ledger.current |= questions


def with_reads(compute: Callable[[], T]) -> tuple[T, Set[Question] | None]:
    """A result, and what has to be noted again whenever it is used."""
    ledger = _LEDGER.get()
    if ledger is None:
        return compute(), None
    outer, own = ledger.current, set[Question]()
    ledger.current = own
    try:
        result = compute()
    finally:
        if len(own) > _LARGEST_UNGROUPED:
            group = (GROUP, str(hash(frozenset(own))), "")  # Two that get one name only rest on more.
            ledger.rests_on[group] |= own
            own = {group}
        ledger.current = outer
        outer |= own
    return result, own or None


def unnoted(compute: Callable[[], T]) -> T:
    """For work that a question which the caller notes stands for."""
    ledger = _LEDGER.get()
    return _noting_in(set(), ledger, compute) if ledger else compute()


def as_part_of(kind: str, subject: Path | str, compute: Callable[[], T]) -> T:
    """For work whose result all will use who note some question, now or later."""
    ledger = _LEDGER.get()
    if ledger is None:
        return compute()
    note(kind, subject)
    return _noting_in(ledger.rests_on[kind, str(subject), ""], ledger, compute)


def share(name: str) -> None:
    """For an object that learns as it is used. Each check that uses it rests on all that the others have read."""
    if ledger := _LEDGER.get():
        note(SHARED, name)
        ledger.rests_on[SHARED, name, ""].add(ledger.check)


def _noting_in(questions: set[Question], ledger: Ledger, compute: Callable[[], T]) -> T:
    outer, ledger.current = ledger.current, questions
    try:
        return compute()
    finally:
        ledger.current = outer
