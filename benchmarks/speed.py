"""Times portfix beside ast-grep and hipify-perl, and prints the table of docs/speed.md.

Usage: python benchmarks/speed.py TREE [--migrate FOLDER] [--file FILE] [--runs N] [--only ROW...]
Nothing in the tree is changed. A peer that is not on PATH is left out.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import product
from operator import truediv
from pathlib import Path
from statistics import median
from typing import NamedTuple

from portfix.cli.options import Common
from portfix.core.language import SUFFIXES

PORTFIX = (sys.executable, "-m", "portfix")
CHECK = (*PORTFIX, "check", "--output-format", "concise")
FIXING = {
    "`apply --dry-run`": (*PORTFIX, "apply", "--dry-run", "-j1"),
    "`migrate --dry-run`": (*PORTFIX, "migrate", "--dry-run", "-j1"),
}
KERNEL = """\
__global__ void kernel_{0}(float* out, float v) {{
  __shared__ alignas(16) float tile[64];
  out[0] = std::clamp(v, 0.f, 1.f) + __shfl_xor_sync(0xffffffff, tile[0], 16);
}}
"""
Command = Sequence[str | Path]


class Again(tuple[str | Path, ...]):
    """A command that finds the cache as the one before it has left it. Any other starts without one."""

    edited: Path | None = None

    def after_editing(self, path: Path) -> Again:
        self.edited = path
        return self


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: int
    """Of the largest process."""
    output: bytes


class Runs(NamedTuple):
    """Those of one command, a round at a time."""

    cpu: Sequence[float]
    wall: Sequence[float]
    megabytes: Sequence[int]
    outputs: Sequence[bytes]

    def __str__(self) -> str:
        return f"{median(self.cpu):.2f} s, {max(self.megabytes)} MB"


def times(more: Sequence[float], less: Sequence[float], digits: int = 1) -> str:
    """The median of the rounds' ratios, and their range."""
    ratios = sorted(map(truediv, more, less))
    return f"{median(ratios):.{digits}f} ({ratios[0]:.{digits}f} to {ratios[-1]:.{digits}f}) times"


Row = tuple[str, str, str, str]


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self._tree: Path = options.tree.resolve()
        self._legacy: Path = (options.migrate or options.tree).resolve()
        self._file: Path | None = options.file
        self._runs: int = options.runs
        self._scratch = scratch
        # An installed program has its byte code.
        self._environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        self._environment["PYTHONPYCACHEPREFIX"] = str(scratch / "byte-code")
        self._environment["XDG_CACHE_HOME"] = str(scratch / "cache")
        self._environment.pop("PORTFIX_NO_CACHE", None)
        self._once((*PORTFIX, "migrate", "--dry-run", Path(__file__).parents[1] / "examples"))

    def _once(self, command: Command) -> Cost:
        if not isinstance(command, Again):
            shutil.rmtree(self._scratch / "cache/portfix/findings", ignore_errors=True)
        elif command.edited:
            command.edited.write_bytes(command.edited.read_bytes() + b"\nstatic_assert(true);\n")
        with tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, env=self._environment)
            _, status, used = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            output.seek(0)
            printed = output.read()
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"{' '.join(map(str, command[:6]))} failed:\n{printed[-2000:].decode(errors='replace')}")
        return Cost(used.ru_utime + used.ru_stime, wall, used.ru_maxrss // 1024, printed)

    def _rounds(self, *commands: Command, runs: int = 0) -> list[Runs]:
        """The commands take turns, so that a slow spell of the machine hits them alike."""
        rounds = [[self._once(command) for command in commands] for _ in range(runs or self._runs)]
        return [Runs(*zip(*costs, strict=True)) for costs in zip(*rounds, strict=True)]

    def _against(self, peer: Command, works: dict[str, Command]) -> Iterator[Row]:
        if shutil.which(peer[0]) is None:
            for work, cost in zip(works, self._rounds(*works.values()), strict=True):
                yield work, str(cost), f"`{peer[0]}` is not installed", ""
            return
        *ours, theirs = self._rounds(*works.values(), peer)
        for work, cost in zip(works, ours, strict=True):
            yield work, str(cost), f"`{peer[0]}`: {theirs}", f"{times(cost.cpu, theirs.cpu, digits=2)} the CPU"

    def check(self) -> Iterator[Row]:
        copy = shutil.copytree(self._tree, self._scratch / "edited", symlinks=True)
        source = copy / self._typical_file().relative_to(self._tree)
        command = (*CHECK, "-j1", copy)
        works: dict[str, Command] = {
            "`check`, first run": command,
            "`check`, second run": Again(command),
            f"`check`, after an edit of {source.name}": Again(command).after_editing(source),
        }
        return self._against(self._ast_grep(), works)

    def apply(self) -> Iterator[Row]:
        command = (*FIXING["`apply --dry-run`"], self._tree)
        works: dict[str, Command] = {"`apply --dry-run`, first run": command, "Second run": Again(command)}
        return self._against(self._ast_grep(), works)

    def _ast_grep(self) -> Command:
        globs = ", ".join(f'"*{suffix}"' for suffix in sorted(SUFFIXES))
        rules = Path(shutil.copy(Path(__file__).with_name("ast-grep.yml"), self._folder("ast-grep/rules")))
        settings = rules.parent.with_name("sgconfig.yml")
        settings.write_text(f"ruleDirs: [rules]\nlanguageGlobs:\n  cpp: [{globs}]\n")
        return ("ast-grep", "scan", "--threads", "1", "--report-style", "short", "--config", settings, self._tree)

    def migrate(self) -> Iterator[Row]:
        peer = ("hipify-perl", "-quiet-warnings", "-no-output", *_sources(self._legacy))
        return self._against(peer, {"`migrate --dry-run`": (*PORTFIX, "migrate", "--dry-run", "-j1", self._legacy)})

    def jobs(self) -> Iterator[Row]:
        alone = (*CHECK, "-j1", self._tree)
        side_by_side = ("sh", "-c", '"$@" & "$@"; wait', "sh", *alone)
        two, one, pair = self._rounds((*CHECK, "-j2", self._tree), alone, side_by_side, runs=3 * self._runs)
        output = "same" if len({*one.outputs, *two.outputs}) == 1 else "OTHER"
        verdict = f"{times(one.wall, two.wall, digits=2)} faster, {output} output"
        yield "`check`, two jobs", f"{median(two.wall):.2f} s elapsed", f"One job: {median(one.wall):.2f} s", verdict
        # Two cores that share hardware slow each other, which bounds what any program can gain from them.
        each = [seconds / 2 for seconds in pair.cpu]
        gain = times([2 * seconds for seconds in one.cpu], each, digits=2)
        costs = f"{median(each):.2f} s each", f"One alone: {median(one.cpu):.2f} s"
        yield "Control: two separate runs at once", *costs, f"{gain} the throughput"

    def _typical_file(self) -> Path:
        by_size = sorted((path for path in _sources(self._tree) if path.suffix in (".cu", ".hip")), key=os.path.getsize)
        return self._file.resolve() if self._file else (by_size or _sources(self._tree))[len(by_size) // 2]

    def file(self) -> Iterator[Row]:
        path = self._typical_file()
        own, typer = self._rounds((*CHECK, path), (sys.executable, "-c", "import typer"), runs=10 * self._runs)
        yield f"`check {path.name}`", str(own), f"`import typer`: {typer}", f"{times(own.cpu, typer.cpu)} the CPU"

    @cached_property
    def _ten_copies_and_one(self) -> tuple[Path, Path]:
        copies = self._folder("copies")
        for path, number in product(Common([str(self._legacy)]).runner().paths, range(10)):
            shutil.copy(path, self._folder(f"copies/{number}/{path.parent.relative_to(self._legacy)}"))
        return copies, shutil.copytree(copies / "0", self._scratch / "alone")

    def growth(self) -> Iterator[Row]:
        large, small = ((*CHECK, "-j1", tree) for tree in self._ten_copies_and_one)
        costs = self._rounds(large, Again(large), small, Again(small))
        for run, whole, tenth in zip(("first", "second"), costs[:2], costs[2:], strict=True):
            yield _tenfold_row(f"`check`, {run} run, ten times the tree", whole, tenth)

    def growth_of_fixes(self) -> Iterator[Row]:
        copies, alone = self._ten_copies_and_one
        for work, command in FIXING.items():
            yield self._tenfold(f"{work}, ten times the tree", (*command, copies), (*command, alone))
        many, few = (self._folder(f"findings-{count}") / "kernels.cu" for count in (3000, 300))
        for path, count in ((many, 3000), (few, 300)):
            path.write_text("".join(map(KERNEL.format, range(count))))
        fix = (*PORTFIX, "apply", "--dry-run")
        yield self._tenfold("`apply --dry-run`, 9,000 findings in one file", (*fix, many), (*fix, few))

    def _tenfold(self, work: str, large: Command, small: Command) -> Row:
        return _tenfold_row(work, *self._rounds(large, small))

    def _folder(self, name: str) -> Path:
        (self._scratch / name).mkdir(parents=True, exist_ok=True)
        return self._scratch / name


def _tenfold_row(work: str, whole: Runs, tenth: Runs) -> Row:
    return work, str(whole), f"A tenth: {tenth}", f"{times(whole.cpu, tenth.cpu)} the CPU"


def _sources(tree: Path) -> list[Path]:
    return [path for path in Common([str(tree)]).runner().paths if path.suffix.lower() in SUFFIXES]


ROWS: dict[str, Callable[[Benchmark], Iterator[Row]]] = {
    name: getattr(Benchmark, name)
    for name in ("check", "apply", "migrate", "jobs", "file", "growth", "growth_of_fixes")
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time portfix beside its peers.")
    parser.add_argument("tree", type=Path)
    parser.add_argument("--migrate", type=Path, metavar="FOLDER", help="to migrate and to copy (default: the tree)")
    parser.add_argument(
        "--file", type=Path, help="to edit, and to check alone (default: the GPU source of median size)"
    )
    parser.add_argument("--runs", type=int, default=7, help="the number of rounds")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    sources = _sources(options.tree) if options.tree.is_dir() else []
    if not sources:
        parser.error(f"{options.tree} is no folder with C++ files")
    print(f"{len(sources):,} C++ files, {sum(map(os.path.getsize, sources)) / 1e6:.1f} MB\n")
    print("| Work | portfix | Against | Result |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="portfix-benchmark-") as scratch:
        benchmark = Benchmark(options, Path(scratch))
        for name in options.only:
            for row in ROWS[name](benchmark):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
