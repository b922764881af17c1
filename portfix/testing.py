"""Runs codemods on code in memory, for tests."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from portfix.config.settings import Settings
from portfix.core.language import Language
from portfix.core.model import Finding
from portfix.core.source import Source
from portfix.engine.checking import Checker
from portfix.engine.fixing import fix_until_stable
from portfix.engine.registry import Registry, Rule
from portfix.languages.cpp.file import CppFile, CppProject
from portfix.languages.file_tree import MemoryTree
from portfix.languages.python.file import PythonFile
from portfix.rules.codemod import Example

MAIN = "kernel.cu"
Code = str | Mapping[str, str]
"""The text of one file, which is named as is typical for a single rule's language, or several files by name."""
_TOP = Path(os.path.abspath("/project"))


@dataclass(frozen=True)
class Outcome:
    findings: list[Finding]
    """Those in the code as it was given."""
    files: dict[str, str]
    """Every file after the fixes, helper headers included."""
    left: list[Finding]
    main: str = MAIN

    @property
    def code(self) -> str:
        """The first file after the fixes, without the `#include` of any helper."""
        return re.sub(r'\A(#include "portfix_\w+\.h"\n)+\n?|#include "portfix_\w+\.h"\n', "", self.files[self.main])


def run(rules: Rule | Iterable[Rule], code: Code, settings: Mapping[str, object] | None = None) -> Outcome:
    """Checks and fixes, with unsafe fixes unless `settings` says otherwise. Raises if a rule does."""
    registry = Registry((rules,) if isinstance(rules, type) else tuple(rules))
    table = {"select": ["ALL"], "unsafe-fixes": True, **(settings or {})}
    if isinstance(code, str):
        code = {registry.rules[0].languages[0].typical_name if len(registry.rules) == 1 else MAIN: code}
    tree = _tree(code, registry.schema.updated(Settings(), table, _TOP))
    paths = sorted(tree.contents)
    checked = Checker(tree, registry).check(paths)
    fixed = fix_until_stable(tree, paths, lambda current, some: Checker(current, registry).check(some))
    if fixed.left.errors:
        raise fixed.left.errors[0]
    sources = {path: tree.read(path) for path in paths} | fixed.changes.sources
    return Outcome(
        findings=list(chain.from_iterable(checked.findings.values())),
        files={path.relative_to(_TOP).as_posix(): source.text.decode() for path, source in sources.items()},
        left=list(chain.from_iterable(fixed.left.findings.values())),
        main=MAIN if MAIN in code else next(iter(code)),
    )


def analyse(code: Code, name: str = MAIN, settings: Settings | None = None) -> CppFile:
    """A file as a rule would see it."""
    return CppProject(_tree(code, settings or Settings())).file(_TOP / name)


def analyse_python(code: str) -> PythonFile:
    return PythonFile(Source(_TOP / Language.PYTHON.typical_name, _as_saved(code)), Settings())


def verify_example(rule: Rule, example: Example) -> None:
    """Raises `AssertionError` unless the rule does what the example shows, and nothing more on a second run."""
    assert not rule.flaw(), f"{rule.name} would be refused: {rule.flaw()}"
    outcome = run(rule, {rule.file_of(example): example.before, **example.beside}, example.settings)
    assert bool(outcome.findings) != example.is_clean, f"{rule.name} found {outcome.findings} in:\n{example.before}"
    advice = "\n".join(finding.advice for finding in outcome.left)  # It says why a fix was withheld.
    assert outcome.code == (example.after or example.before), f"{rule.name} gave:\n{outcome.code}{advice}"
    assert all(finding.fix or finding.advice for finding in outcome.findings), "a finding has neither fix nor advice"
    assert not (example.after and outcome.left), f"{rule.name} left {outcome.left}"
    assert run(rule, outcome.files, example.settings).files == outcome.files, "a second run changed something"


def _tree(code: Code, settings: Settings) -> MemoryTree:
    files = {MAIN: code} if isinstance(code, str) else code
    return MemoryTree(_TOP, {_TOP / name: _as_saved(text) for name, text in files.items()}, settings)


def _as_saved(text: str) -> bytes:
    """From Python 3.14 on, `dedent` would take the carriage return off each empty line."""
    return (text if "\r" in text else textwrap.dedent(text)).encode()
