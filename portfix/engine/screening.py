"""Tells which rules have to look at a file, from what they declare. It must never cost a finding."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from portfix.core.language import Language
from portfix.core.source import Source
from portfix.core.words import Needles
from portfix.engine.registry import Rule
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.semantics.cpptype import words_that_give
from portfix.languages.source_file import SourceFile
from portfix.rules.cpp import CppRule


class Screen:
    """For one set of rules. All their triggers are sought in one pass over a file."""

    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self.rules = rules
        self._needles: dict[Language, Needles] = {}

    @cached_property
    def for_files(self) -> Screen:
        return screen_for(rule for rule in self.rules if not issubclass(rule, CppRule) or rule.checks_files)

    @cached_property
    def for_strings(self) -> Screen:
        return screen_for(rule for rule in self.rules if issubclass(rule, CppRule) and rule.checks_strings)

    def triggered(self, source: Source, language: Language) -> dict[Rule, set[bytes]]:
        """The rules that have a trigger in a file, each with those that are there. Comments count."""
        fitting = [rule for rule in self.rules if language in rule.languages]
        if language not in self._needles:
            self._needles[language] = Needles({trigger for rule in fitting for trigger in rule.triggers})
        found = self._needles[language].found_in(source.text)
        return {rule: own for rule in fitting if (own := found.intersection(rule.triggers))}

    def passing(self, triggered: dict[Rule, set[bytes]], file: SourceFile) -> Iterator[Rule]:
        """A rule also needs a trigger outside the comments, and what it has to have in sight."""
        for rule, triggers in triggered.items():
            is_in_code = rule.audits_suppressions or any(map(file.may_hold_in_code, triggers))
            if is_in_code and (not rule.in_sight or _has_in_sight(rule.in_sight, file)):
                yield rule


def screen_for(rules: Iterable[Rule]) -> Screen:
    listed = tuple(rules)
    if listed not in _SCREENS:
        _SCREENS[listed] = Screen(listed)
    return _SCREENS[listed]


_SCREENS: dict[tuple[Rule, ...], Screen] = {}


def _has_in_sight(wanted: tuple[str, ...], file: SourceFile) -> bool:
    def own(source: Source) -> set[bool]:
        return {True} if not words.isdisjoint(source.words_with(*map(str.encode, words))) else set()

    words = _words(wanted)
    if not isinstance(file, CppFile):
        return bool(own(file.source))
    known: dict[Path, frozenset[bool]] = file.project.memo_table((_has_in_sight, wanted))
    return bool(file.project.graph.gathered(file.path, own, known))


@cache
def _words(wanted: tuple[str, ...]) -> frozenset[str]:
    return frozenset(word for name in wanted for word in words_that_give(name))
