"""A unified diff in git's format, built from the edits rather than by comparing files."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from portfix.core.source import Source
from portfix.engine.changes import ChangeSet, FileChange, Kept

_CONTEXT = 3


class _Region(NamedTuple):
    """What takes the place of what, in bytes or in lines."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def unified_diff(changes: ChangeSet, base: Path) -> bytes:
    files = changes.in_reading_order()
    diffs = [file_diff(change, path.relative_to(base).as_posix()) for path, change in files]
    diffs += [_removal(source, path.relative_to(base).as_posix()) for path, source in sorted(changes.removed.items())]
    return b"".join(diffs)


def _removal(source: Source, name: str) -> bytes:
    lines, old_name = _lines(source.saved), _quoted(f"a/{name}")
    heading = b"diff --git %s %s\ndeleted file mode 100644\n" % (old_name, _quoted(f"b/{name}"))
    heading += b"--- " + old_name + _end_of_name(name) + b"+++ /dev/null\n"
    return heading + b"@@ -%s +0,0 @@\n" % _range(0, len(lines)) + b"".join(_marked(b"-", lines))


def _end_of_name(name: str) -> bytes:
    """git marks the end of a name that holds a space with a tab."""
    return b"\t\n" if " " in name else b"\n"


def file_diff(change: FileChange, name: str) -> bytes:
    old, new = _lines(change.before.saved if change.before else b""), _lines(change.after.saved)
    regions = _changed_lines(change, old, new)
    if not regions:
        return b""
    old_name, new_name = _quoted(f"a/{name}"), _quoted(f"b/{name}")
    end = _end_of_name(name)
    parts = [b"diff --git %s %s\n" % (old_name, new_name)]
    parts.append(b"--- " + old_name + end if change.before else b"new file mode 100644\n--- /dev/null\n")
    parts.append(b"+++ " + new_name + end)
    hunks: list[list[_Region]] = []
    for region in regions:
        if not hunks or region.old_start - hunks[-1][-1].old_end > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(region)
    return b"".join(parts + [line for hunk in hunks for line in _hunk(hunk, old, new)])


def _lines(data: bytes) -> list[bytes]:
    """Only LF ends a line for git; `splitlines` would also break at a lone CR."""
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _changed_bytes(change: FileChange) -> Iterator[_Region]:
    """The gaps between the kept runs, counted in bytes as they are saved."""
    old_text, new_text = change.before.text if change.before else b"", change.after.text
    encode = change.after.encode
    old_at = new_at = 0
    old_saved = new_saved = len(change.after.bom)
    for run in (*change.kept, Kept(len(old_text), len(new_text), 0)):
        removed, added = encode(old_text[old_at : run.old_start]), encode(new_text[new_at : run.new_start])
        if removed != added:
            yield _Region(old_saved, old_saved + len(removed), new_saved, new_saved + len(added))
        kept = len(encode(old_text[run.old_start : run.old_start + run.length]))
        old_at, new_at = run.old_start + run.length, run.new_start + run.length
        old_saved, new_saved = old_saved + len(removed) + kept, new_saved + len(added) + kept


def _changed_lines(change: FileChange, old: list[bytes], new: list[bytes]) -> list[_Region]:
    old_ends, new_ends = (list(accumulate(len(line) for line in lines if line.endswith(b"\n"))) for lines in (old, new))
    merged: list[_Region] = []
    for gap in _changed_bytes(change):
        region = _Region(
            bisect_right(old_ends, gap.old_start),
            min(bisect_right(old_ends, gap.old_end) + 1, len(old)),
            bisect_right(new_ends, gap.new_start),
            min(bisect_right(new_ends, gap.new_end) + 1, len(new)),
        )
        if merged and region.old_start <= merged[-1].old_end:
            merged[-1] = merged[-1]._replace(old_end=region.old_end, new_end=region.new_end)
        else:
            merged.append(region)
    return [part for region in merged for part in _tightened(region, old, new)]


def _tightened(region: _Region, old: list[bytes], new: list[bytes]) -> Iterator[_Region]:
    """Leaves out the lines of a region that stayed the same."""
    old_start, old_end, new_start, new_end = region
    if max(old_end - old_start, new_end - new_start) > 400:  # Comparing takes quadratic time.
        yield region
        return
    matcher = SequenceMatcher(None, old[old_start:old_end], new[new_start:new_end], autojunk=False)
    for kind, old_low, old_high, new_low, new_high in matcher.get_opcodes():
        if kind != "equal":
            yield _Region(old_start + old_low, old_start + old_high, new_start + new_low, new_start + new_high)


def _hunk(regions: list[_Region], old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    first, last = regions[0], regions[-1]
    above, below = min(_CONTEXT, first.old_start), min(_CONTEXT, len(old) - last.old_end)
    old_range = _range(first.old_start - above, last.old_end + below)
    new_range = _range(first.new_start - above, last.new_end + below)
    yield b"@@ -%s +%s @@\n" % (old_range, new_range)
    at = first.old_start - above
    for region in regions:
        yield from _marked(b" ", old[at : region.old_start])
        yield from _marked(b"-", old[region.old_start : region.old_end])
        yield from _marked(b"+", new[region.new_start : region.new_end])
        at = region.old_end
    yield from _marked(b" ", old[at : at + below])


def _range(start: int, end: int) -> bytes:
    """Lines count from 1, but an empty range names the line before it."""
    first = start + 1 if end > start else start
    return b"%d,%d" % (first, end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line if line.endswith(b"\n") else mark + line + b"\n\\ No newline at end of file\n"


def _quoted(name: str) -> bytes:
    raw = os.fsencode(name)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03o" % found[0][0], raw)
    return raw if escaped == raw else b'"' + escaped + b'"'
