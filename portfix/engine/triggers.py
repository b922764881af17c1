"""Tells which rules have to look at a file, in about the time that a dozen searches of it would take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, filterfalse

from portfix.codemod import CppCodemod
from portfix.language import Language
from portfix.registry import Rule
from portfix.source import Source
from portfix.words import longest_word

_MOST_DIRECT_SEARCHES = 8
_STEM = 3


class RuleSet:
    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self.rules = rules
        self.checks_strings = any(issubclass(rule, CppCodemod) and rule.checks_strings for rule in rules)
        self._for_kind: dict[tuple[Language, bool], tuple[Triggers, dict[Rule, frozenset[bytes]]]] = {}

    def triggered(self, source: Source, language: Language, is_migrated: bool) -> list[tuple[Rule, set[bytes]]]:
        """The rules that have to look at a file, each with those of its triggers that are there."""
        if (language, is_migrated) not in self._for_kind:
            fitting = (rule for rule in self.rules if is_migrated or not rule.needs_migration)
            own = {rule: frozenset(rule.triggers) for rule in fitting if language in rule.languages}
            self._for_kind[language, is_migrated] = Triggers(chain(*own.values())), own
        triggers, by_rule = self._for_kind[language, is_migrated]
        found = triggers.found_in(source)
        return [(rule, found & own) for rule, own in by_rule.items() if not found.isdisjoint(own)]


class Triggers:
    """A project uses the same words again and again, so each word is searched only when it is first met."""

    def __init__(self, triggers: Iterable[bytes]) -> None:
        everything = set(triggers)
        self._direct: list[bytes] = []
        self._by_part: dict[bytes, list[bytes]] = defaultdict(list)
        """Each trigger under the longest run of letters in it."""
        for trigger in everything:
            part = longest_word(trigger)
            is_direct = not part or len(everything) <= _MOST_DIRECT_SEARCHES
            (self._direct if is_direct else self._by_part[part]).append(trigger)
        self._by_stem: dict[bytes, list[bytes]] = defaultdict(list)
        for part in self._by_part:
            self._by_stem[part[:_STEM]].append(part)
        self._parts_of: dict[bytes, tuple[bytes, ...]] = {}

    def found_in(self, source: Source) -> set[bytes]:
        text = source.text
        found = {trigger for trigger in self._direct if trigger in text}
        if self._by_part:
            words = source.vocabulary.split()
            self._learn(list(filterfalse(self._parts_of.__contains__, words)))
            for part in set(chain(*filter(None, map(self._parts_of.get, words)))):
                for trigger in self._by_part[part]:
                    if trigger == part or trigger in text:
                        found.add(trigger)
        return found

    def _learn(self, words: list[bytes]) -> None:
        self._parts_of |= dict.fromkeys(words, ())
        line = b" ".join(words) + b" "
        for stem in filter(line.__contains__, self._by_stem) if words else ():
            for part in filter(line.__contains__, self._by_stem[stem]):
                end = 0
                while (at := line.find(part, end)) >= 0:
                    end = line.index(b" ", at)
                    self._parts_of[line[line.rfind(b" ", 0, at) + 1 : end]] += (part,)
