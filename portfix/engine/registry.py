"""The codemods of a run, and which of them the settings select."""

from __future__ import annotations

import traceback
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from portfix.config.settings import Settings, SettingsSchema
from portfix.core.errors import PortfixError, did_you_mean
from portfix.engine import loading
from portfix.rules.codemod import Codemod

Rule = type[Codemod]


@dataclass(frozen=True)
class Registry:
    rules: tuple[Rule, ...]
    plugins: Mapping[Rule, str] = field(default_factory=dict)
    """Where each rule that is not built in comes from."""
    errors: tuple[PortfixError, ...] = ()
    """One for each plug-in that was skipped."""
    files: tuple[Path, ...] | None = None
    """Those of `--plugin`. None if the rules were handed in, and not loaded."""
    promoted: frozenset[str] = frozenset()
    """Rules that count as on by default in this run."""
    code: frozenset[Path] = frozenset()
    """The files and folders from which the rules were loaded."""

    @classmethod
    def installed(cls, files: Sequence[Path] = (), promoted: frozenset[str] = frozenset()) -> Registry:
        loaded = loading.load(files)
        rules = tuple(rule for _, rule in sorted(loaded.rules.items()))
        return cls(rules, loaded.plugins, tuple(loaded.errors), tuple(files), promoted, frozenset(loaded.code))

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A worker that was not forked cannot import a plug-in file by name, so it loads everything again."""
        if self.files is None:
            return super().__reduce_ex__(protocol)
        return Registry.installed, (self.files, self.promoted)

    @property
    def schema(self) -> SettingsSchema:
        selectors = frozenset(selector for rule in self.rules for selector in rule.selectors())
        return SettingsSchema(selectors, tuple(option for rule in self.rules for option in rule.options))

    @property
    def is_cacheable(self) -> bool:
        """Nothing tells whether a rule that was handed in has changed, or what else a plug-in reads."""
        return bool(self.code) and all(rule.is_cacheable for rule in self.plugins)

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

    def fault(self, rule: Rule, error: BaseException, path: Path | None = None) -> PortfixError:
        origin = f" of the plug-in {self.plugins[rule]}" if rule in self.plugins else ""
        return PortfixError(
            f"the rule `{rule.name}`{origin} failed, and was skipped: {error!r}{_line(rule, error)}", path
        )

    def selected(self, settings: Settings) -> list[Rule]:
        possible = (rule for rule in self.rules if rule.affects(settings.reported_target))
        return [rule for rule in possible if _is_selected(rule, settings, rule.name in self.promoted)]


def _line(rule: Rule, error: BaseException) -> str:
    """The last line of a rule's own module that an error came through."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == rule.__module__]
    if not own:
        return ""
    frame, line = own[-1]
    return f", at line {line} of {Path(frame.f_code.co_filename).name}"


def _is_selected(rule: Rule, settings: Settings, is_promoted: bool) -> bool:
    """Within one layer the narrower selector wins, and `ignore` wins a tie. A later layer overrules an earlier."""

    def narrowness(selectors: Iterable[str]) -> int:
        return max((rank for rank, name in enumerate(rule.selectors(), 1) if name in selectors), default=0)

    is_on = rule.enabled_by_default or is_promoted
    for layer in settings.selections:
        is_on = is_on and layer.select is None
        chosen, ignored = narrowness((*(layer.select or ()), *layer.extend_select)), narrowness(layer.ignore)
        if chosen or ignored:
            is_on = chosen > ignored
    return is_on
