"""`portfix build` and `portfix toolkit`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from portfix.cli.console import CLEAN, FAILED, FOUND, note, print_errors
from portfix.cli.migrating import plan_migration, tree_of
from portfix.cli.options import Common, load_registry
from portfix.core.errors import PortfixError
from portfix.engine.changes import ChangeSet
from portfix.report import building as report
from portfix.toolkit.folder import Compat
from portfix.toolkit.scripts import DRIVER
from portfix.workflows import building
from portfix.workflows.migrate.plan import installed_toolkit
from portfix.workflows.verify.causes import Causes
from portfix.workspace.workspace import Disk
from portfix.workspace.writing import write

_MOST_BUILDS = 20


def build(
    command: Annotated[list[str], Argument(metavar="-- COMMAND [ARG...]", show_default=False)],
    fix: Annotated[
        bool, Option("--fix", help="Make the safe fixes and clang's, and build until none is left.")
    ] = False,
    tree: Annotated[str, Option(metavar="FOLDER", help="The top of the sources.")] = ".",
) -> None:
    """Run any CUDA build so that it builds for AMD. Exits with 1 if it fails, or if a source still needs a fix."""
    top = tree_of(Common([tree]))
    compat = Compat.above(Disk(), top)
    if compat and not (compat.folder / DRIVER).is_dir():
        raise PortfixError("it has no stand-in for nvcc; run `portfix migrate` first", compat.folder)
    top = compat.folder.parent if compat else top
    for _ in range(_MOST_BUILDS):
        runner = Common([str(top)]).runner()
        planned = plan_migration(runner, top, is_external=not compat, adds_builds=False)
        pending = planned.fixed.changes
        written = _written(pending) if fix else set()
        source = (
            compat.folder if compat else installed_toolkit(runner.registry.stand_ins()[0], not planned.without_dialect)
        )
        status, failures = building.build(command, building.toolkit_from(source))
        if not (fix and status):
            break
        current = Common([str(top)]).runner().workspace
        if not _written(building.hinted_changes(failures, current, current.paths)):
            break
    left = runner.locate(planned.fixed.left, pending, written)
    known = Causes(left, runner.registry)
    causes = [cause for directory, log in failures if status for cause in known.in_log(log, directory, is_amd=True)]
    is_pending = bool(pending.files) and not fix
    for line in report.lines(status, causes, planned if is_pending else None, left):
        note(line)
    print_errors(errors := runner.errors + planned.fixed.left.errors)
    sys.exit(FAILED if errors else FOUND if status or is_pending else CLEAN)


def _written(changes: ChangeSet) -> set[Path]:
    written, errors = write(changes)
    if errors:
        print_errors(errors)
        sys.exit(FAILED)
    if written:
        note(report.changed(written))
    return written


def toolkit() -> None:
    """Print the folder of a toolkit that builds for AMD, and that build systems take for CUDA's."""
    print(building.toolkit_from(installed_toolkit(load_registry(None).stand_ins()[0])))
