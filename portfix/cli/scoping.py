"""The options that narrow a run to some of its findings."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from portfix.cli.options import Common
from portfix.core.decoding import decode_loosely
from portfix.core.errors import PortfixError
from portfix.report import failed_build
from portfix.workflows import logs
from portfix.workflows.runner import Runner
from portfix.workflows.scope import amd_build
from portfix.workflows.scope.changed_lines import ChangedLines
from portfix.workflows.scope.failed_build import FailedBuild


@dataclass(frozen=True)
class Scoping:
    from_log: Annotated[
        str | None, Option(metavar="FILE", help="Only what a failed build's log complains of; - is stdin.")
    ] = None
    diff_base: Annotated[str | None, Option(metavar="REV", help="Only the lines changed since this revision.")] = None

    def runner(self, common: Common, unsafe_fixes: bool | None) -> tuple[Runner, FailedBuild | None]:
        if self.from_log is not None and self.diff_base is not None:
            raise PortfixError("--from-log and --diff-base cannot be used together")
        runner = common.runner(unsafe_fixes)
        if self.diff_base is not None:
            changed = ChangedLines(runner.workspace, self.diff_base)
            runner.paths, runner.narrow = changed.paths, changed.narrow
        if self.from_log is None:
            runner.workspace.scope = amd_build.follow(runner.workspace)
            runner.workspace.scope.trusts_build = self.diff_base is None
            runner.paths = [path for path in runner.paths if runner.workspace.scope.state(path).possible]
            return runner, None
        log = logs.read(_text_of(self.from_log))
        # A rule that is off by default for fear of false alarms has its proof here.
        messages = {error.message for error in log.errors}
        proven = frozenset(rule.name for message in messages for rule in runner.registry.knowing(message))
        runner.registry = replace(runner.registry, promoted=proven)
        build = FailedBuild(log, runner.workspace, runner.paths, runner.registry)
        runner.narrow = build.narrow
        return runner, build

    def described(self) -> str:
        if self.from_log is not None:
            return "the places that the log of a failed build names"
        return "" if self.diff_base is None else f"the lines changed since {self.diff_base}"

    @staticmethod
    def notes(build: FailedBuild | None) -> list[str]:
        return list(failed_build.lines(build)) if build else []


def _text_of(name: str) -> str:
    try:
        return decode_loosely(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as error:
        raise PortfixError.from_os("read", error, Path(name).absolute()) from None
