"""What `portfix build` says after the build's own output."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from portfix.core.source import Located
from portfix.report.commits import some
from portfix.report.findings import place
from portfix.report.terminal import counted, shown_path
from portfix.toolkit import cuda
from portfix.workflows.migrate.plan import Migration
from portfix.workflows.verify.causes import Cause

_MOST_EXAMPLES = 3


def changed(paths: Collection[Path]) -> str:
    return f"portfix: changed {some(sorted(map(shown_path, paths)))}."


def lines(
    status: int, causes: Sequence[Cause], pending: Migration | None, left: Sequence[Located], wrong: Sequence[Located]
) -> Iterator[str]:
    """`wrong` are those of `left` that give wrong results."""
    if status:
        yield f"portfix: the build failed with status {status}."
    elif pending or wrong:
        yield "portfix: the command has finished, but what it built is not yet right on AMD."
    else:
        yield "portfix: the build succeeded."
    yield from _causes(causes)
    if pending:
        rules = ", ".join(sorted({rule for _, rule in pending.fixed.fixed}))
        why = rules or "the compatibility folder is out of date"
        files = counted(len(pending.fixed.changes.files), "file")
        yield f"{files} must change to be right on AMD ({why}). Run again with --fix."
    if left:
        yield f"{counted(len(left), 'finding')} without a safe fix:"
        worst_first = sorted(left, key=lambda item: item not in wrong)
        for item in worst_first[:_MOST_EXAMPLES]:
            yield f"  {place(*item)}: {item.finding.message} [{item.finding.rule}]"
        yield "  `portfix migrate --dry-run` ranks them all."


def _causes(causes: Sequence[Cause]) -> Iterator[str]:
    groups: dict[str, list[Cause]] = defaultdict(list)
    for cause in dict.fromkeys(causes):
        groups[_title(cause)].append(cause)
    for title, members in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
        yield f"  {counted(len(members), 'error'):>10}  {title}"
        for cause in members[:_MOST_EXAMPLES]:
            where = f"{shown_path(cause.path)}:{cause.line}: " if cause.path else ""
            yield f"{'':14}{where}{cause.message}"


def _title(cause: Cause) -> str:
    if cause.rule:
        return f"{cause.rule} (`portfix explain {cause.rule}`)"
    if cause.missing_header:
        return f"{cause.missing_header} is not installed"
    for word in re.findall(r"(?:undeclared identifier|unknown type name) '(\w+)'", cause.message):
        name = cuda.lookup(word)
        if name and not name.hip:
            return f"HIP has no {name.cuda}"
    return re.sub(r"'[^']*'", "'...'", cause.message)
