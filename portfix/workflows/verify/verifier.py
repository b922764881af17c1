"""Compiles units before and after some changes, and says what became of each."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.source import Source
from portfix.engine.changes import ChangeSet
from portfix.languages.file_tree import Overlay, Tree
from portfix.languages.migrations import Migrations
from portfix.languages.python.file import PythonFile
from portfix.platforms.target import Vendor
from portfix.project.index import Project
from portfix.toolkit.folder import Compat
from portfix.toolkit.nvcc import clang, command_line
from portfix.toolkit.nvcc.request import Request, UsageError
from portfix.workflows.verify import pytorch
from portfix.workflows.verify.compilers import Compiler
from portfix.workflows.verify.compiling import Compiled, Job, Processes
from portfix.workflows.verify.database import Entry
from portfix.workflows.verify.scratch import Scratch
from portfix.workflows.verify.units import Unit, Units

_USUAL_ARCHITECTURES = {Vendor.AMD: ("gfx942", "gfx1100"), Vendor.NVIDIA: ("sm_80",)}


class Status(StrEnum):
    """From the worst to the least remarkable."""

    NEWLY_BROKEN = "newly broken"
    STILL_FAILING = "still failing"
    FIXED = "fixed"
    UNAFFECTED = "unaffected"


@dataclass(frozen=True)
class Outcome:
    job: Job
    before: Compiled
    after: Compiled

    @property
    def status(self) -> Status:
        if self.after.ok:
            return Status.UNAFFECTED if self.before.ok else Status.FIXED
        return Status.NEWLY_BROKEN if self.before.ok else Status.STILL_FAILING

    @property
    def has_same_ptx(self) -> bool | None:
        """None unless nvcc compiled both."""
        is_known = self.before.ok and self.after.ok and self.before.ptx is not None
        return self.before.ptx == self.after.ptx if is_known else None


@dataclass(frozen=True)
class Setup:
    compilers: Sequence[Compiler]
    architectures: Sequence[str]
    database: Mapping[Path, Entry]
    timeout: float
    jobs: int


class Verifier:
    def __init__(self, tree: Tree, paths: Sequence[Path], setup: Setup) -> None:
        self._tree = tree
        self._setup = setup
        self._units = Units(tree, setup.database)
        self._before: dict[Job, Compiled] = {}
        self.on_progress: Callable[[int, int], None] = lambda done, total: None
        units, project = self._units.covering(paths), Project(tree).cpp
        self.jobs = [job for unit in units for job in self._jobs_for(unit)]
        scripts = {unit: project.torch_script(unit.path) for unit in units if unit.written_for is None}
        self._torch = pytorch.installed() if any(scripts.values()) else None
        self._scripts = {unit: script.path for unit, script in scripts.items() if script and self._torch}
        self.lacks_pytorch = any(scripts.values()) and not self._torch

    def _jobs_for(self, unit: Unit) -> list[Job]:
        jobs = []
        for compiler in self._setup.compilers:
            is_nvcc = compiler.vendor is Vendor.NVIDIA
            asked = [arch for arch in self._setup.architectures if arch.startswith("sm_") == is_nvcc]
            own = [unit.cuda_architecture] if is_nvcc and unit.cuda_architecture else []
            architectures = asked or own or _USUAL_ARCHITECTURES[compiler.vendor]
            if not (is_nvcc and unit.path.suffix == ".hip"):
                jobs += [Job(unit, compiler, arch) for arch in (architectures if unit.language == "gpu" else [""])]
        return jobs

    def may_see(self, job: Job, path: Path, changes: ChangeSet) -> bool:
        """Whether a change to a file can matter to a job."""
        if changes.files[path].after.is_generated:
            return job.compiler.vendor is Vendor.AMD or not Compat.is_part(path)
        return path in self._units.reach(job.unit.path) or path == self._scripts.get(job.unit)

    def run(self, changes: ChangeSet, jobs: Sequence[Job] | None = None) -> list[Outcome]:
        """A job that sees no change is compiled once, and no job is compiled twice as it was before."""
        jobs = self.jobs if jobs is None else jobs
        # A new helper header reaches a unit only through a changed file.
        watched = [path for path, change in changes.files.items() if change.before or Compat.is_part(path)]
        moved = self._given_another_toolkit(jobs, changes)
        again = [job for job in jobs if job in moved or any(self.may_see(job, path, changes) for path in watched)]
        fresh = [job for job in jobs if job not in self._before]
        self._before |= self._compile(fresh, {}, 0, len(again))
        after = self._compile(again, changes.sources, len(fresh), 0)
        return [Outcome(job, self._before[job], after.get(job, self._before[job])) for job in jobs]

    def _given_another_toolkit(self, jobs: Sequence[Job], changes: ChangeSet) -> set[Job]:
        before, after = Migrations(self._tree), Migrations(Overlay(self._tree, changes.sources))
        moved = set()
        for job in jobs:
            toolkits = [migrations.serving(job.unit.path.parent) for migrations in (before, after)]
            old, new = (toolkit and toolkit.on_disk() for toolkit in toolkits)
            if job.compiler.vendor is Vendor.AMD and old != new:
                moved.add(job)
        return moved

    def _compile(self, jobs: list[Job], changed: Mapping[Path, Source], done: int, later: int) -> dict[Job, Compiled]:
        if not jobs:
            return {}
        top = Path(
            os.path.commonpath([self._tree.root(job.unit.path) for job in jobs] + [path.parent for path in changed])
        )
        project, processes = Project(Overlay(self._tree, changed)), Processes(self._setup.timeout)
        for_amd = (job for job in jobs if job.unit in self._scripts and job.compiler.vendor is Vendor.AMD)
        renamed = [job for job in for_amd if project.cpp.is_hipified_by_torch(job.unit.path)]
        results: dict[Job, Compiled] = {}
        with tempfile.TemporaryDirectory(prefix="portfix-") as place, ThreadPoolExecutor(self._setup.jobs) as pool:
            scratch = Scratch(top, Path(os.path.realpath(place), "tree"), changed)
            copies = dict.fromkeys(jobs, scratch)
            if renamed:
                hipified = Scratch(top, Path(os.path.realpath(place), "hipified"), changed, is_written_to=True)
                copies |= dict.fromkeys(renamed, self._hipified([job.unit for job in renamed], hipified))
            try:
                futures = [
                    pool.submit(processes.compile, job, copies[job], self._options(job, project)) for job in jobs
                ]
                for job, future in zip(jobs, futures, strict=True):
                    self.on_progress(done + len(results), done + len(jobs) + later)
                    results[job] = future.result()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                processes.stop()
        return results

    def _hipified(self, units: list[Unit], scratch: Scratch) -> Scratch:
        for script in dict.fromkeys(self._scripts[unit] for unit in units):
            assert self._torch
            self._torch.hipify(
                script, [unit for unit in dict.fromkeys(units) if self._scripts[unit] == script], scratch
            )
        return scratch

    def _options(self, job: Job, project: Project) -> list[str]:
        """The unit's own, with what a migration or PyTorch adds."""
        vendor = job.compiler.vendor
        compat = project.cpp.compat(job.unit.path) if vendor is Vendor.AMD else None
        options = _under_the_toolkit(job.unit, compat) if compat else job.unit.options(vendor)
        script = project.file(self._scripts[job.unit]) if job.unit in self._scripts else None
        if not (self._torch and isinstance(script, PythonFile)):
            return options
        if compat and compat.has_dialect:
            return [*options, *self._torch.flags["toolkit"], *self._torch.options(job.unit, script, Vendor.NVIDIA)]
        return [*options, *self._torch.options(job.unit, script, vendor)]


def _under_the_toolkit(unit: Unit, compat: Compat) -> list[str]:
    """As the stand-in for nvcc would compile it."""
    if unit.language != "gpu":
        return [*clang.header_options(compat.on_disk()), *unit.options(Vendor.AMD)]
    if unit.written_for is not Vendor.NVIDIA:
        return [*_options_for(Request(), compat), *unit.options(Vendor.AMD)]
    try:
        request = command_line.read(unit.nvcc_arguments(), {})
    except (UsageError, OSError) as error:
        raise PortfixError(f"its command cannot be read: {error}", unit.path) from None
    return _options_for(request, compat)


def _options_for(request: Request, compat: Compat) -> list[str]:
    options = [*clang.defaults(request), *clang.cuda_options(request, compat.on_disk())]
    if clang.standard_before_17(request):
        options.append(clang.LIBRARY_STANDARD)  # The stand-in falls back to it.
    return options
