"""Finds the installed codemods, and picks those that the settings select."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from types import ModuleType

from portfix.codemod import Codemod
from portfix.errors import PortfixError, did_you_mean
from portfix.settings import Settings, SettingsSchema

ENTRY_POINT_GROUP = "portfix.codemods"
Rule = type[Codemod]


@dataclass(frozen=True)
class Registry:
    rules: tuple[Rule, ...]

    @classmethod
    def installed(cls) -> Registry:
        """An entry point names a codemod, or a module or package that is searched for them."""
        from importlib.metadata import entry_points

        found = {rule for entry in entry_points(group=ENTRY_POINT_GROUP) for rule in _rules_in(entry.load())}
        if not found:
            raise PortfixError("no codemods are installed; install portfix with pip, which registers its own")
        rules = sorted(found, key=lambda rule: rule.name)
        for first, second in pairwise(rules):
            if first.name == second.name:
                raise PortfixError(f"both {first.__module__} and {second.__module__} define the rule `{first.name}`")
        return cls(tuple(rules))

    @property
    def schema(self) -> SettingsSchema:
        selectors = frozenset(selector for rule in self.rules for selector in rule.selectors())
        return SettingsSchema(selectors, tuple(option for rule in self.rules for option in rule.options))

    def named(self, name: str) -> Rule:
        rules = {rule.name: rule for rule in self.rules}
        if name not in rules:
            raise PortfixError(f"unknown rule `{name}`{did_you_mean(name, rules)}")
        return rules[name]

    def for_diagnostic(self, text: str) -> list[Rule]:
        """The rules that know a compiler's message, whatever stands round it."""
        pasted = " ".join(text.translate({0x2018: "'", 0x2019: "'"}).split())
        return [rule for rule in self.rules if any(known in pasted or pasted in known for known in rule.diagnostics)]

    def knowing(self, error: str) -> list[Rule]:
        """The rules that list exactly what a compiler has said."""
        return [rule for rule in self.rules if any(known in error for known in rule.diagnostics)]

    def selected(self, settings: Settings) -> list[Rule]:
        return [rule for rule in self.rules if _is_selected(rule, settings) and rule.affects(settings.target)]


def _is_selected(rule: Rule, settings: Settings) -> bool:
    """Within one layer the narrower selector wins, and `ignore` wins a tie. A later layer overrules an earlier."""

    def narrowness(selectors: Iterable[str]) -> int:
        return max((rank for rank, name in enumerate(rule.selectors(), 1) if name in selectors), default=0)

    is_on = rule.enabled_by_default
    for layer in settings.selections:
        is_on = is_on and layer.select is None
        chosen, ignored = narrowness((*(layer.select or ()), *layer.extend_select)), narrowness(layer.ignore)
        if chosen or ignored:
            is_on = chosen > ignored
    return is_on


def _rules_in(target: object) -> Iterator[Rule]:
    if isinstance(target, type) and issubclass(target, Codemod) and "name" in vars(target):
        yield target
    elif isinstance(target, ModuleType):
        for member in list(vars(target).values()):
            if isinstance(member, type) and member.__module__ == target.__name__:
                yield from _rules_in(member)
        for module in pkgutil.iter_modules(getattr(target, "__path__", ())):
            yield from _rules_in(importlib.import_module(f"{target.__name__}.{module.name}"))
