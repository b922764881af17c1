"""Runs a user's build with the toolkit as its CUDA, and reads what the compiler said of the files that failed."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from portfix.core.language import Language
from portfix.core.model import Severity
from portfix.core.processes import run_attached
from portfix.core.source import Located
from portfix.engine.registry import Registry
from portfix.toolkit import scripts
from portfix.toolkit.nvcc import cmake_folders, setup
from portfix.toolkit.nvcc.processes import GPU_SUFFIX, LOGS_VARIABLE
from portfix.toolkit.recipe import Recipe
from portfix.workflows.hints import Hint, hints_in
from portfix.workflows.verify.causes import Cause, Causes


class Failure(NamedTuple):
    directory: Path
    log: str


class Built(NamedTuple):
    status: int
    failures: list[Failure]
    """Each of the toolkit's commands that failed."""
    gpus: list[str]
    """Those that something was compiled for."""
    hints: set[Hint]


def toolkit_from(source: Path | None, recipe: Recipe | None = None) -> Path:
    """Lays out a tree's own toolkit, or else portfix's, for this machine."""
    return setup.set_up(source or scripts.installed(recipe), os.environ)


def build(command: Sequence[str], toolkit: Path) -> Built:
    cmake_folders.prepare(command, toolkit, os.environ)
    with tempfile.TemporaryDirectory(prefix="portfix-build-") as logs:
        variables = setup.environment_for(toolkit, os.environ)
        status = run_attached(command, {**os.environ, **variables, LOGS_VARIABLE: logs})
        notes = sorted(Path(logs).glob(f"*{GPU_SUFFIX}"))
        failures = sorted(_failure_in(path) for path in Path(logs).iterdir() if not path.suffix)
        return Built(status, failures, [path.stem for path in notes], hints_in(Path(logs)))


def _failure_in(path: Path) -> Failure:
    directory, _, log = os.fsdecode(path.read_bytes()).partition("\n")
    return Failure(Path(directory), log)


def wrong_results(left: Iterable[Located], registry: Registry) -> list[Located]:
    """The errors in C++ that no compiler reports, so that a build which passes says nothing about them."""
    unseen = {rule.name for rule in registry.rules if Language.CPP in rule.languages and not rule.diagnostics}
    return [item for item in left if item.finding.severity is Severity.ERROR and item.finding.rule in unseen]


def causes_of(failures: Iterable[Failure], known: Causes) -> list[Cause]:
    return [cause for directory, log in failures for cause in known.in_log(log, directory, is_amd=True)]
