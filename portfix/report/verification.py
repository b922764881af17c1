"""What the compilers said, for a terminal and as JSON."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from portfix.report.terminal import Painter, counted, printable, shown_path
from portfix.workflows.verify.causes import Cause, Causes
from portfix.workflows.verify.verifier import Outcome, Status

_COLOURS = {Status.NEWLY_BROKEN: "red", Status.UNVERIFIED: "yellow", Status.FIXED: "green"}
_MOST_ERRORS = 3


def by_unit(outcomes: Sequence[Outcome]) -> dict[Path, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.job.unit.path].append(outcome)
    return groups


def worst(outcomes: Sequence[Outcome]) -> Status:
    return min((item.status for item in outcomes), key=list(Status).index)


def lines(outcomes: Sequence[Outcome], causes: Causes, paint: Painter) -> Iterator[str]:
    units = by_unit(outcomes)
    for status in reversed(Status):
        for path, own in ((path, own) for path, own in units.items() if worst(own) is status):
            label = paint(f"{status:<13}", _COLOURS[status]) if status in _COLOURS else f"{status:<13}"
            yield f"{label}  {printable(shown_path(path))}"
            yield from (printable(f"{'':15}{line}") for line in _details(own, causes))
    yield from (paint(line, "bold") for line in totals(outcomes))
    if lacking := sum(_only_lacks_a_library(own, causes) for own in units.values()):
        yield f"Of those that fail, {counted(lacking, 'only lacks', 'only lack')} a library that is not installed here."


def _details(outcomes: Sequence[Outcome], causes: Causes) -> Iterator[str]:
    alike: dict[tuple[Status, tuple[Cause, ...]], list[str]] = defaultdict(list)
    for outcome in outcomes:
        alike[outcome.status, tuple(causes.of(outcome))].append(outcome.job.label)
    for (status, found), labels in alike.items():
        if status is not Status.UNAFFECTED:
            yield f"{', '.join(labels)}: {status}"
        # One for each explanation comes first, so that none is hidden behind the repeats of another.
        firsts = {explanation(cause): cause for cause in reversed(found)}
        shown = list(dict.fromkeys((*reversed(firsts.values()), *found)))[: max(_MOST_ERRORS, len(firsts))]
        for cause in shown:
            place = f"{shown_path(cause.path)}:{cause.line}: " if cause.path else ""
            yield f"  {place}{cause.message} [{explanation(cause)}]"
        if len(found) > len(shown):
            yield f"  and {len(found) - len(shown)} more"
    if any(item.has_same_ptx is False for item in outcomes):
        yield "nvcc's PTX differs"


def explanation(cause: Cause) -> str:
    if cause.missing_header:
        return "missing library"
    return cause.rule or ("CUDA's API: run `portfix migrate`" if cause.needs_migration else "no rule knows this")


def _only_lacks_a_library(outcomes: Sequence[Outcome], causes: Causes) -> bool:
    found = [cause for outcome in outcomes for cause in causes.of(outcome)]
    return bool(found) and all(cause.missing_header for cause in found)


def totals(outcomes: Sequence[Outcome]) -> Iterator[str]:
    units = by_unit(outcomes).values()
    counts = Counter(map(worst, units))
    parts = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    yield f"Compiled {counted(len(units), 'unit')}: {parts}." if units else "No translation unit was found to compile."
    if counts[Status.UNVERIFIED]:
        yield "An unverified unit compiled neither before nor after, so a fix may have broken it unnoticed."
    verdicts = [{item.has_same_ptx for item in own} - {None} for own in units]
    if compared := [all(verdict) for verdict in verdicts if verdict]:
        yield f"nvcc's PTX is unchanged in {sum(compared)} of {counted(len(compared), 'unit')}."


def as_json(outcomes: Sequence[Outcome], causes: Causes) -> str:
    rows = [
        {
            "path": shown_path(item.job.unit.path),
            "compiler": item.job.compiler.name,
            "arch": item.job.arch or None,
            "status": item.status,
            "timed_out": item.after.timed_out,
            "ptx_unchanged": item.has_same_ptx,
            "errors": [
                {
                    "path": cause.path and shown_path(cause.path),
                    "line": cause.line or None,
                    "message": cause.message,
                    "rule": cause.rule,
                    "missing_header": cause.missing_header,
                }
                for cause in causes.of(item)
            ],
        }
        for item in outcomes
    ]
    return json.dumps(rows, indent=2) + "\n"
