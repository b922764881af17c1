"""`portfix build` and `portfix toolkit`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from portfix.cli import windows
from portfix.cli.console import CLEAN, FAILED, FOUND, note, print_errors
from portfix.cli.migrating import plan_migration, tree_of
from portfix.cli.options import Common, Names, load_registry, split
from portfix.report import building as report
from portfix.toolkit import compiler_faults
from portfix.toolkit.folder import Mode
from portfix.toolkit.recipe import Recipe
from portfix.workflows.building.command import toolkit_from
from portfix.workflows.building.examining import Examiner
from portfix.workflows.building.trees import Trees
from portfix.workflows.building.verdict import Builder


def build(
    command: Annotated[list[str], Argument(metavar="-- COMMAND [ARG...]", show_default=False)],
    fix: Annotated[
        bool, Option("--fix", help="Make the safe fixes and clang's, and build until none is left.")
    ] = False,
    tree: Annotated[
        str | None, Option(metavar="FOLDER", help="The top of the sources. [default: found from what is compiled]")
    ] = None,
) -> None:
    """Run any CUDA build so that it builds for AMD. Exits with 1 if it fails, or if what it built is wrong on AMD."""
    windows.refuse("portfix build")
    named = tree_of(Common([tree])) if tree else None
    registry, trees = load_registry(None), Trees(named)

    def examiner_for(gpus: list[str]) -> Examiner:
        return Examiner(registry, Common(arch=gpus).settings_finder(registry), trees, plan_migration)

    builder = Builder(command, examiner_for)
    verdict = builder.build_and_fix(_name_changed) if fix else builder.build()
    if verdict.built.interruption:
        sys.exit(128 + verdict.built.interruption)
    for line in (*report.lines(verdict), *compiler_faults.reminders()):
        note(line)
    print_errors(verdict.errors)
    if verdict.errors:
        sys.exit(FAILED)
    sys.exit(FOUND if verdict.built.status or verdict.is_wrong else CLEAN)


def _name_changed(written: set[Path]) -> None:
    if written:
        note(report.changed(written))


def toolkit(
    as_hip: Annotated[bool, Option("--as-hip", help="One that compiles as HIP, and not as CUDA.")] = False,
    extras: Annotated[Names, Option("--with", metavar="NAMES", help="Rare headers and names for it to serve.")] = None,
) -> None:
    """Print the folder of a toolkit that builds for AMD, and that build systems take for CUDA's."""
    windows.refuse("portfix toolkit")
    print(toolkit_from(None, Recipe(Mode.HIP if as_hip else Mode.CUDA, tuple(split(extras)))))
