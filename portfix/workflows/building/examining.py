"""Checks and fixes the files that some units have read, in whichever trees they lie."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.core.language import UNIT_SUFFIXES, Language, language_of
from portfix.core.model import Safety
from portfix.core.source import Located
from portfix.engine.registry import Registry
from portfix.languages.migrations import Migrations
from portfix.project.index import Project
from portfix.toolkit import binaries
from portfix.toolkit.folder import Compat, Mode
from portfix.toolkit.hooks import Installed
from portfix.toolkit.nvcc import fixes
from portfix.toolkit.nvcc.record import Product, Unit
from portfix.toolkit.nvcc.setup import USUAL_CAPABILITY
from portfix.workflows.building.trees import Trees, build_folder_above, sources_of
from portfix.workflows.migrate.plan import Choices, Migration
from portfix.workflows.runner import Runner
from portfix.workspace.compiled import CompiledWorkspace
from portfix.workspace.settings_files import SettingsFinder

Plan = Callable[[Runner, Path, Choices], Migration]
_INSTALLED = re.compile(r"/(site|dist)-packages/")


class Examined(NamedTuple):
    """The files of one tree."""

    runner: Runner
    workspace: CompiledWorkspace
    planned: Migration
    overlaid: frozenset[Path] = frozenset()
    """The files of which the compiler has read a fixed copy, if they needed one."""

    @property
    def left(self) -> list[Located]:
        """The findings that no fix cures, in the files as they were read."""
        fixed = self.planned.fixed
        cured = {
            (path, finding.rule, finding.start_byte)
            for path in self.overlaid
            for finding in fixed.found.findings.get(path, ())
            if finding.fix and finding.fix.safety is Safety.SAFE
        }
        located = self.runner.locate(fixed.left, fixed.changes)
        return [item for item in located if (item.source.path, item.finding.rule, item.finding.start_byte) not in cured]

    @property
    def has_only_fixes_of_syntax(self) -> bool:
        """A build that passes has not needed them, or the stand-in has made them in its copies."""
        of_syntax = {rule.name for rule in self.runner.registry.rules if rule.group == "language" and rule.diagnostics}
        fixed = {rule for _, rule in self.planned.fixed.fixed}
        is_toolkit_current = not any(change.after.is_generated for change in self.planned.fixed.changes.files.values())
        return bool(fixed) and fixed <= of_syntax and is_toolkit_current

    @property
    def errors(self) -> list[PortfixError]:
        """That someone else's file cannot be analysed does not fail the user's build."""
        is_own = self.workspace.is_own
        own = [error for error in self.planned.fixed.left.errors if error.path is None or is_own(error.path)]
        return [*self.runner.errors, *own]


class Examiner:
    def __init__(self, registry: Registry, finder: SettingsFinder, trees: Trees, plan: Plan) -> None:
        self.registry = registry
        self.trees = trees
        self._finder = finder
        self._plan = plan
        self._toolkits: dict[Path, Compat | None] = {}

    def toolkit_serving(self, folder: Path) -> Compat | None:
        if folder == Path(os.sep):
            return None
        if folder not in self._toolkits:
            self._toolkits[folder] = Migrations(self.workspace(folder)).serving(folder)
        return self._toolkits[folder]

    def top_of(self, unit: Unit) -> Path:
        return self._widened(self.trees.top_of(Path(unit.source)))

    def _widened(self, folder: Path) -> Path:
        """A migrated tree is only ever examined whole."""
        toolkit = self.toolkit_serving(folder)
        return toolkit.top if toolkit else folder

    def examine_the_start(self) -> Examined:
        """No source is checked. It tells which toolkit the build needs, and whether a copy of that is up to date."""
        top = self._widened(self.trees.start)
        return self._examine(top, self.workspace(top), [])

    def examine_as_built(self, units: Sequence[Unit], vendored: Path | None) -> list[Examined]:
        """No change is planned for what the stand-in has fixed in its copies."""
        as_saved = [unit for unit in units if not unit.has_fixes]
        overlaid = [unit for unit in units if unit.has_fixes]
        return self.examine(as_saved, vendored) + self.examine(overlaid, plans_edits=False)

    def examine(self, units: Sequence[Unit], vendored: Path | None = None, plans_edits: bool = True) -> list[Examined]:
        """`vendored` is a tree whose copy of the toolkit is examined even if nothing was compiled."""
        by_top: dict[Path, list[Unit]] = defaultdict(list, {vendored: []} if vendored else {})
        for unit in units:
            by_top[self.top_of(unit)].append(unit)
        files = {Path(file) for unit in units for file in unit.files}
        examined = []
        for top in sorted(filter(self.trees.is_users, by_top), reverse=True):  # An inner tree comes first.
            inside = {path for path in files if path.is_relative_to(top)}
            files -= inside
            workspace = self.workspace(top, units)
            workspace.is_frozen = not plans_edits
            examined.append(self._examine(top, workspace, inside))
        elsewhere = files - _of_libraries(units)
        if elsewhere:
            examined.append(self._examine(Path(os.sep), CompiledWorkspace(None, self._finder, units, bool), elsewhere))
        overlaid = frozenset(Path(file) for unit in units if unit.has_fixes for file in unit.files)
        return [tree._replace(overlaid=overlaid) for tree in examined]

    def workspace(self, top: Path, units: Sequence[Unit] = ()) -> CompiledWorkspace:
        is_generated = partial(self.trees.is_generated, directories={Path(unit.directory) for unit in units})
        return CompiledWorkspace(top, self._finder, units, is_generated)

    def needing_fixes(self, top: Path) -> set[Path]:
        """Of a whole tree, with any definitions."""
        workspace = self.workspace(top)
        sources = [path for path in workspace.paths if language_of(path) is Language.CPP]
        return set(self._examine(top, workspace, sources).planned.fixed.changes.files)

    def unwatched_units(self, products: Sequence[Product]) -> list[Unit]:
        """Those of objects that call HIP, and that a compiler cache or a compiler named by its path has made."""
        known = {os.path.basename(product.path) for product in products}
        inputs = {Path(path) for product in products for path in product.other_inputs if not _INSTALLED.search(path)}
        units: list[Unit] = []
        for path in sorted(inputs):
            names = {name for name in (path.name, *binaries.member_names(path)) if name.endswith(".o")} - known
            if names and binaries.calls_hip(path):
                units += self._units_named(names, path)
        return units

    def _units_named(self, objects: set[str], holder: Path) -> Iterator[Unit]:
        build_folder = build_folder_above(holder)
        workspace = self.workspace((build_folder and sources_of(build_folder)) or self.trees.start)
        project, gpus = Project(workspace), sorted(binaries.gpus_in(holder))
        toolkit = self.toolkit_serving(self.trees.start)
        has_rules = toolkit is None or isinstance(toolkit, Installed)
        has_fixes = has_rules and fixes.is_switched_on() and binaries.is_by_the_stand_in(holder)
        for path in workspace.paths:
            if path.suffix in UNIT_SUFFIXES and objects & {f"{path.name}.o", f"{path.stem}.o"}:
                capability = USUAL_CAPABILITY if gpus else 0
                unit = Unit(str(path), str(path.parent), [], "", capability, gpus, {}, [], uses_cuda=True)
                yield with_includes(unit._replace(has_fixes=has_fixes and path.suffix == ".cu"), project)

    def _examine(self, top: Path, workspace: CompiledWorkspace, files: Collection[Path]) -> Examined:
        runner = Runner(workspace, self.registry)
        runner.paths = sorted(path for path in files if path.is_file() and not workspace.is_excluded(path))
        return Examined(runner, workspace, self._plan(runner, top, self._choices(top, tuple(runner.paths))))

    def _choices(self, top: Path, compiled: tuple[Path, ...]) -> Choices:
        if self.toolkit_serving(top):
            return Choices(adds_builds=False, compiled=compiled)
        return Choices(Mode.CUDA, is_external=True, adds_builds=False, compiled=compiled)


def with_includes(unit: Unit, project: Project) -> Unit:
    """For a unit that no compiler has been seen reading. Every branch counts."""
    included = project.cpp.graph.included_by([Path(unit.source).resolve()])
    return unit._replace(files=dict.fromkeys(map(str, included), ""))


def _of_libraries(units: Iterable[Unit]) -> set[Path]:
    """The files that a build takes from the system's folders, or from Python's packages."""
    found = set()
    for unit in units:
        system = [*unit.folders("-isystem"), Path("/usr"), Path("/opt")]
        for path in map(Path, unit.files):
            if _INSTALLED.search(str(path)) or any(map(path.is_relative_to, system)):
                found.add(path)
    return found
