"""Tells which rules have to look at a file, in one pass over it."""

from __future__ import annotations

from collections.abc import Iterable

from portfix.core.language import Language
from portfix.core.source import Source
from portfix.core.words import Needles
from portfix.engine.registry import Rule
from portfix.rules.codemod import CppCodemod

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
            self._for_kind[language, is_migrated] = Triggers(item for _, own in listed for item in own), listed
        triggers, listed = self._for_kind[language, is_migrated]
        found = frozenset(triggers.found_in(source))
        if (key := (language, is_migrated, found)) not in self._answers:
            self._answers[key] = [(rule, found & own) for rule, own in listed if not found.isdisjoint(own)]
        return self._answers[key]


class Triggers:
    def __init__(self, triggers: Iterable[bytes]) -> None:
        self._needles = Needles(set(triggers))

    def found_in(self, source: Source) -> set[bytes]:
        return self._needles.found_in(source.text)
