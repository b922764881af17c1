"""`portfix check` and `portfix apply`."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, TextIO

import typer

from portfix.cli.console import finish, print_patch
from portfix.cli.options import Common, DryRun, UnsafeFixes, with_option_groups
from portfix.cli.verifying import Compiling
from portfix.disk.writing import write
from portfix.engine.fixing import Fixed
from portfix.report import findings
from portfix.report.findings import OutputFormat
from portfix.report.terminal import Painter, counted, printable, shown_path
from portfix.source import Located

Format = Annotated[OutputFormat, typer.Option(help="How findings are written.")]


@with_option_groups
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
    finish(runner, errors, bool(items))


@with_option_groups
def apply(
    common: Common,
    compiling: Compiling,
    dry_run: DryRun = False,
    unsafe_fixes: UnsafeFixes = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Compile, and keep only the fixes that break nothing.")
    ] = False,
    output_format: Format = OutputFormat.FULL,
) -> None:
    """Make the safe fixes, and list what is left. Exits with 1 if something is left, or if the patch is not empty."""
    runner = common.runner(unsafe_fixes)
    result, outcomes = compiling.fix_without_breaking(common, runner) if verify else (runner.fix(), None)
    errors = runner.workspace.errors + result.left.errors
    written: set[Path] = set()
    if dry_run:
        print_patch(result.changes, runner.workspace)
    else:
        written, failures = write(result.changes)
        errors += failures
    stream = sys.stderr if dry_run else sys.stdout
    left = runner.locate(result.left, result.changes, written)
    stream.write(findings.render(left, output_format, Painter(stream)))
    if output_format is not OutputFormat.JSON:
        changed = set(result.changes.files) if dry_run else written
        if outcomes is not None:
            from portfix.report import verification

            _print_lines(verification.totals(outcomes), stream)
        _print_lines(_summary(result, changed, left, dry_run) if changed or left or not errors else (), stream)
    finish(runner, errors, bool(result.changes.files if dry_run else left))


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
