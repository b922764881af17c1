"""Runs the rules on one unit, and turns their changes into copies."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from portfix.config.settings import Settings
from portfix.core.errors import PortfixError
from portfix.core.model import Severity
from portfix.engine.changes import ChangeSet, FileChange
from portfix.engine.fixing import WITHHELD, Fixed
from portfix.engine.registry import Registry, Rule
from portfix.platforms.target import RocmRange
from portfix.toolkit.nvcc.fixes import HELPERS, Copies
from portfix.toolkit.nvcc.record import Unit
from portfix.toolkit.recipe import Recipe
from portfix.workflows.migrate import notes
from portfix.workflows.overlay.numbering import with_real_numbers
from portfix.workflows.overlay.refusals import refuse_assembly
from portfix.workflows.runner import Runner
from portfix.workspace.compiled import CompiledWorkspace
from portfix.workspace.settings_files import SettingsFinder

_TOP = Path(os.sep)
_INCLUDE_OF_A_HELPER = re.compile(rb'(?<=#include ")(?:\.\./)*\.\.(?=%b/)' % HELPERS.encode())


class UnitWorkspace(CompiledWorkspace):
    """It knows no other file than the unit's, so that the copies depend on no other. All of them may be edited."""

    def __init__(self, finder: SettingsFinder, unit: Unit) -> None:
        self._own = {Path(path) for path in unit.files}
        self._source = Path(unit.source).resolve()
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
        if own.origin is None:  # A library outside the tree goes by the tree's settings.
            own = super().settings(self._source)
        if own not in self._for_copies:
            anywhere = replace(own, rocm=RocmRange(), arch=frozenset(), is_rocm_chosen=True)
            # The compiler reads a file of any size, on a machine of any speed.
            patient = replace(anywhere, limits=replace(own.limits, seconds=math.inf, megabytes=math.inf))
            self._for_copies[own] = replace(
                patient, unsafe_fixes=False, helper_dir=Path(HELPERS), is_for_one_compile=True
            )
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
        _require_every_file_checked(fixed, workspace)
        _require_silent_fixes(fixed, runner)
        refuse_assembly(fixed, workspace)
    return {str(path): _as_saved(change) for path, change in changes.files.items()}


def _has_fixes(rule: Rule) -> bool:
    return any(example.after for example in rule.examples)


def _is_of_pytorch(unit: Unit) -> bool:
    return any(define.startswith("TORCH_EXTENSION_NAME=") for define in unit.defines)


def _require_every_file_checked(fixed: Fixed, workspace: UnitWorkspace) -> None:
    """Without its fixes, a file may compile and give wrong numbers. Whoever excludes it takes that on."""
    for error in fixed.left.errors:
        if error.path is None or not workspace.is_excluded(error.path):
            raise error


def _require_silent_fixes(fixed: Fixed, runner: Runner) -> None:
    """Without one of the others the compiler fails, and says more."""
    for source, finding in runner.locate(fixed.left, fixed.changes):
        is_silent = finding.severity is Severity.ERROR and not runner.registry.named(finding.rule).diagnostics
        if is_silent and WITHHELD in finding.advice:
            line = source.line_number(finding.start_byte)
            raise PortfixError(f"line {line}: {finding.message}. {finding.advice}", source.path)


def _as_saved(change: FileChange) -> str:
    text = _INCLUDE_OF_A_HELPER.sub(b"", with_real_numbers(change))
    if change.before is None:  # The user can do nothing about a warning in a helper.
        text = b"#pragma GCC system_header\n#line 1\n" + text
    return change.after.encode(text).decode("latin-1")
