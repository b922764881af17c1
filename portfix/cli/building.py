"""`portfix build` and `portfix toolkit`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from portfix.cli.console import CLEAN, FAILED, FOUND, note, print_errors
from portfix.cli.migrating import plan_migration, toolkit_serving, tree_of
from portfix.cli.options import Common, Names, split
from portfix.core.errors import PortfixError
from portfix.engine.changes import ChangeSet
from portfix.platforms.target import Target, parse_architecture
from portfix.report import building as report
from portfix.toolkit import compiler_faults
from portfix.toolkit.folder import Mode
from portfix.toolkit.hooks import Installed
from portfix.toolkit.recipe import Recipe
from portfix.toolkit.scripts import DRIVER
from portfix.workflows import building, hints
from portfix.workflows.migrate.plan import Choices, Migration
from portfix.workflows.runner import Runner
from portfix.workflows.verify.causes import Causes
from portfix.workspace.writing import write

_MOST_BUILDS = 20


def build(
    command: Annotated[list[str], Argument(metavar="-- COMMAND [ARG...]", show_default=False)],
    fix: Annotated[
        bool, Option("--fix", help="Make the safe fixes and clang's, and build until none is left.")
    ] = False,
    tree: Annotated[str, Option(metavar="FOLDER", help="The top of the sources.")] = ".",
) -> None:
    """Run any CUDA build so that it builds for AMD. Exits with 1 if it fails, or if a source is still wrong on AMD."""
    top, own_toolkit = _top_and_toolkit(tree_of(Common([tree])))
    choices = _choices(top)
    for _ in range(_MOST_BUILDS):
        runner = Common([str(top)]).runner()
        planned = plan_migration(runner, top, choices)
        written = _written(planned.fixed.changes) if fix else set()
        built = building.build(command, building.toolkit_from(own_toolkit, planned.recipe))
        if not (fix and _follow_hints(built.hints, top)):
            break
    if _has_one_wave_size(built.gpus) and _is_unfinished(planned, written, runner):
        # What is left may hold only for GPUs that nothing was built for.
        runner = Common([str(top)], arch=built.gpus).runner()
        planned, written = plan_migration(runner, top, choices), set()
    left = runner.locate(planned.fixed.left, planned.fixed.changes, written)
    causes = building.causes_of(built.failures, Causes(left, runner.registry)) if built.status else []
    pending = planned if planned.fixed.changes.files and not written else None
    wrong = building.wrong_results(left, runner.registry)
    for line in (*report.lines(built.status, causes, pending, left, wrong), *compiler_faults.reminders()):
        note(line)
    _finish(runner.errors + planned.fixed.left.errors, bool(built.status or pending or wrong))


def _finish(errors: list[PortfixError], has_found_something: bool) -> None:
    print_errors(errors)
    if errors:
        sys.exit(FAILED)
    sys.exit(FOUND if has_found_something else CLEAN)


def _choices(top: Path) -> Choices:
    if toolkit_serving(top):
        return Choices(adds_builds=False)
    return Choices(Mode.CUDA, is_external=True, adds_builds=False)


def _has_one_wave_size(gpus: list[str]) -> bool:
    try:
        return len(Target(architectures=frozenset(map(parse_architecture, gpus))).wave_sizes) == 1
    except PortfixError:  # A generic target, such as gfx9-generic.
        return False


def _is_unfinished(planned: Migration, written: set[Path], runner: Runner) -> bool:
    if planned.fixed.changes.files and not written:
        return True
    left = runner.locate(planned.fixed.left, planned.fixed.changes, written)
    return bool(building.wrong_results(left, runner.registry))


def _top_and_toolkit(place: Path) -> tuple[Path, Path | None]:
    compat = toolkit_serving(place)
    if compat is None:
        return place, None
    if isinstance(compat, Installed):
        return compat.top, None
    if not (compat.folder / DRIVER).is_dir():
        raise PortfixError("it has no stand-in for nvcc; run `portfix migrate` first", compat.folder)
    return compat.folder.parent, compat.folder


def _follow_hints(found: set[hints.Hint], top: Path) -> bool:
    """Whether clang's hints have changed a file."""
    current = Common([str(top)]).runner().workspace
    return bool(_written(hints.hinted_changes(found, current, current.paths)))


def _written(changes: ChangeSet) -> set[Path]:
    written, errors = write(changes)
    if errors:
        print_errors(errors)
        sys.exit(FAILED)
    if written:
        note(report.changed(written))
    return written


def toolkit(
    as_hip: Annotated[bool, Option("--as-hip", help="One that compiles as HIP, and not as CUDA.")] = False,
    extras: Annotated[Names, Option("--with", metavar="NAMES", help="Rare headers and names for it to serve.")] = None,
) -> None:
    """Print the folder of a toolkit that builds for AMD, and that build systems take for CUDA's."""
    print(building.toolkit_from(None, Recipe(Mode.HIP if as_hip else Mode.CUDA, tuple(split(extras)))))
