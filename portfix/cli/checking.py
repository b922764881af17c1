"""`portfix check`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, TextIO

from typer import Option

from portfix.cli.console import finish, say
from portfix.cli.options import Common
from portfix.cli.scoping import Scoping
from portfix.core.errors import PortfixError
from portfix.core.source import Located
from portfix.engine.changes import ChangeSet
from portfix.report import findings, github, sarif
from portfix.report.findings import OutputFormat
from portfix.report.terminal import Painter, counted
from portfix.workflows.runner import Runner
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
) -> None:
    """Report what would fail, or be wrong, on AMD. Exits with 1 if there are findings."""
    if statistics and output_format in (OutputFormat.SARIF, OutputFormat.GITHUB):
        raise PortfixError(f"--statistics cannot be written as {output_format}")
    runner, build = scoping.runner(common, unsafe_fixes)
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
    if output_format.is_for_people:
        has_options = bool(scoping.described() or common.plugin)
        say(*_summary(items, has_options, has_errors=bool(errors) or leaves_errors), *scoping.notes(build))
    else:
        say(*scoping.notes(build), stream=sys.stderr)
    finish(runner, errors, (bool(items) or leaves_errors) and not exit_zero)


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
