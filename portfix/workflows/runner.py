"""One run over the user's files: checks them, in several processes if that pays, and fixes them."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.model import Finding, Severity
from portfix.core.source import Located
from portfix.engine.changes import ChangeSet
from portfix.engine.checking import Checked, Checker
from portfix.engine.fixing import Fixed, Narrow, Veto, fix_until_stable
from portfix.engine.registry import Registry
from portfix.languages.file_tree import Tree
from portfix.workflows.cache.findings import CachedCheck
from portfix.workflows.layout import Layout
from portfix.workflows.workers import check_in_processes
from portfix.workspace.workspace import Workspace

_FEWEST_FILES_PER_JOB = 24
_BATCHES_PER_JOB = 16


class Runner:
    def __init__(self, workspace: Workspace, registry: Registry, jobs: int | None = None) -> None:
        self.workspace = workspace
        self.registry = registry
        self.paths = workspace.paths
        self.narrow: Narrow | None = None
        """Picks the findings that the user has asked about."""
        self.on_progress: Callable[[int, int], None] = lambda done, total: None
        """Told how many files of a pass have been checked."""
        self.notes: list[Located] = []
        """What the last run could not check. They are no findings."""
        self.left_out: dict[Path, int] = {}
        """How many findings of each file the last run left out, as they were in code for NVIDIA alone."""
        self.uses_cache = not os.environ.get("PORTFIX_NO_CACHE")
        self.jobs = jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)

    @property
    def errors(self) -> list[PortfixError]:
        """Those of setting out, before any file was checked."""
        return [*self.registry.errors, *self.workspace.errors]

    def check(self) -> Checked:
        checked = self._check(self.workspace, self.paths)
        self.left_out = checked.left_out
        wanted = self.narrow(checked) if self.narrow else checked
        self.notes = self.locate(wanted.only(_is_a_note))
        return _without_notes(wanted)

    def fix(self, earlier: ChangeSet | None = None, veto: Veto | None = None) -> Fixed:
        """Nothing is written."""

        def check(tree: Tree, paths: Sequence[Path]) -> Checked:
            checked = self._check(tree, paths)
            gc.collect(1)  # Its analyses refer to each other, and would stay through the passes that follow.
            return checked

        layout = Layout(self.workspace)
        fixed = fix_until_stable(self.workspace, self.paths, check, earlier, veto, self.narrow, layout.edits)
        self.left_out = fixed.found.left_out
        self.notes = self.locate(fixed.left.only(_is_a_note), fixed.changes)
        fixed.found, fixed.left = _without_notes(fixed.found), _without_notes(fixed.left)
        return fixed

    def locate(
        self, checked: Checked, changes: ChangeSet | None = None, written: set[Path] | None = None
    ) -> list[Located]:
        """Places findings in the files as they now are on disk, where only some changes may have been written."""
        located = []
        for path, findings in sorted(checked.findings.items()):
            change = changes.files.get(path) if changes else None
            if change is None or path in (written or ()):
                located += [Located(change.after if change else self.workspace.read(path), item) for item in findings]
            else:
                located += map(change.original, findings)
        return located

    def is_failed_by(self, items: Sequence[Located]) -> bool:
        return any(
            finding.severity in (Severity.ERROR, self.workspace.settings(source.path).fail_on)
            for source, finding in items
        )

    def _check(self, tree: Tree, paths: Sequence[Path]) -> Checked:
        cached = self._cached_check(tree, paths)
        check_anew = partial(self._check_anew, tree, records=cached is not None)
        return cached.run(check_anew) if cached else check_anew(paths)

    def _cached_check(self, tree: Tree, paths: Sequence[Path]) -> CachedCheck | None:
        if self.uses_cache and paths and self.registry.is_cacheable:
            with suppress(OSError, PortfixError):
                return CachedCheck(tree, paths, self.registry, self.workspace.scope)
        return None

    def _check_anew(self, tree: Tree, paths: Sequence[Path], records: bool) -> Checked:
        new_checker = partial(Checker, tree, self.registry, self.workspace.scope, records)
        jobs = max(1, min(self.jobs, len(paths) // _FEWEST_FILES_PER_JOB))
        size = len(paths) // (jobs * _BATCHES_PER_JOB) + 1
        batches = [paths[start : start + size] for start in range(0, len(paths), size)]
        if jobs == 1:
            checker = new_checker()
            results = ((number, checker.check(batch)) for number, batch in enumerate(batches))
        else:
            results = check_in_processes(new_checker, batches, jobs)
        parts, done = {}, 0
        self.on_progress(done, len(paths))
        with closing(results):
            for number, part in results:
                parts[number] = part
                done += len(batches[number])
                self.on_progress(done, len(paths))
        result = Checked()
        for number in sorted(parts):
            result.merge(parts[number])
        return result


def _is_a_note(path: Path, finding: Finding) -> bool:
    return finding.severity is Severity.NOTE


def _without_notes(checked: Checked) -> Checked:
    return checked.only(lambda path, finding: not _is_a_note(path, finding))
