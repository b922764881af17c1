"""`portfix apply`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from portfix.cli.checking import Format, write_findings
from portfix.cli.compiling import Compiling, Verify
from portfix.cli.console import finish, print_patch, say, warn_of_ignored
from portfix.cli.interactive import Reviewer
from portfix.cli.options import Common, DryRun, UnsafeFixes
from portfix.cli.scoping import Scoping
from portfix.core.errors import PortfixError
from portfix.core.source import Located
from portfix.engine.fixing import Fixed, Veto
from portfix.report import findings, verification
from portfix.report.findings import OutputFormat
from portfix.report.terminal import counted, shown_path
from portfix.workflows.verify.verifier import leave_changes_unverified
from portfix.workspace.writing import write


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
    veto = _reviewer(scoping) if interactive else None
    runner, build = scoping.runner(common, unsafe_fixes)
    if verify:
        result, outcomes = compiling.fix_without_breaking(common, runner, veto)
    else:
        result, outcomes = runner.fix(veto=veto), None
    errors = runner.errors + result.left.errors
    written: set[Path] = set()
    if dry_run:
        print_patch(result.changes, runner.workspace)
    else:
        written, failures = write(result.changes)
        errors += failures
        warn_of_ignored(written, result.changes)
    stream = sys.stderr if dry_run else sys.stdout
    left = runner.locate(result.left, result.changes, written)
    write_findings(left, output_format, stream, runner, errors)
    say(*scoping.notes(build), stream=stream if output_format.is_for_people else sys.stderr)
    if output_format.is_for_people:
        changed = set(result.changes.files) if dry_run else written
        if outcomes is not None:
            say(*verification.totals(outcomes), stream=stream)
        if changed or left or not errors:
            say(*_summary(result, changed, left, dry_run), stream=stream)
    is_unfinished = any((runner.is_failed_by(left), build and build.leaves_errors, leave_changes_unverified(outcomes)))
    finish(runner, errors, bool(result.changes.files) if dry_run else is_unfinished)


def _reviewer(scoping: Scoping) -> Veto:
    if scoping.from_log == "-":
        raise PortfixError("--interactive reads its answers from stdin, so the log has to be in a file")
    return Reviewer()


def _summary(result: Fixed, changed: set[Path], left: Sequence[Located], dry_run: bool) -> list[str]:
    helpers = sorted(changed.intersection(result.changes.helpers))
    unwritten = result.changes.files.keys() - changed
    count = sum(number for (path, _), number in result.fixed.items() if path not in unwritten)
    fixed = f"{counted(count, 'problem')} in {counted(len(changed) - len(helpers), 'file')}"
    did_fix, did_write = ("Would fix", "Would write") if dry_run else ("Fixed", "Wrote")
    head = f"{did_fix} {fixed}" if changed else "Nothing to fix"
    return [
        *(f"{did_write} the helper header {shown_path(path)}." for path in helpers),
        f"{head}; {len(left)} left." if left else f"{head}.",
        *findings.fix_hints(left),
    ]
