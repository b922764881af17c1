"""`portfix patches`."""

import os
import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Option

from portfix.cli.compiling import Compiling, Verify
from portfix.cli.console import finish, note, say
from portfix.cli.options import Common, UnsafeFixes
from portfix.cli.scoping import Scoping
from portfix.core.errors import PortfixError
from portfix.core.paths import common_folder, name_below, relative_name
from portfix.engine.changes import ChangeSet
from portfix.patch import mail, series
from portfix.patch.diff import unified_diff
from portfix.patch.mail import Author
from portfix.patch.series import Commit
from portfix.report import commits, pull_request, verification
from portfix.report.terminal import counted, shown_path
from portfix.workflows.verify.verifier import leave_changes_unverified
from portfix.workspace import series_folder
from portfix.workspace.git import Git
from portfix.workspace.reading import repository_top


def patches(
    common: Common,
    compiling: Compiling,
    scoping: Scoping,
    output: Annotated[
        str | None, Option("--output-directory", "-o", metavar="DIR", help="For the patches and pull-request.md.")
    ] = None,
    branch: Annotated[str | None, Option(metavar="NAME", help="Make the commits on a new branch, from HEAD.")] = None,
    unsafe_fixes: UnsafeFixes = None,
    verify: Verify = False,
) -> None:
    """Make a commit for each rule, and a description for the pull request. Your files stay as they are."""
    if output is None and branch is None:
        raise PortfixError("say where the commits go: -o DIR, --branch NAME, or both")
    runner, build = scoping.runner(common, unsafe_fixes)
    top = _top(runner.workspace.given_folders)
    git, folder = Git(top), Path(os.path.abspath(output or "."))
    if branch is not None:
        Git.around(top, "--branch").check_new_branch(branch)
    if output is not None:
        series_folder.earlier_series(folder)
    result, outcomes = compiling.fix_without_breaking(common, runner) if verify else (runner.fix(), None)
    _refuse_files_elsewhere(result.changes, top)
    errors = runner.errors + result.left.errors
    left, parts = runner.locate(result.left, result.changes), list(series.commits(result.changes))
    messages = [commits.message(part, runner.registry.named(part.rule), top) for part in parts]
    diffs = _diffs(parts, result.changes, top)
    if branch is not None and parts:
        git.make_branch(branch, zip(messages, diffs, strict=True))
        say(f"Made the branch {branch}, with {counted(len(parts), 'commit')}.")
    if output is not None:
        files = _mails(parts, messages, diffs, _author(git))
        if parts:
            scope = _scope(common, scoping, errors, top)
            description = pull_request.description(parts, left, outcomes, runner.registry, top, scope)
            files[series_folder.DESCRIPTION] = description
        _write_series(folder, files)
    say(*scoping.notes(build))
    _say_what_is_left(len(parts), len(left))
    if outcomes is not None:
        say(*verification.totals(outcomes))
    finish(runner, errors, leave_changes_unverified(outcomes))


def _refuse_files_elsewhere(changes: ChangeSet, top: Path) -> None:
    if outside := [path for path in changes.files if not path.is_relative_to(top)]:
        raise PortfixError(f"it lies outside {top}, so no patch can hold it", outside[0])
    if inner := [path for path in changes.files if repository_top(path.parent) != repository_top(top)]:
        raise PortfixError("it lies in a repository of its own; make a series there, or exclude it", inner[0])


def _diffs(parts: list[Commit], changes: ChangeSet, top: Path) -> list[bytes]:
    """Against the files as git stores them, which may not be how they are checked out."""
    with_lf, as_utf8 = set[Path](), set[Path]()
    if parts and repository_top(top):
        git = Git(top)
        with_lf, as_utf8 = _stored_with_lf(git, changes), git.stored_as_utf8(changes.files)
    return [unified_diff(series.as_stored(part.changes, with_lf, as_utf8), top) for part in parts]


def _mails(parts: list[Commit], messages: list[str], diffs: list[bytes], author: Author) -> dict[str, bytes]:
    """By the name of each one's file."""
    files = {}
    for number, (part, message, diff) in enumerate(zip(parts, messages, diffs, strict=True), 1):
        files[mail.file_name(number, part.rule)] = mail.mail(message, diff, author, number, len(parts))
    return files


def _scope(common: Common, scoping: Scoping, errors: list[PortfixError], top: Path) -> str:
    """What was looked at, in words."""
    scope = scoping.described() or _described(common.paths or ["."], top)
    if skipped := sorted({name_below(error.path, top) for error in errors if error.path}):
        scope += f" (but for {commits.some(skipped)}, which could not be checked)"
    return scope


def _write_series(folder: Path, files: dict[str, bytes]) -> None:
    series_folder.replace_series(folder, files)
    if files:
        say(*(shown_path(folder / name) for name in files))
        say(f"Apply them with `git am {shlex.quote(shown_path(folder))}/*.patch`.")


def _say_what_is_left(commit_count: int, problem_count: int) -> None:
    if commit_count == 0:
        say("Nothing to fix.")
    if problem_count:
        say(f"{counted(problem_count, 'problem is', 'problems are')} left, which `portfix check` shows.")


def _top(folders: list[Path]) -> Path:
    """What the names in the patches are relative to."""
    tops = {repository_top(folder) for folder in folders}
    if len(tops) > 1:
        raise PortfixError("the paths lie in different repositories; make a series for each")
    if repository := tops.pop():
        return repository
    here = Path.cwd()
    return here if all(item.is_relative_to(here) for item in folders) else common_folder(folders)


def _described(paths: list[str], top: Path) -> str:
    names = sorted({relative_name(Path(os.path.realpath(path)), top) for path in paths})
    return "the whole project" if "." in names else commits.some(names)


def _stored_with_lf(git: Git, changes: ChangeSet) -> set[Path]:
    if dirty := sorted(git.uncommitted().intersection(changes.files)):
        note(f"warning: {shown_path(dirty[0])} has changes that are not committed, and the patches build on those")
    found = git.stored_with_lf()
    return found | {helper for helper, users in changes.helpers.items() if min(users) in found}


def _author(git: Git) -> Author:
    if author := git.author():
        return author
    note("warning: git has no user.name and user.email, so portfix stands as the author")
    return Author("portfix", "portfix@localhost", datetime.now().astimezone())
