"""`portfix check` and `portfix apply`."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, NoReturn, TextIO

import typer

from portfix.cli.console import CLEAN, FAILED, FOUND, note, print_errors
from portfix.cli.options import Common, with_common_options
from portfix.disk.reading import repository_top
from portfix.disk.writing import write
from portfix.engine.fixing import Fixed
from portfix.errors import PortfixError
from portfix.patch.diff import unified_diff
from portfix.report import findings
from portfix.report.findings import Located, OutputFormat
from portfix.report.terminal import Painter, counted, printable, shown_path
from portfix.runner import Runner

Format = Annotated[OutputFormat, typer.Option(help="How findings are written.")]


@with_common_options
def check(
    common: Common,
    output_format: Format = OutputFormat.FULL,
    statistics: Annotated[bool, typer.Option("--statistics", help="Only count each rule's findings.")] = False,
) -> None:
    """Report what would fail, or be wrong, on AMD. Exits with 1 if there are findings."""
    runner = common.runner()
    checked = runner.check()
    items = runner.locate(checked)
    errors = runner.workspace.errors + checked.errors
    if statistics:
        sys.stdout.write(findings.statistics(items, output_format))
    else:
        sys.stdout.write(findings.render(items, output_format, Painter(sys.stdout)))
    if output_format is not OutputFormat.JSON and (items or not errors):
        print(f"Found {counted(len(items), 'problem')}." if items else "All checks passed!")
        _print_lines(findings.fix_hints(items), sys.stdout)
    _finish(runner, errors, bool(items))


@with_common_options
def apply(
    common: Common,
    dry_run: Annotated[bool, typer.Option("--dry-run", "--diff", help="Write nothing; print a patch.")] = False,
    unsafe_fixes: Annotated[
        bool | None, typer.Option(help="Also make the fixes that rest on a guess.", show_default=False)
    ] = None,
    output_format: Format = OutputFormat.FULL,
) -> None:
    """Make the safe fixes, and list what is left. Exits with 1 if something is left, or if the patch is not empty."""
    runner = common.runner(unsafe_fixes)
    result = runner.fix()
    errors = runner.workspace.errors + result.left.errors
    written: set[Path] = set()
    if dry_run:
        _print_patch(runner, result)
    else:
        written, failures = write(result.changes)
        errors += failures
    stream = sys.stderr if dry_run else sys.stdout
    left = runner.locate(result.left, result.changes, written)
    stream.write(findings.render(left, output_format, Painter(stream)))
    if output_format is not OutputFormat.JSON:
        changed = set(result.changes.files) if dry_run else written
        _print_lines(_summary(result, changed, left, dry_run) if changed or left or not errors else (), stream)
    _finish(runner, errors, bool(result.changes.files if dry_run else left))


def _print_patch(runner: Runner, result: Fixed) -> None:
    """Like `git diff`, it names files from the top of the repository, which is how `git apply` reads them."""
    paths, here = list(result.changes.files), Path.cwd()
    base = repository_top(here) or here
    if not all(path.is_relative_to(base) for path in paths):
        base = Path(os.path.commonpath([*(runner.workspace.root(path) for path in paths), *paths]))
    sys.stdout.buffer.write(unified_diff(result.changes, base))
    sys.stdout.buffer.flush()
    if not all(path.is_relative_to(here) for path in paths):
        note(f"The patch changes files outside the current folder: apply it in {base}.")


def _summary(result: Fixed, changed: set[Path], left: Sequence[Located], dry_run: bool) -> list[str]:
    helpers = sorted(changed.intersection(result.changes.helpers))
    count = sum(number for (path, _), number in result.fixed.items() if path in changed)
    fixed = f"{counted(count, 'problem')} in {counted(len(changed) - len(helpers), 'file')}"
    head = f"{'Would fix' if dry_run else 'Fixed'} {fixed}" if changed else "Nothing to fix"
    return [
        *(f"{'Would write' if dry_run else 'Wrote'} the helper header {shown_path(path)}." for path in helpers),
        f"{head}; {len(left)} left." if left else f"{head}.",
        *findings.fix_hints(left),
    ]


def _print_lines(lines: Iterable[str], stream: TextIO) -> None:
    for line in lines:
        print(printable(line), file=stream)


def _finish(runner: Runner, errors: Sequence[PortfixError], found: bool) -> NoReturn:
    sys.stdout.flush()
    print_errors(errors)
    if not runner.workspace.paths and not errors:
        note("warning: no C, C++, CUDA, HIP, Python or build files were found")
    raise typer.Exit(FAILED if errors else FOUND if found else CLEAN)
