"""One folder in which the editor has files open, as `portfix check` would see it from there."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import Language, language_of
from portfix.core.model import Finding, Safety
from portfix.core.source import Source
from portfix.engine.changes import ChangeSet
from portfix.engine.checking import Checked
from portfix.engine.registry import Registry
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.cpp.preprocessing.outline import outline_of
from portfix.workflows.runner import Runner
from portfix.workflows.scope import amd_build
from portfix.workflows.verify import database
from portfix.workspace.edited import EditedWorkspace
from portfix.workspace.settings_files import SettingsFinder
from portfix.workspace.watch import Watch


class OpenProject:
    """It reads the disk and the build files once, and is replaced when they change."""

    def __init__(
        self, top: Path, registry: Registry, find_settings: Callable[[], SettingsFinder], unsaved: Mapping[Path, Source]
    ) -> None:
        self._top = top
        self._registry = registry
        self._unsaved = unsaved
        self._watch = Watch()
        self._taken_in = dict(unsaved)
        self.workspace = EditedWorkspace(top, find_settings(), unsaved)
        self.workspace.scope = amd_build.follow(self.workspace)
        self._checked = {path for path in self.workspace.paths if self.workspace.scope.state(path).possible}

    def has_changed_on_disk(self) -> bool:
        databases = database.find([self._top, *map(self.workspace.root, self.workspace.paths[:1])])
        return self._watch.sees_a_change([*self.workspace.consulted(), *map(str, databases)])

    def take_in_edits(self) -> set[Path] | None:
        """The files on which the edits since the last call bear. None if they may change what AMD compiles."""
        graph, related = IncludeGraph(self.workspace), set()
        for path in self._taken_in.keys() | self._unsaved.keys():
            before, after = self._text_in(self._taken_in, path), self._text_in(self._unsaved, path)
            if before == after:
                continue
            if not (before and after and _have_the_same_directives(before, after)):
                return None
            includers = {other for other in self._unsaved if path in graph.included_by([other])}
            related |= (includers | graph.included_by([path])) - {path}
        self._taken_in = dict(self._unsaved)
        return related

    def _text_in(self, unsaved: Mapping[Path, Source], path: Path) -> Source | None:
        try:
            source = unsaved.get(path) or self.workspace.saved(path)
        except PortfixError:
            return None
        return Source(path, source.text)

    def check(self, path: Path) -> tuple[list[Finding], list[PortfixError]]:
        runner = self._runner(path)
        checked = runner.check()
        return [finding for _, finding in (*runner.locate(checked), *runner.notes)], checked.errors

    def fix_all(self, path: Path) -> ChangeSet:
        """What `portfix apply` would do about a file's findings."""
        return _changes_of(self._runner(path))

    def fix(self, path: Path, chosen: Finding) -> ChangeSet:
        """Whoever picks an unsafe fix has allowed that one, and no other."""
        runner = self._runner(path)
        allowed = replace(chosen, fix=chosen.fix and replace(chosen.fix, safety=Safety.SAFE))
        runner.narrow = lambda checked: Checked({path: [allowed]}, checked.errors)
        return _changes_of(runner)

    def _runner(self, path: Path) -> Runner:
        self.workspace.settings(path)  # It raises for faulty ones, below which the walk has found no file.
        runner = Runner(self.workspace, self._registry, jobs=1)
        runner.uses_cache = False  # It would store each keystroke.
        runner.paths = [path] if path in self._checked else []
        return runner


def _changes_of(runner: Runner) -> ChangeSet:
    fixed = runner.fix()
    if fixed.changes.files:
        return fixed.changes
    if fixed.left.errors:
        raise fixed.left.errors[0]
    withheld = (finding.advice for findings in fixed.left.findings.values() for finding in findings)
    raise PortfixError(next((advice for advice in withheld if "was withheld" in advice), "there is nothing to fix"))


def _have_the_same_directives(one: Source, other: Source) -> bool:
    """Only C++ can change without changing the build."""
    return language_of(one.path) is Language.CPP and _directives(one) == _directives(other)


def _directives(source: Source) -> list[bytes]:
    return [source.text[item.start_byte : item.end_byte] for item in outline_of(source).directives]
