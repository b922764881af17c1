"""Finds the results of a record that still hold in a tree which has changed since."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from portfix.core import reads
from portfix.core.reads import Question
from portfix.engine.reuse.answers import Answer, Answers
from portfix.engine.reuse.record import Grounds, Record, reached_from
from portfix.languages.cpp.preprocessing.root_index import SURVEYS, RootIndex

_ABOUT_ONE_FILE = (reads.INCLUDES, reads.LOOKUP, reads.HOLDS)
"""The text of another file cannot change their answers."""


class Review:
    def __init__(self, of_the_tree: dict[Question, Answer], answers: Answers) -> None:
        self._before = of_the_tree
        self._answers = answers
        needed = set(answers.tree.asked)
        self.changed = {question for question, answer in of_the_tree.items() if answers.to(question) != answer}
        answers.tree.asked = needed
        self._edited = {subject for kind, subject, _ in self.changed if kind == reads.TEXT}
        self._changed_parts: dict[str, tuple[set[str], RootIndex]] = {}

    @cached_property
    def _has_only_edits(self) -> bool:
        return len(self._edited) == len(self.changed)

    def still_true(self, record: Record, wanted: Collection[str]) -> Record:
        """A record of the tree as it is now, with those of the wanted results that nothing has touched."""
        rests_on, derived = record.grounds.rests_on, record.grounds.derived
        needed = reached_from(_checks(wanted), rests_on)
        wrong = [item for item in self._in_doubt(needed, derived) if not self._holds(item, derived[item])]
        users = defaultdict(list)
        for question in needed & rests_on.keys():
            for part in rests_on[question]:
                users[part].append(question)
        stale = reached_from([*self.changed, *wrong], users)
        results = {name: record.results[name] for name in wanted if (reads.CHECK, name, "") not in stale}
        kept = reached_from(_checks(results), rests_on)
        grounds = Grounds({question: derived[question] for question in kept & derived.keys()})
        grounds.rests_on |= {question: rests_on[question] for question in kept & rests_on.keys()}
        gone = self._gone()
        asked = {item for item in self._before if item[1] not in gone or item in kept} | self._answers.tree.asked
        return Record(results, {question: self._answers.to(question) for question in asked}, grounds)

    def _gone(self) -> set[str]:
        """The files that have left a project. Each unit of a build is a project, and would add its own for ever."""
        listings = (question for question in self.changed if question[0] == reads.FILES)
        return set[str]().union(*(set(self._before[item]).difference(self._answers.to(item)) for item in listings))

    def _in_doubt(self, needed: set[Question], derived: dict[Question, Answer]) -> Iterable[Question]:
        questions = needed & derived.keys() if self.changed else set()
        if not self._has_only_edits:
            return questions
        includes = ((reads.INCLUDES, name, "") for name in self._edited)
        has_same_includes = all(derived.get(question) == self._answers.to(question) for question in includes)
        unaffected = (*_ABOUT_ONE_FILE, reads.INCLUDED_FROM) if has_same_includes else _ABOUT_ONE_FILE
        return (item for item in questions if item[0] not in unaffected or item[1] in self._edited)

    def _holds(self, question: Question, answer: Answer) -> bool:
        kind, subject, detail = question
        if kind in SURVEYS:
            names, index = self._changed_part(subject)
            return names.intersection(answer) == set(map(str, index.survey(kind, detail)))
        return self._answers.to(question) == answer

    def _changed_part(self, root: str) -> tuple[set[str], RootIndex]:
        """The files of a project that were edited, added or removed. No other can change what a survey finds."""
        if root not in self._changed_parts:
            listing = (reads.FILES, root, "")
            now = set(self._answers.to(listing))
            names = self._edited | now.symmetric_difference(self._before[listing])
            paths = [self._answers.path(name) for name in names & now]
            self._changed_parts[root] = names, RootIndex(self._answers.tree, self._answers.path(root), paths)
        return self._changed_parts[root]


def _checks(names: Iterable[str]) -> list[Question]:
    return [(reads.CHECK, name, "") for name in names]
