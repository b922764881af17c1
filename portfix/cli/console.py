"""Exit statuses, and how errors and patches are shown."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NoReturn, TextIO

from portfix.core.errors import PortfixError
from portfix.core.paths import common_folder, name_below
from portfix.engine.changes import ChangeSet
from portfix.languages.file_tree import Tree
from portfix.patch.diff import unified_diff
from portfix.report.diff import coloured_diff
from portfix.report.findings import place
from portfix.report.left_out import left_out_lines
from portfix.report.terminal import Painter, printable, shown_path
from portfix.workflows.runner import Runner
from portfix.workspace.listings import Listings
from portfix.workspace.reading import repository_top

CLEAN, FOUND, FAILED = 0, 1, 2


def print_errors(errors: Iterable[PortfixError]) -> None:
    label = Painter(sys.stderr)("error", "red")
    lines = (f"{shown_path(error.path)}: {error.cause}" if error.path else error.cause for error in errors)
    for line in sorted(set(lines)):
        print(f"{label}: {printable(line)}", file=sys.stderr)


def say(*lines: str, stream: TextIO | None = None) -> None:
    for line in lines:
        print(printable(line), file=stream)


def note(text: str) -> None:
    say(text, stream=sys.stderr)


def print_patch(changes: ChangeSet, tree: Tree) -> None:
    """Like `git diff`, it names files from the top of the repository, which is how `git apply` reads them."""
    paths, here = list(changes.files), Path.cwd()
    base = repository_top(here) or here
    if not all(path.is_relative_to(base) for path in paths):
        base = common_folder([*(tree.root(path) for path in paths), *paths])
    if sys.stdout.isatty():
        for path, change in changes.in_reading_order():
            print(*coloured_diff(change, name_below(path, base), Painter(sys.stdout)), sep="\n")
    else:
        sys.stdout.buffer.write(unified_diff(changes, base))
    sys.stdout.flush()
    if not all(path.is_relative_to(here) for path in paths):
        note(f"The patch changes files outside the current folder: apply it in {base}.")


def warn_of_ignored(written: Iterable[Path], changes: ChangeSet) -> None:
    """A new file that git ignores would be missing from the commit, and from every other checkout."""
    new = {path: repository_top(path.parent) for path in written if changes.files[path].before is None}
    for top in filter(None, set(new.values())):
        ignored = Listings().ignored_by_git(top) or set()
        own = (path for path in new if new[path] == top)
        for name in sorted(ignored & {str(item) for path in own for item in (path, *path.parents)}):
            note(f"warning: git ignores {shown_path(Path(name))}; commit it with `git add -f`")


def finish(runner: Runner, errors: Sequence[PortfixError], found: bool) -> NoReturn:
    sys.stdout.flush()
    print_errors(errors)
    if left_out := sorted(set(runner.workspace.submodules).difference(runner.workspace.given_folders)):
        note(f"Submodules are left out unless they are named: {', '.join(map(shown_path, left_out))}.")
    for source, finding in runner.notes:
        note(f"note: {place(source, finding)}: {finding.message} [{finding.rule}]")
    say(*left_out_lines(runner.workspace.scope.not_compiled, runner.left_out), stream=sys.stderr)
    if not runner.workspace.paths and not errors:
        note("warning: no C, C++, CUDA, HIP, Python or build files were found")
    if errors:
        sys.exit(FAILED)
    sys.exit(FOUND if found else CLEAN)
