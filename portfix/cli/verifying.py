"""`portfix verify`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from portfix.cli import windows
from portfix.cli.catalogue import ListFormat
from portfix.cli.compiling import Compiling
from portfix.cli.console import finish
from portfix.cli.migrating import plan_migration, tree_of
from portfix.cli.options import Common, UnsafeFixes
from portfix.cli.scoping import Scoping
from portfix.core.errors import PortfixError
from portfix.report import verification
from portfix.report.progress import progress
from portfix.report.terminal import Painter
from portfix.workflows.migrate.plan import Choices
from portfix.workflows.runner import Runner
from portfix.workflows.verify.causes import Causes
from portfix.workspace.reading import repository_top


def verify(
    common: Common,
    compiling: Compiling,
    unsafe_fixes: UnsafeFixes = None,
    migrate: Annotated[
        bool, Option("--migrate", help="Try what `migrate` would change, and not just `apply`.")
    ] = False,
    output_format: Annotated[ListFormat, Option(help="How the results are written.")] = ListFormat.TEXT,
) -> None:
    """Compile each file before and after the pending fixes, in a scratch copy. Exits with 1 if one then fails."""
    windows.refuse("portfix verify")
    runner = asked = common.runner(unsafe_fixes) if migrate else Scoping().runner(common, unsafe_fixes)[0]
    verifier = compiling.verifier(common, asked)
    if migrate and asked.paths:
        # For some files of a tree, it is still the whole tree that would be migrated.
        is_whole = len(common.paths or ["."]) == 1 and os.path.isdir((common.paths or ["."])[0])
        top = tree_of(common) if is_whole else _tree_round(asked)
        runner = asked if is_whole else replace(common, paths=[str(top)]).runner(unsafe_fixes)
        fixed = plan_migration(runner, top, Choices()).fixed
    else:
        fixed = runner.fix()
    errors = asked.errors + fixed.left.errors
    with progress("Compiling") as verifier.on_progress:
        outcomes = verifier.run(fixed.changes)
    causes = Causes(runner.locate(fixed.left, fixed.changes, set(fixed.changes.files)), runner.registry)
    if output_format is ListFormat.JSON:
        sys.stdout.write(verification.as_json(outcomes, causes))
    elif outcomes:
        print(*verification.lines(outcomes, causes, Painter(sys.stdout)), sep="\n")
    if not outcomes and not errors:
        errors.append(PortfixError("nothing was verified: no translation unit with GPU code was found"))
    finish(runner, errors, not all(item.after.ok for item in outcomes))


def _tree_round(runner: Runner) -> Path:
    """The project; outside a repository, the current folder if it holds the files."""
    roots = [runner.workspace.root(path) for path in runner.paths]
    is_here = all(root.is_relative_to(Path.cwd()) and not repository_top(root) for root in roots)
    return Path.cwd() if is_here else Path(os.path.commonpath(roots))
