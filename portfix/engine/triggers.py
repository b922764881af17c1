"""Tells which rules have to look at a file, in about the time that a dozen searches of it would take."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from portfix.codemod import CppCodemod
from portfix.language import Language
from portfix.registry import Rule
from portfix.source import Source
from portfix.words import longest_word, search_for, words_holding

_MOST_DIRECT_SEARCHES = 8
_SHORTEST_PART = 3
_STEM = 4
Triggered = list[tuple[Rule, frozenset[bytes]]]


class RuleSet:
    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self.rules = rules
        self.checks_strings = any(issubclass(rule, CppCodemod) and rule.checks_strings for rule in rules)
        self._for_kind: dict[tuple[Language, bool], tuple[Triggers, Triggered]] = {}
        self._answers: dict[tuple[Language, bool, frozenset[bytes]], Triggered] = {}

    def triggered(self, source: Source, language: Language, is_migrated: bool) -> Triggered:
        """The rules that have to look at a file, each with those of its triggers that are there."""
        if (language, is_migrated) not in self._for_kind:
            fitting = (rule for rule in self.rules if is_migrated or not rule.needs_migration)
            listed = [(rule, frozenset(rule.triggers)) for rule in fitting if language in rule.languages]
            self._for_kind[language, is_migrated] = Triggers(chain(*(own for _, own in listed))), listed
        triggers, listed = self._for_kind[language, is_migrated]
        found = frozenset(triggers.found_in(source))
        if (key := (language, is_migrated, found)) not in self._answers:
            self._answers[key] = [(rule, found & own) for rule, own in listed if not found.isdisjoint(own)]
        return self._answers[key]


class Triggers:
    """A project uses the same words again and again, so each word is searched only when it is first met."""

    def __init__(self, triggers: Iterable[bytes]) -> None:
        everything = set(triggers)
        self._direct: list[bytes] = []
        self._by_part: dict[bytes, list[bytes]] = defaultdict(list)
        """Each trigger under the longest run of letters in it."""
        for trigger in everything:
            part = longest_word(trigger)
            is_direct = len(part) < _SHORTEST_PART or len(everything) <= _MOST_DIRECT_SEARCHES
            (self._direct if is_direct else self._by_part[part]).append(trigger)
        self._short = [part for part in self._by_part if len(part) <= _STEM]
        self._by_stem: dict[int, list[bytes]] = defaultdict(list)
        for part in self._by_part.keys() - self._short:
            for stem in (part[-_STEM:], part[-_STEM - 1 : -1]):
                self._by_stem[int.from_bytes(stem, sys.byteorder)].append(part)
        self._stems = frozenset(self._by_stem)
        self._plain: set[bytes] = set()
        """The words that have been met, and hold no part of a trigger."""
        self._parts_of: dict[bytes, list[bytes]] = {}

    def found_in(self, source: Source) -> set[bytes]:
        text = source.text
        found = {trigger for trigger in self._direct if search_for(trigger)(text)}
        if self._by_part:
            words = source.words() - self._plain
            if new := words.difference(self._parts_of):
                self._learn(new)
            for part in set(chain(*filter(None, map(self._parts_of.get, words)))):
                for trigger in self._by_part[part]:
                    if trigger == part or search_for(trigger)(text):
                        found.add(trigger)
        return found

    def _learn(self, words: set[bytes]) -> None:
        """A part has a stem at an even offset, wherever it stands. Read as numbers, those are quick to look up."""
        line = b" ".join(words) + b" " * 8
        view, end = memoryview(line), (len(line) - 2) // _STEM * _STEM
        stems = self._stems.intersection(chain(view[:end].cast("I"), view[2 : end + 2].cast("I")))
        for part in filter(line.__contains__, {*self._short, *chain(*map(self._by_stem.__getitem__, stems))}):
            for word in words_holding(part, line):
                self._parts_of.setdefault(word, []).append(part)
        self._plain |= words.difference(self._parts_of)
