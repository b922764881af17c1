"""`portfix check` and `portfix apply`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, TextIO

from typer import Option

from portfix.cli.console import finish, print_patch, say
from portfix.cli.options import Common, DryRun, UnsafeFixes, with_option_groups
from portfix.cli.scoping import Scoping
from portfix.cli.verifying import Compiling, Verify
from portfix.disk.reading import repository_top
from portfix.engine.changes import ChangeSet
from portfix.engine.fixing import Fixed, Veto
from portfix.errors import PortfixError
from portfix.report import findings
from portfix.report.findings import OutputFormat
from portfix.report.terminal import Painter, counted, shown_path
from portfix.runner import Runner
from portfix.source import Located

Format = Annotated[OutputFormat, Option(help="How findings are written.")]


@with_option_groups
def check(
    common: Common,
    scoping: Scoping,
    output_format: Format = OutputFormat.FULL,
    statistics: Annotated[bool, Option("--statistics", help="Only count each rule's findings.")] = False,
    unsafe_fixes: Annotated[
        bool | None, Option(help="Put the unsafe fixes into SARIF too.", show_default=False)
    ] = None,
    exit_zero: Annotated[bool, Option("--exit-zero", help="Exit with 0 even if there are findings.")] = False,
) -> None:
    """Report what would fail, or be wrong, on AMD. Exits with 1 if there are findings."""
    if statistics and output_format in (OutputFormat.SARIF, OutputFormat.GITHUB):
        raise PortfixError(f"--statistics cannot be written as {output_format}")
    runner, build = scoping.runner(common, unsafe_fixes)
    fixed = runner.fix() if output_format is OutputFormat.SARIF else None
    checked = fixed.found if fixed else runner.check()
    items, errors = runner.locate(checked), runner.errors + (fixed.left if fixed else checked).errors
    if statistics:
        sys.stdout.write(findings.statistics(items, output_format))
    else:
        _write(items, output_format, sys.stdout, runner, errors, fixed.changes if fixed else None)
    is_unexplained = bool(build and build.unexplained)
    if output_format.is_for_people and items:
        say(f"Found {counted(len(items), 'problem')}.", *findings.fix_hints(items))
    elif output_format.is_for_people and not (errors or is_unexplained):
        say("All checks passed!")
    say(*scoping.notes(build), stream=sys.stdout if output_format.is_for_people else sys.stderr)
    finish(runner, errors, (bool(items) or is_unexplained) and not exit_zero)


@with_option_groups
def apply(
    common: Common,
    compiling: Compiling,
    scoping: Scoping,
    dry_run: DryRun = False,
    unsafe_fixes: UnsafeFixes = None,
    interactive: Annotated[bool, Option("--interactive", "-i", help="Show each fix, and ask.")] = False,
    verify: Verify = False,
    output_format: Format = OutputFormat.FULL,
) -> None:
    """Make the safe fixes, and list what is left. Exits with 1 if something is left, or if the patch is not empty."""
    from portfix.disk.writing import write

    veto = _reviewer(scoping) if interactive else None
    runner, build = scoping.runner(common, unsafe_fixes)
    result, outcomes = (
        compiling.fix_without_breaking(common, runner, veto) if verify else (runner.fix(None, veto), None)
    )
    errors = runner.errors + result.left.errors
    written: set[Path] = set()
    if dry_run:
        print_patch(result.changes, runner.workspace)
    else:
        written, failures = write(result.changes)
        errors += failures
    stream = sys.stderr if dry_run else sys.stdout
    left = runner.locate(result.left, result.changes, written)
    _write(left, output_format, stream, runner, errors)
    say(*scoping.notes(build), stream=stream if output_format.is_for_people else sys.stderr)
    if output_format.is_for_people:
        changed = set(result.changes.files) if dry_run else written
        if outcomes is not None:
            from portfix.report import verification

            say(*verification.totals(outcomes), stream=stream)
        say(*(_summary(result, changed, left, dry_run) if changed or left or not errors else ()), stream=stream)
    finish(runner, errors, bool(result.changes.files if dry_run else left or (build and build.unexplained)))


def _reviewer(scoping: Scoping) -> Veto:
    from portfix.cli.interactive import Reviewer

    if scoping.from_log == "-":
        raise PortfixError("--interactive reads its answers from stdin, so the log has to be in a file")
    return Reviewer()


def _write(
    items: Sequence[Located],
    output_format: OutputFormat,
    stream: TextIO,
    runner: Runner,
    errors: Sequence[PortfixError],
    pending: ChangeSet | None = None,
) -> None:
    top = repository_top(Path.cwd()) or Path.cwd()  # That is where a code host looks for the files.
    if output_format is OutputFormat.SARIF:
        from portfix.report import sarif

        stream.write(sarif.document(items, runner.registry.rules, pending or ChangeSet(), errors, top))
    elif output_format is OutputFormat.GITHUB:
        from portfix.report import github

        stream.writelines(f"{line}\n" for line in github.annotations(items, top))
    else:
        stream.write(findings.render(items, output_format, Painter(stream)))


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
