"""The findings of some checks, with all that those have read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from portfix.core import reads
from portfix.core.errors import PortfixError
from portfix.core.model import Finding
from portfix.core.reads import Ledger, Question
from portfix.engine.reuse.answers import DERIVED, OF_THE_TREE, Answer, Answers, WatchedTree
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.file_tree import Tree
from portfix.project.scope import Scope

_FOR_EACH_INCLUDER = {reads.ABOVE: (), reads.BESIDE: (reads.BELOW,), reads.USERS: (reads.ANALYSIS,)}


class Result(NamedTuple):
    findings: list[Finding]
    left_out: int


@dataclass
class Grounds:
    """What each result rests on. It is only needed once the tree has changed."""

    derived: dict[Question, Answer] = field(default_factory=dict)
    rests_on: dict[Question, set[Question]] = field(default_factory=lambda: defaultdict(set))


@dataclass
class Record:
    results: dict[str, Result] = field(default_factory=dict)
    """By the file's path."""
    of_the_tree: dict[Question, Answer] = field(default_factory=dict)
    """While all of these answers hold, so do all results."""
    grounds: Grounds = field(default_factory=Grounds)
    is_of_one_tree: bool = True
    """False if a file changed while several processes read it."""

    def merge(self, other: Record) -> None:
        self.is_of_one_tree &= other.is_of_one_tree
        self.results |= other.results
        self.grounds.derived |= other.grounds.derived
        for question, parts in other.grounds.rests_on.items():
            self.grounds.rests_on[question] |= parts
        for question, answer in other.of_the_tree.items():
            if self.of_the_tree.setdefault(question, answer) != answer:
                self.is_of_one_tree = False


class Recorder:
    def __init__(self, tree: Tree, scope: Scope) -> None:
        self.tree = WatchedTree(tree)
        self.ledger = Ledger()
        self.results: dict[str, Result] = {}
        self._scope = scope
        self._answers: Answers | None = None
        self._recorded: set[Question] = set()

    def take(self, graph: IncludeGraph) -> Record:
        """What is new since the last time. It is whole only together with the earlier ones."""
        if self._answers is None or self._answers.graph is not graph:
            self._answers = Answers(self.tree, self._scope, graph)
        record = Record(self.results, grounds=Grounds(rests_on=self.ledger.rests_on))
        self.results, self.ledger = {}, Ledger()
        self._complete(record.grounds, self._answers)
        new = self.tree.asked - self._recorded
        self._recorded |= new
        record.of_the_tree = {question: self._answers.to(question) for question in new}
        return record

    def _complete(self, grounds: Grounds, answers: Answers) -> None:
        waiting = set[Question]().union(*grounds.rests_on.values())
        while waiting:
            question = waiting.pop()
            if question in self._recorded:
                continue
            if question[0] in OF_THE_TREE:
                self.tree.asked.add(question)
                continue
            self._recorded.add(question)
            if question[0] in DERIVED:
                grounds.derived[question] = answers.to(question)
            elif parts := _parts_of(question, answers):
                grounds.rests_on[question] |= parts
                waiting |= parts


def _parts_of(question: Question, answers: Answers) -> set[Question]:
    try:
        return set(_steps_of(question, answers))
    except PortfixError:  # The file's settings are faulty.
        return {(reads.PLACE, question[1], "")}


def _steps_of(question: Question, answers: Answers) -> Iterator[Question]:
    """Of one that stands for a walk along the includes: its first step, and the rest of the walk."""
    kind, name, _ = question
    if kind in (reads.CHECK, reads.GROUP, reads.SHARED):
        return
    graph, path = answers.graph, answers.path(name)
    if kind == reads.PARENTS:
        index = graph.index(path)
        yield from [(reads.PLACE, name, ""), (reads.INCLUDING, str(index.root), path.name)]
        yield from _about(index.including(path.name), reads.INCLUDES)
    elif kind in _FOR_EACH_INCLUDER:
        yield reads.PARENTS, name, ""
        yield from _about(graph.direct_includers(path), kind, *_FOR_EACH_INCLUDER[kind])
    else:
        own = (reads.TEXT, reads.PLACE) if kind == reads.ANALYSIS else ()
        yield from _about([path], reads.INCLUDES, *own)
        yield from _about(graph.direct_includes(path), kind)


def _about(paths: Iterable[Path], *kinds: str) -> Iterator[Question]:
    return ((kind, str(path), "") for path in paths for kind in kinds)


def reached_from(starts: Iterable[Question], neighbours: Mapping[Question, Iterable[Question]]) -> set[Question]:
    reached = set(starts)
    newest = set(reached)
    while newest:
        newest = set[Question]().union(*(neighbours.get(question, ()) for question in newest)) - reached
        reached |= newest
    return reached
