"""`portfix check`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn, TextIO

from typer import Option

from portfix.cli.console import finish, say
from portfix.cli.options import Common
from portfix.cli.scoping import Scoping
from portfix.core.errors import PortfixError
from portfix.core.source import Located
from portfix.engine.changes import ChangeSet
from portfix.report import findings, github, sarif
from portfix.report.findings import OutputFormat
from portfix.report.terminal import Painter, counted, shown_path
from portfix.workflows.runner import Runner
from portfix.workflows.scope.baseline import Baseline
from portfix.workspace.reading import repository_top

Format = Annotated[OutputFormat, Option(help="How findings are written.")]


def check(
    common: Common,
    scoping: Scoping,
    output_format: Format = OutputFormat.FULL,
    statistics: Annotated[bool, Option("--statistics", help="Only count each rule's findings.")] = False,
    unsafe_fixes: Annotated[
        bool | None, Option(help="Put the unsafe fixes into SARIF too.", show_default=False)
    ] = None,
    exit_zero: Annotated[bool, Option("--exit-zero", help="Exit with 0 even if there are findings.")] = False,
    fail_on: Annotated[
        str | None,
        Option(metavar="warning|error", help="With `error`, warnings do not fail the run.", show_default=False),
    ] = None,
    baseline: Annotated[str | None, Option(metavar="FILE", help="Leave out the findings that this lists.")] = None,
    write_baseline: Annotated[str | None, Option(metavar="FILE", help="List the findings here, as known.")] = None,
) -> None:
    """Report what would fail, or be wrong, on AMD. Exits with 1 if there are findings."""
    if statistics and output_format in (OutputFormat.SARIF, OutputFormat.GITHUB):
        raise PortfixError(f"--statistics cannot be written as {output_format}")
    if write_baseline is not None:
        _write_baseline(Path(write_baseline), common, scoping)
    runner, build = scoping.runner(_failing_on(fail_on, common), unsafe_fixes)
    known = None if baseline is None else _leave_out_known(Path(baseline), runner, scoping)
    if output_format is OutputFormat.SARIF:  # It carries the fixes.
        fixed = runner.fix()
        checked, errors, pending = fixed.found, runner.errors + fixed.left.errors, fixed.changes
    else:
        checked = runner.check()
        errors, pending = runner.errors + checked.errors, None
    items = runner.locate(checked)
    if statistics:
        sys.stdout.write(findings.statistics(items, output_format))
    else:
        write_findings(items, output_format, sys.stdout, runner, errors, pending)
    leaves_errors = bool(build and build.leaves_errors)
    notes = [*scoping.notes(build), *_baseline_notes(known)]
    if output_format.is_for_people:
        has_options = bool(scoping.described() or common.plugin)
        say(*_summary(items, has_options, has_errors=bool(errors) or leaves_errors), *notes)
    else:
        say(*notes, stream=sys.stderr)
    finish(runner, errors, (runner.is_failed_by(items) or leaves_errors) and not exit_zero)


def _failing_on(severity: str | None, common: Common) -> Common:
    return replace(common, config=[*(common.config or ()), f"fail-on={severity}"]) if severity else common


def _write_baseline(file: Path, common: Common, scoping: Scoping) -> NoReturn:
    if scoping.from_log is not None or scoping.diff_base is not None:
        raise PortfixError("a baseline lists whole files, so it cannot be written with --from-log or --diff-base")
    runner, _ = scoping.runner(common, None)
    checked, baseline = runner.check(), Baseline(file, runner.workspace)
    items, errors = runner.locate(checked), runner.errors + checked.errors
    baseline.write(items, set(runner.paths).difference(error.path for error in errors))
    say(f"Wrote {counted(len(items), 'finding')} to {shown_path(baseline.file)}.")
    finish(runner, errors, False)


def _leave_out_known(file: Path, runner: Runner, scoping: Scoping) -> Baseline:
    """Before any other narrowing, so that each entry goes to the finding that it was written for."""
    if scoping.from_log is not None:
        raise PortfixError("--baseline and --from-log cannot be used together")
    baseline, narrow = Baseline(file, runner.workspace), runner.narrow
    baseline.read()
    runner.narrow = (lambda checked: narrow(baseline.narrow(checked))) if narrow else baseline.narrow
    return baseline


def _baseline_notes(baseline: Baseline | None) -> list[str]:
    if baseline is None or not baseline.left_out:
        return []
    return [f"Left out {counted(baseline.left_out, 'finding')} that {shown_path(baseline.file)} lists."]


def _summary(items: Sequence[Located], has_options: bool, has_errors: bool) -> list[str]:
    if items:
        return [f"Found {counted(len(items), 'problem')}.", *findings.fix_hints(items, has_options)]
    return [] if has_errors else ["All checks passed!"]


def write_findings(
    items: Sequence[Located],
    output_format: OutputFormat,
    stream: TextIO,
    runner: Runner,
    errors: Sequence[PortfixError],
    pending: ChangeSet | None = None,
) -> None:
    top = repository_top(Path.cwd()) or Path.cwd()  # That is where a code host looks for the files.
    if output_format is OutputFormat.SARIF:
        stream.write(sarif.document(items, runner.registry.rules, pending or ChangeSet(), errors, top))
    elif output_format is OutputFormat.GITHUB:
        stream.writelines(f"{line}\n" for line in github.annotations(items, top))
    else:
        stream.write(findings.render(items, output_format, Painter(stream)))
