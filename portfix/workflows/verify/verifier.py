"""Compiles units before and after some changes, and says what became of each."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import Language, language_of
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
from portfix.workflows import logs
from portfix.workflows.verify import loading, pytorch
from portfix.workflows.verify.compilers import Compiler
from portfix.workflows.verify.compiling import Compiled, Job, Processes
from portfix.workflows.verify.database import Entry
from portfix.workflows.verify.scratch import Scratch
from portfix.workflows.verify.units import Unit, Units

_USUAL_ARCHITECTURES = {Vendor.AMD: ("gfx942", "gfx1100"), Vendor.NVIDIA: ("sm_80",)}


class Status(StrEnum):
    """From the worst to the least remarkable."""

    NEWLY_BROKEN = "newly broken"
    UNVERIFIED = "unverified"
    """It compiled neither before nor after, so nothing is known of what the changes do to it."""
    FIXED = "fixed"
    UNAFFECTED = "unaffected"


@dataclass(frozen=True)
class Outcome:
    job: Job
    before: Compiled
    after: Compiled
    changed: frozenset[Path] = frozenset()
    """The changed files that it may have seen."""

    @property
    def status(self) -> Status:
        if self.after.ok:
            return Status.UNAFFECTED if self.before.ok else Status.FIXED
        return Status.NEWLY_BROKEN if self.before.ok or self._has_more_errors_on_nvidia else Status.UNVERIFIED

    @cached_property
    def _has_more_errors_on_nvidia(self) -> bool:
        """On AMD, a fix may well let the compiler get as far as further errors."""
        if self.job.compiler.vendor is Vendor.AMD or self.before.timed_out or self.after is self.before:
            return False
        return len(logs.read(self.after.log).errors) > len(logs.read(self.before.log).errors)

    @property
    def has_same_ptx(self) -> bool | None:
        """None unless nvcc compiled both."""
        is_known = self.before.ok and self.after.ok and self.before.ptx is not None
        return self.before.ptx == self.after.ptx if is_known else None


def leave_changes_unverified(outcomes: Sequence[Outcome] | None) -> bool:
    return any(item.changed and not item.after.ok for item in outcomes or ())


@dataclass(frozen=True)
class Setup:
    compilers: Sequence[Compiler]
    architectures: Sequence[str]
    commands: Mapping[Vendor, Mapping[Path, Entry]]
    """For each vendor's compilers, the build's command that suits them best."""
    timeout: float
    jobs: int
    not_on_amd: Container[Path] = ()


class Verifier:
    def __init__(self, tree: Tree, paths: Sequence[Path], setup: Setup) -> None:
        self._tree = tree
        self._setup = setup
        self._units = Units(tree, {})
        self._before: dict[Job, Compiled] = {}
        self.on_progress: Callable[[int, int], None] = lambda done, total: None
        self.jobs = sorted(self._all_jobs(paths), key=lambda job: job.unit.path)
        units, project = [job.unit for job in self.jobs], Project(tree).cpp
        scripts = {unit: project.torch_script(unit.path) for unit in units if not (unit.written_for or unit.loaded)}
        needs_pytorch = any(scripts.values()) or any(unit.loaded for unit in units)
        self._torch = pytorch.installed() if needs_pytorch else None
        self._scripts = {unit: script.path for unit, script in scripts.items() if script and self._torch}
        self.lacks_pytorch = needs_pytorch and not self._torch

    def _all_jobs(self, paths: Sequence[Path]) -> Iterator[Job]:
        for vendor in dict.fromkeys(compiler.vendor for compiler in self._setup.compilers):
            for unit in self._covering(paths, vendor):
                yield from self._jobs(unit, vendor)

    def _loaded_near(self, paths: Sequence[Path], vendor: Vendor) -> list[Unit]:
        """Calls that compile the same in the same way give one unit."""
        roots = dict.fromkeys(map(self._tree.root, paths))
        calls = [item for root in roots for item in loading.loaded_in(self._tree, root, vendor)]
        return list({(item.path, item.options, item.text): Unit.of_call(item) for item in reversed(calls)}.values())

    def _covering(self, paths: Sequence[Path], vendor: Vendor) -> list[Unit]:
        """What a script loads is compiled only as the script does it."""
        plain = Units(self._tree, self._setup.commands.get(vendor, {})).covering(paths)
        using_a_gpu = {unit.path for unit in plain}
        wanted = using_a_gpu.union(paths)
        loaded = [unit for unit in self._loaded_near(paths, vendor) if not wanted.isdisjoint(self._sources(unit))]
        for_a_gpu = [unit for unit in loaded if unit.language == "gpu" or unit.path in using_a_gpu]
        taken = {path for unit in loaded for path in self._sources(unit)}
        units = [*for_a_gpu, *(unit for unit in plain if unit.path not in taken)]
        return [unit for unit in units if vendor is Vendor.NVIDIA or unit.path not in self._setup.not_on_amd]

    def _sources(self, unit: Unit) -> list[Path]:
        return [unit.path, unit.loaded.script, *unit.loaded.files_read] if unit.loaded else [unit.path]

    def _jobs(self, unit: Unit, vendor: Vendor) -> list[Job]:
        is_nvcc = vendor is Vendor.NVIDIA
        if is_nvcc and unit.path.suffix == ".hip":
            return []
        asked = [arch for arch in self._setup.architectures if arch.startswith("sm_") == is_nvcc]
        own = [unit.cuda_architecture] if is_nvcc and unit.cuda_architecture else []
        architectures = (asked or own or _USUAL_ARCHITECTURES[vendor]) if unit.language == "gpu" else [""]
        compilers = (compiler for compiler in self._setup.compilers if compiler.vendor is vendor)
        return [Job(unit, compiler, arch) for compiler in compilers for arch in architectures]

    def may_see(self, job: Job, path: Path, changes: ChangeSet) -> bool:
        """Whether a change to a file can matter to a job."""
        if changes.files[path].after.is_generated:
            return job.compiler.vendor is Vendor.AMD or not Compat.is_part(path)
        sources = self._sources(job.unit)
        in_cpp = (source for source in sources if language_of(source) is Language.CPP)
        is_included = any(path in self._units.reach(source) for source in in_cpp)
        return is_included or path in sources or path == self._scripts.get(job.unit)

    def run(self, changes: ChangeSet, jobs: Sequence[Job] | None = None) -> list[Outcome]:
        """A job that sees no change is compiled once, and no job is compiled twice as it was before."""
        jobs = self.jobs if jobs is None else jobs
        # A new helper header reaches a unit only through a changed file.
        watched = [path for path, change in changes.files.items() if change.before or Compat.is_part(path)]
        moved = self._given_another_toolkit(jobs, changes)
        seen = {job: frozenset(path for path in watched if self.may_see(job, path, changes)) for job in jobs}
        again = [job for job in jobs if job in moved or seen[job]]
        fresh = [job for job in jobs if job not in self._before]
        self._before |= self._compile(fresh, {}, 0, len(again))
        after = self._compile(again, changes.sources, len(fresh), 0)
        return [Outcome(job, self._before[job], after.get(job, self._before[job]), seen[job]) for job in jobs]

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
                prepared = (self._prepared(job, project, copies[job], top, changed, Path(place)) for job in jobs)
                futures = [pool.submit(processes.compile, *arguments) for arguments in prepared]
                for job, future in zip(jobs, futures, strict=True):
                    self.on_progress(done + len(results), done + len(jobs) + later)
                    results[job] = future.result()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                processes.stop()
        return results

    def _prepared(
        self, job: Job, project: Project, scratch: Scratch, top: Path, changed: Mapping[Path, Source], place: Path
    ) -> tuple[Job, Scratch, Path, list[str]]:
        """With its copy of the tree, the file to compile and its options."""
        if job.unit.loaded is None:
            return job, scratch, scratch.source(job.unit.path), self._options(job, project)
        vendor, earlier = job.compiler.vendor, job.unit.loaded
        calls = loading.loaded_by(earlier.script, project.tree, vendor)
        now = next((item for item in calls if (item.number, item.path) == (earlier.number, earlier.path)), earlier)
        unit, folder = Unit.of_call(now), Path(os.path.realpath(tempfile.mkdtemp(dir=place)))
        compat = project.cpp.compat(unit.path) if vendor is Vendor.AMD else None
        hipifier = self._torch if vendor is Vendor.AMD and not (compat and compat.has_dialect) else None
        if hipifier:
            scratch = Scratch(top, folder / top.name, changed, is_written_to=True)
        source, build_folder = scratch.path(unit.path), folder / ".build"
        build_folder.mkdir()
        if now.text is not None:
            source = build_folder / "cuda.cu"
            source.write_text(now.text, encoding="utf-8", errors="replace")
        if hipifier:
            source = hipifier.hipify_for_load(source, unit, build_folder, scratch)
        return job, scratch, source, self._options_of_call(unit, vendor, None if hipifier else compat)

    def _options_of_call(self, unit: Unit, vendor: Vendor, compat: Compat | None) -> list[str]:
        of_pytorch = self._torch.own_options(unit, Vendor.NVIDIA if compat else vendor) if self._torch else []
        if compat is None:
            return [*of_pytorch, *unit.options(vendor)]
        as_for_nvcc = replace(unit, arguments=(*of_pytorch, *unit.arguments), written_for=Vendor.NVIDIA, loaded=None)
        return [*_under_the_toolkit(as_for_nvcc, compat), *(self._torch.flags["toolkit"] if self._torch else ())]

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
