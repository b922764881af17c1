"""Makes the fixes of `build --fix`, each as far as possible before its file is first compiled."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.engine.changes import ChangeSet
from portfix.project.index import Project
from portfix.toolkit.nvcc.record import Unit
from portfix.workflows import hints
from portfix.workflows.building.examining import Examined, Examiner, with_includes
from portfix.workspace.writing import write

_UNITS_BEFORE_A_SURVEY = 2
"""Each run over some files has a fixed cost, so a larger build first asks which files need one."""


class Fixer:
    def __init__(self, examiner: Examiner) -> None:
        self._examiner = examiner
        self._projects: dict[Path, Project] = {}
        self._surveys: dict[Path, set[Path]] = {}
        self._sources: set[str] = set()
        self._seen: set[str] = set()
        self._written: set[Path] = set()
        self.errors: list[PortfixError] = []

    def take_written(self) -> set[Path]:
        """The files that have changed since it was last asked."""
        written, self._written = self._written, set()
        return written

    def before_compiling(self, unit: Unit) -> None:
        """Whatever goes wrong here goes wrong again after the build, and is reported then."""
        top = self._examiner.top_of(unit)
        if not self._examiner.trees.is_users(top):
            return
        with suppress(PortfixError):
            if top not in self._projects:
                self._projects[top] = Project(self._examiner.workspace(top))
            new = with_includes(unit, self._projects[top]).files.keys() - self._seen
            self._seen |= new
            self._sources.add(unit.source)
            if new and self._may_need_fixes(top, set(map(Path, new))):
                for examined in self._examiner.examine([unit._replace(files=dict.fromkeys(new, ""))]):
                    self._write(examined.planned.fixed.changes)

    def fix(self, examined: Sequence[Examined]) -> None:
        for tree in examined:
            self.errors += self._write(tree.planned.fixed.changes)

    def follow_hints(self, found: set[hints.Hint], examined: Sequence[Examined]) -> None:
        """A file that has just been fixed is compiled again, and gives its hints anew."""
        for tree in examined if found else ():
            workspace = tree.runner.workspace
            editable = [path for path in tree.runner.paths if workspace.may_edit(path) and path not in self._written]
            self.errors += self._write(hints.hinted_changes(found, workspace, editable))

    def _may_need_fixes(self, top: Path, files: set[Path]) -> bool:
        if len(self._sources) <= _UNITS_BEFORE_A_SURVEY:
            return True
        if top not in self._surveys:
            self._surveys[top] = self._examiner.needing_fixes(top)
        return bool(files & self._surveys[top])

    def _write(self, changes: ChangeSet) -> list[PortfixError]:
        written, errors = write(changes)
        self._written |= written
        self._examiner.trees.written |= written
        return errors
