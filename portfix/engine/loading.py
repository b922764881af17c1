"""Loads codemods from entry points and from files that the user has named. A faulty plug-in is skipped."""

from __future__ import annotations

import importlib
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from portfix.core.errors import PortfixError
from portfix.core.language import Language
from portfix.rules.codemod import Codemod

ENTRY_POINT_GROUP = "portfix.codemods"
_OWN = "portfix"
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


@dataclass
class Loaded:
    rules: dict[str, type[Codemod]] = field(default_factory=dict)
    plugins: dict[type[Codemod], str] = field(default_factory=dict)
    errors: list[PortfixError] = field(default_factory=list)
    code: set[Path] = field(default_factory=set)

    def add_plugin(self, label: str, load: Callable[[], object]) -> None:
        """None of its rules if it does not load. Otherwise, all but those that could not work."""
        earlier_modules = set(sys.modules)
        try:
            with redirect_stdout(sys.stderr):
                found = self._new_rules(load())
            # Compiling a query takes time, so those of the built-in rules are left to their tests.
            flaws = {} if label == _OWN else {rule: rule.flaw() for rule in found}
        except (Exception, SystemExit) as error:  # A plug-in may raise anything.
            cause = error.cause if isinstance(error, PortfixError) else repr(error)
            self.errors.append(PortfixError(f"the plug-in {label} was skipped: {cause}"))
            return
        imported = () if label == _OWN else sys.modules.keys() - earlier_modules
        self.code.update(_code_of({*imported, *(rule.__module__ for rule in found)}))
        for rule in found:
            if flaw := flaws.get(rule):
                self.errors.append(PortfixError(f"the rule `{rule.name}` of the plug-in {label} was skipped: {flaw}"))
                continue
            self.rules[rule.name] = rule
            if label != _OWN:
                self.plugins[rule] = label

    def _new_rules(self, target: object) -> list[type[Codemod]]:
        """Raises if one of them is declared wrongly."""
        found = [rule for rule in dict.fromkeys(_rules_in(target)) if rule not in self.rules.values()]
        taken = dict(self.rules)
        for rule in found:
            if fault := _fault(rule, taken):
                raise PortfixError(f"its class `{rule.__name__}` {fault}")
            taken[rule.name] = rule
        return found


def load(files: Sequence[Path]) -> Loaded:
    """An entry point names a codemod, or a module or package that is searched for them."""
    loaded = Loaded()
    # portfix's own come first, so that no plug-in can take one of their names.
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda item: (_origin(item) != _OWN, item.value)):
        loaded.add_plugin(_origin(entry), entry.load)
    if not loaded.rules and not loaded.errors:
        raise PortfixError("no rules were found, since portfix is not installed; run `pip install .` in its folder")
    for number, path in enumerate(dict.fromkeys(files)):
        loaded.add_plugin(path.name, partial(_run_file, path, f"portfix_plugin_{number}"))
    return loaded


def _code_of(modules: set[str]) -> Iterator[Path]:
    """The packages that some modules are part of, with their tables. The standard library goes by its version."""
    for name in {module.partition(".")[0] for module in modules} - sys.stdlib_module_names:
        top = sys.modules.get(name)
        places = getattr(top, "__path__", None) or [getattr(top, "__file__", None)]
        yield from (Path(place) for place in places if place)


def _origin(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.name


def _run_file(path: Path, name: str) -> ModuleType:
    """An import would leave a `__pycache__` in the user's tree."""
    try:
        code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    except OSError as error:
        raise PortfixError.from_os("read", error, path) from None
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(code, vars(module))
    if not any(_rules_in(module)):
        raise PortfixError("it defines no codemod, a class with a `name`")
    return module


def _rules_in(target: object) -> Iterator[type[Codemod]]:
    if isinstance(target, type) and issubclass(target, Codemod) and "name" in vars(target):
        yield target
    elif isinstance(target, ModuleType):
        for member in list(vars(target).values()):
            if isinstance(member, type) and member.__module__ == target.__name__:
                yield from _rules_in(member)
        for module in pkgutil.iter_modules(getattr(target, "__path__", ())):
            if not module.name.startswith("__"):
                yield from _rules_in(importlib.import_module(f"{target.__name__}.{module.name}"))


def _fault(rule: type[Codemod], others: dict[str, type[Codemod]]) -> str | None:
    if not all(isinstance(name, str) and _NAME.fullmatch(name) for name in (rule.name, rule.group)):
        return "needs a `name` and a `group` of small letters, digits and hyphens"
    if rule.name in others or any(rule.name == other.group for other in others.values()):
        return f"is named `{rule.name}`, which is taken"
    for attribute, kind, is_required in (
        ("triggers", bytes, True),
        ("languages", Language, True),
        ("diagnostics", str, False),
    ):
        items = getattr(rule, attribute, ())
        if not _is_list_of(kind, items) or (is_required and not items):
            return f"needs `{attribute}`, a tuple of {kind.__name__}"
    return None


def _is_list_of(kind: type, items: object) -> bool:
    return isinstance(items, tuple | list) and all(isinstance(item, kind) for item in items)
