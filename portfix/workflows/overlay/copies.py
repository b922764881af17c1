"""Runs the rules on one unit, and turns their changes into copies."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from portfix.config.settings import Settings
from portfix.core.errors import PortfixError
from portfix.core.model import Edit, Finding, Spanned, contains
from portfix.engine.changes import ChangeSet, FileChange
from portfix.engine.fixing import Fixed
from portfix.engine.registry import Registry, Rule
from portfix.languages.cpp.preprocessing.outline import outline_of
from portfix.languages.file_tree import Overlay
from portfix.platforms.target import RocmRange
from portfix.project.index import Project
from portfix.toolkit.nvcc import unreachable
from portfix.toolkit.nvcc.fixes import HELPERS, Copies
from portfix.toolkit.nvcc.record import Unit
from portfix.toolkit.recipe import Recipe
from portfix.workflows.migrate import notes
from portfix.workflows.overlay.numbering import with_real_numbers
from portfix.workflows.runner import Runner
from portfix.workspace.compiled import CompiledWorkspace
from portfix.workspace.settings_files import SettingsFinder

_TOP = Path(os.sep)
_INCLUDE_OF_A_HELPER = re.compile(rb'(?<=#include ")(?:\.\./)*\.\.(?=%b/)' % HELPERS.encode())


class UnitWorkspace(CompiledWorkspace):
    """It knows no other file than the unit's, so that the copies depend on no other. All of them may be edited."""

    def __init__(self, finder: SettingsFinder, unit: Unit) -> None:
        self._own = {Path(path) for path in unit.files}
        self._for_copies: dict[Settings, Settings] = {}
        super().__init__(None, finder, [unit], bool)
        self.paths = sorted(self._own)

    def locate(self, path: str) -> Path | None:
        found = super().locate(path)
        return found if found in self._own else None

    def root(self, path: Path) -> Path:
        return _TOP

    def links(self, path: Path) -> Sequence[Path]:
        return ()

    def may_edit(self, path: Path) -> bool:
        return path in self._own

    def settings(self, path: Path) -> Settings:
        own = super().settings(path)
        if own not in self._for_copies:
            anywhere = replace(own, rocm=RocmRange(), arch=frozenset())
            self._for_copies[own] = replace(anywhere, unsafe_fixes=False, helper_dir=Path(HELPERS))
        return self._for_copies[own]


def copies_for(unit: Unit, recipe: Recipe, registry: Registry) -> Copies:
    workspace = UnitWorkspace(SettingsFinder(registry.schema, {}), unit)
    for path in workspace.paths:
        workspace.settings(path)  # Faulty settings stop the compile, or their files would silently go unfixed.
    fixing = tuple(rule for rule in registry.rules if rule in registry.plugins or _has_fixes(rule))
    runner = Runner(workspace, replace(registry, rules=fixing), jobs=1)
    changes = ChangeSet()
    with notes.as_if_migrated(changes, _TOP, recipe, serves_pytorch=_is_of_pytorch(unit)):
        fixed = runner.fix(changes)
        if fixed.changes is not changes:
            raise PortfixError(fixed.left.errors[-1].cause, Path(unit.source))
        _refuse_assembly(fixed, Project(Overlay(workspace, changes.sources)), workspace)
    return {str(path): _as_saved(change) for path, change in changes.files.items()}


def _has_fixes(rule: Rule) -> bool:
    return any(example.after for example in rule.examples)


def _is_of_pytorch(unit: Unit) -> bool:
    return any(define.startswith("TORCH_EXTENSION_NAME=") for define in unit.defines)


def _refuse_assembly(fixed: Fixed, project: Project, workspace: UnitWorkspace) -> None:
    """clang rejects NVIDIA's constraints even in a function that nothing calls."""
    for path, findings in fixed.left.findings.items():
        state = fixed.changes.state_of(path, workspace)
        errors = [item for item in findings if item.is_cuda_only]
        edits = list(_refusals(errors, state, project))
        if edits:
            fixed.changes.files[path] = state.edited(edits)[0]


def _refusals(errors: list[Finding], state: FileChange, project: Project) -> Iterator[Edit]:
    if not errors or state.before is None:
        return
    path = state.after.path
    for statement in project.cpp.file(path).asm_statements:
        error = next((item for item in errors if contains(statement, item)), None)
        if error:
            line = state.before.line_number(state.original_offset(statement.start_byte))
            message = ". ".join(filter(None, (error.message, error.advice)))
            refusal = unreachable.statement_refusing(str(path), line, f"{message} [{error.rule}]")
            yield Edit.replace(statement, refusal + _directives_in(statement, state))


def _directives_in(statement: Spanned, state: FileChange) -> str:
    """They may open or close a branch round the statement."""
    directives = [item for item in outline_of(state.after).directives if contains(statement, item)]
    lines = [state.after.text[item.start_byte : item.end_byte].decode() for item in directives]
    return "".join(f"\n{line}\n" for line in lines)


def _as_saved(change: FileChange) -> str:
    text = _INCLUDE_OF_A_HELPER.sub(b"", with_real_numbers(change))
    return change.after.encode(text).decode("latin-1")
