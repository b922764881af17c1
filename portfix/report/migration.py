"""The summary of a migration, for a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from portfix.core.model import Safety
from portfix.report.commits import some
from portfix.report.findings import place
from portfix.report.terminal import Painter, counted, printable, shown_path
from portfix.toolkit.hooks import NOTE
from portfix.workflows.migrate import pytorch
from portfix.workflows.migrate.plan import Migration
from portfix.workflows.migrate.summary import Cause, Summary, condition_round

DORMANT = "An error only if a kernel reaches it"
_MOST_EXAMPLES = 3


def lines(migration: Migration, summary: Summary, dry_run: bool, paint: Painter) -> Iterator[str]:
    for title, causes, colour in (
        ("No equivalent on AMD", summary.lacking, "red"),
        ("Needs a decision", summary.decisions, "yellow"),
        (DORMANT, summary.dormant, "yellow"),
    ):
        if causes:
            yield paint(title, colour)
            yield from map(printable, (line for cause in causes for line in _cause(cause)))
            yield ""
    yield from map(printable, build_notes(migration))
    yield from map(printable, changed(migration, dry_run))
    if not migration.unwritten:
        yield paint(totals(summary), "bold")
        yield f"Nothing was compiled. To check, build with `{_command(migration)}`, or run `portfix verify`."
    if summary.lacking or summary.decisions or summary.dormant:
        yield "`portfix check` shows each place, with what to do."


def _command(migration: Migration) -> str:
    if migration.is_left_to_hipify:
        return pytorch.COMMAND
    return next((item.command for item in migration.builds if not item.obstacle), "portfix build -- COMMAND")


def _cause(cause: Cause) -> Iterator[str]:
    yield f"  {counted(len(cause.files), 'file'):>9}  {cause.title}{unsafe_note(cause)}"
    examples = {item.finding.message: item for item in reversed(cause.findings)}
    for message, item in list(reversed(examples.items()))[:_MOST_EXAMPLES]:
        condition = condition_round(item)
        yield f"{'':13}{place(*item)}: {message}{condition and f' (under `{condition}`)'}"
    if len(cause.findings) > min(len(examples), _MOST_EXAMPLES):
        yield f"{'':13}and {len(cause.findings) - min(len(examples), _MOST_EXAMPLES)} more"


def unsafe_note(cause: Cause) -> str:
    count = sum(bool(item.finding.fix and item.finding.fix.safety is Safety.UNSAFE) for item in cause.findings)
    return f" (--unsafe-fixes mends {count} of {len(cause.findings)})" if count else ""


def build_notes(migration: Migration) -> Iterator[str]:
    if migration.unwritten:
        return
    yield from _snippets(migration)
    working = sorted((item for item in migration.builds if not item.obstacle), key=lambda item: item.command)
    for command, group in groupby(working, key=lambda item: item.command):
        yield f"Build for AMD with `{command}`: {some([shown_path(item.path) for item in group])}."
    if migration.is_left_to_hipify:
        yield "The extension gets no hook: it needs nothing beyond PyTorch's own hipify, which runs on ROCm by itself."
        yield "`--as-cuda` hooks it all the same."
    elif migration.has_pytorch_extension and migration.why_as_hip:
        yield "PyTorch builds its extension as before, and without the toolkit."
    elif not migration.builds:
        yield "No CMake project, Makefile or PyTorch extension was found. `portfix build -- COMMAND` runs any build."
    if working and migration.is_external:
        yield "That build needs portfix on PATH, and NVIDIA's does not. `--vendor` copies the toolkit into the tree."
    if migration.why_as_hip:
        yield f"The sources are compiled as HIP, and not as CUDA, since {migration.why_as_hip}."


def _snippets(migration: Migration) -> Iterator[str]:
    for build in (item for item in migration.builds if item.obstacle):
        yield f"{shown_path(build.path)} was not changed, since {build.obstacle}."
        yield f"For `{build.command}`, add this snippet:"
        yield from (f"    {line}" for line in build.snippet.splitlines())


def changed(migration: Migration, dry_run: bool) -> Iterator[str]:
    files, folder = migration.fixed.changes.files, shown_path(migration.folder)
    ours = sum(path.is_relative_to(migration.folder) for path in files)
    problems = counted(sum(migration.fixed.fixed.values()), "problem")
    if migration.unwritten:
        yield f"The migration is not finished: {migration.unwritten} of {len(files)} files could not be written."
    elif files:
        write, fix, change = ("Would write", "fix", "change") if dry_run else ("Wrote", "fixed", "changed")
        others = counted(len(files) - ours, "other file")
        if migration.is_external:
            yield f"{'Would fix' if dry_run else 'Fixed'} {problems}, and {change} {counted(len(files), 'file')}."
        else:
            yield f"{write} {counted(ours, 'file')} in {folder}, {fix} {problems}, and {change} {others}."
    elif not migration.fixed.changes.removed:
        yield "Nothing to change."
    if migration.top / NOTE in files and not migration.unwritten:
        yield f"Since no build file has a hook, {NOTE} tells portfix's other commands how the tree is compiled."
    yield from _removed(migration, dry_run)
    if skipped := {error.path for error in migration.fixed.left.errors if error.path}:
        yield f"Skipped because of an error: {some(sorted(map(shown_path, skipped)))}."
    yield from _kept(migration)


def _kept(migration: Migration) -> Iterator[str]:
    if migration.hand_edited:
        unused = ", which the build no longer reads" if migration.is_external else ""
        yield f"Your edits are kept in {some([shown_path(path) for path in migration.hand_edited])}{unused}."
    if migration.keeps_edited_scripts:
        yield "The copy's scripts work only together, so none is updated until you move the edited ones away."


def _removed(migration: Migration, dry_run: bool) -> Iterator[str]:
    removed = migration.fixed.changes.removed
    if removed and not migration.unwritten:
        yield f"{'Would remove' if dry_run else 'Removed'} {counted(len(removed), 'file')} that portfix had written."


def totals(summary: Summary) -> str:
    quiet = counted(len(summary.quiet), "file")
    if not (summary.lacking or summary.decisions):
        other = "other " if summary.dormant else ""
        return f"No {other}finding is left in {quiet}."
    parts = []
    if summary.blocked:
        parts.append(f"{counted(len(summary.blocked), 'is', 'are')} blocked by what has no equivalent")
    if summary.undecided:
        parts.append(f"{counted(len(summary.undecided), 'needs', 'need')} a decision")
    total = len(summary.quiet | summary.blocked | summary.undecided)
    return f"Of {counted(total, 'file')}, {' and '.join(parts)}."
