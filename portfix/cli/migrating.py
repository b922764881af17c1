"""`portfix migrate` and `portfix flags`."""

import os
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from portfix.cli import windows
from portfix.cli.console import finish, note, print_patch, warn_of_ignored
from portfix.cli.options import Common, DryRun, UnsafeFixes
from portfix.core.errors import PortfixError
from portfix.languages.file_tree import Overlay
from portfix.languages.migrations import Migrations
from portfix.report import html, migration
from portfix.report.progress import progress
from portfix.report.terminal import Painter
from portfix.toolkit.folder import Compat, Mode
from portfix.toolkit.nvcc import command_line
from portfix.toolkit.nvcc.cache import cached
from portfix.toolkit.nvcc.clang import cuda_options
from portfix.workflows.migrate.plan import Choices, Migration, Planner
from portfix.workflows.migrate.summary import summarize
from portfix.workflows.runner import Runner
from portfix.workspace.reading import read_source
from portfix.workspace.writing import write, write_whole

AsHip = Annotated[
    bool | None,
    Option("--as-hip/--as-cuda", help="How to compile for AMD. [default: as stored, or as CUDA]", show_default=False),
]
External = Annotated[
    bool | None,
    Option(
        "--external/--vendor",
        help="Have the build ask portfix for the toolkit, or copy that into the tree. [default: as it is, or external]",
        show_default=False,
    ),
]


def migrate(
    common: Common,
    dry_run: DryRun = False,
    unsafe_fixes: UnsafeFixes = None,
    external: External = None,
    all_names: Annotated[bool, Option("--all-names", help="Copy the whole toolkit, used or not.")] = False,
    as_hip: AsHip = None,
    report: Annotated[str | None, Option(metavar="FILE.html", help="Also write the summary as a page.")] = None,
) -> None:
    """Make a CUDA-only tree build for both vendors. Exits as `apply` does."""
    top = tree_of(common)
    if report and os.path.isfile(report) and not html.is_replaceable(read_source(Path(report).absolute())):
        raise PortfixError("it exists, and is no report of portfix's; choose another name", Path(report).absolute())
    runner = replace(common, paths=[str(top)]).runner(unsafe_fixes)
    mode = {True: Mode.HIP, False: Mode.CUDA, None: None}[as_hip]
    planned = plan_migration(runner, top, Choices(mode, all_names, external))
    changes = planned.fixed.changes
    errors = runner.errors + planned.fixed.left.errors
    written: set[Path] = set()
    if dry_run:
        print_patch(changes, runner.workspace)
    else:
        written, failures = write(changes)
        errors += failures
        warn_of_ignored(written, changes)
        planned.unwritten = len(changes.files) - len(written)
    left = runner.locate(planned.fixed.left, changes, written)
    summary = summarize(Overlay(runner.workspace, changes.sources), runner.workspace.paths, left, planned.is_external)
    stream = sys.stderr if dry_run else sys.stdout
    print(*migration.lines(planned, summary, dry_run, Painter(stream)), sep="\n", file=stream)
    if report:
        try:
            write_whole(Path(report), html.page(planned, summary, dry_run).encode(errors="replace"))
        except PortfixError as error:
            errors.append(error)
    is_unfinished = (changes.files or changes.removed) if dry_run else left
    finish(runner, errors, bool(is_unfinished))


def tree_of(common: Common) -> Path:
    first, *others = common.paths or ["."]
    top = Path(os.path.realpath(first))
    if others:
        raise PortfixError("give one folder, the top of the tree")
    if not top.is_dir():
        raise PortfixError("it is no folder" if top.exists() else "cannot read: no such file or directory", top)
    return top


def plan_migration(runner: Runner, top: Path, choices: Choices) -> Migration:
    with progress("Migrating") as runner.on_progress:
        return Planner(runner.workspace, top, choices).plan(runner.fix)


def toolkit_serving(folder: Path) -> Compat | None:
    return Migrations(Common([str(folder)]).runner().workspace).serving(folder)


def flags(tree: Annotated[str, Argument(help="A migrated tree, or a folder in it.")] = ".") -> None:
    """Print the options that a HIP compiler needs for a migrated tree."""
    windows.refuse("portfix flags")
    top = tree_of(Common([tree]))
    compat = toolkit_serving(top)
    if compat is None:
        raise PortfixError("it has not been migrated; run `portfix migrate` first", top)
    request = command_line.read(["--extended-lambda", "--expt-relaxed-constexpr"], {})
    print(_for_a_shell(cuda_options(request, compat.on_disk())))
    note(
        "With these options alone, a shift by the width, a division by zero and a float that does not fit its integer "
        "may give other results than on NVIDIA. For NVIDIA's, compile with `portfix build -- nvcc`."
    )


def _for_a_shell(options: list[str]) -> str:
    """`$(...)` splits at spaces and keeps quotes, so options that have either go into a file."""
    text = shlex.join(options)
    if text.split() == options:
        return text
    folder = cached("options", text, lambda draft, _: (draft / "options").write_bytes(os.fsencode(text)))
    return shlex.quote(f"@{folder}/options")
