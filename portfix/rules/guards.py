"""Merges the vendor guards that a rule puts round neighbouring lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from portfix.core.model import Edit, Finding, Fix
from portfix.core.source import Source

_OPENING = re.compile(r"(?s)(?P<test>#ifndef __HIP__\n|#ifdef __HIP__\n(?=.+#else\n\Z))(?P<amd>.*?)(?P<rest>#else\n)?")


class _Guard(NamedTuple):
    fix: Fix
    opening: re.Match[str]


def with_merged_guards(findings: Sequence[Finding], source: Source) -> list[Finding]:
    """Findings whose guards would touch share one fix."""
    merged: dict[int, Fix] = {}
    for row in _rows(findings, source):
        if fix := _merged(row):
            merged |= {id(guard.fix): fix for guard in row}
    return [replace(item, fix=merged[id(item.fix)]) if id(item.fix) in merged else item for item in findings]


def _guard(fix: Fix | None) -> _Guard | None:
    if fix is None:
        return None
    match fix.edits:
        case (Edit(path=None) as first, Edit(text="\n#endif", path=None)):
            opening = _OPENING.fullmatch(first.text)
            return _Guard(fix, opening) if opening else None
    return None


def _rows(findings: Sequence[Finding], source: Source) -> Iterator[list[_Guard]]:
    row: list[_Guard] = []
    guards = {id(item.fix): guard for item in findings if (guard := _guard(item.fix))}
    for guard in sorted(guards.values(), key=lambda item: item.fix.edits[0].start_byte):
        if row and not _follows(guard, row[-1], source):
            yield row
            row = []
        row.append(guard)
    yield row


def _follows(guard: _Guard, earlier: _Guard, source: Source) -> bool:
    is_alike = guard.opening["test"] == earlier.opening["test"] and guard.fix.assumption == earlier.fix.assumption
    return is_alike and source.text[earlier.fix.edits[1].end_byte : guard.fix.edits[0].start_byte].isspace()


def _merged(row: list[_Guard]) -> Fix | None:
    if len(row) < 2:
        return None
    first, amd = row[0], "".join(guard.opening["amd"] for guard in row)
    opening = replace(first.fix.edits[0], text=first.opening["test"] + amd + (first.opening["rest"] or ""))
    needs = dict.fromkeys(helper for guard in row for helper in guard.fix.needs)
    return replace(first.fix, edits=(opening, row[-1].fix.edits[1]), needs=tuple(needs))
