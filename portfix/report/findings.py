"""Findings as text and as JSON."""

from __future__ import annotations

import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum

from portfix.core.model import Finding, Safety, Severity
from portfix.core.source import Located, Source
from portfix.report.terminal import Painter, counted, printable, shown_path

_WIDEST_EXCERPT = 160
_MOST_EXCERPT_LINES = 4


class OutputFormat(StrEnum):
    FULL = "full"
    CONCISE = "concise"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"

    @property
    def is_for_people(self) -> bool:
        return self in (OutputFormat.FULL, OutputFormat.CONCISE)


def render(items: Sequence[Located], output_format: OutputFormat, paint: Painter) -> str:
    if output_format is OutputFormat.JSON:
        return json.dumps([_as_json(*item) for item in items], indent=2) + "\n"
    one = _full if output_format is OutputFormat.FULL else _concise
    return "".join(f"{line}\n" for item in items for line in one(*item, paint))


def statistics(items: Sequence[Located], output_format: OutputFormat) -> str:
    counts = Counter(item.finding.rule for item in items)
    fixable = Counter(item.finding.rule for item in items if item.finding.fix)
    rules = sorted(counts, key=lambda rule: (-counts[rule], rule))
    if output_format is OutputFormat.JSON:
        rows = [{"rule": rule, "count": counts[rule], "fixable": fixable[rule]} for rule in rules]
        return json.dumps(rows, indent=2) + "\n"
    return "".join(f"{counts[rule]:>6}  {rule:<32} {fixable[rule]} with a fix\n" for rule in rules)


def fix_hints(items: Sequence[Located], depends_on_options: bool = False) -> Iterator[str]:
    fixes = Counter(item.finding.fix.safety for item in items if item.finding.fix)
    if safe := fixes[Safety.SAFE]:
        options = " and the same options" if depends_on_options else ""
        yield f"[*] {safe} can be fixed with `portfix apply`{options}."
    if unsafe := fixes[Safety.UNSAFE]:
        yield f"[?] {counted(unsafe, 'has', 'have')} an unsafe fix, which `portfix apply --unsafe-fixes` makes."


def _as_json(source: Source, finding: Finding) -> dict[str, object]:
    line, column = source.position(finding.start_byte)
    end_line, end_column = source.position(finding.end_byte)
    fix = finding.fix
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": shown_path(source.path),
        "line": line,
        "column": column,
        "end_line": end_line,
        "end_column": end_column,
        "message": finding.message,
        "advice": finding.advice or None,
        "fix": fix and {"safety": fix.safety, "title": fix.title, "assumption": fix.assumption or None},
    }


def place(source: Source, finding: Finding) -> str:
    line, column = source.position(finding.start_byte)
    return f"{printable(shown_path(source.path))}:{line}:{column}"


def _colour(finding: Finding) -> str:
    return "red" if finding.severity is Severity.ERROR else "yellow"


def _marker(finding: Finding) -> str:
    if finding.fix is None:
        return ""
    return "[*] " if finding.fix.safety is Safety.SAFE else "[?] "


def _concise(source: Source, finding: Finding, paint: Painter) -> Iterator[str]:
    rule = paint(finding.rule, _colour(finding))
    yield f"{paint(place(source, finding), 'bold')}: {rule} {_marker(finding)}{printable(finding.message)}"


def _full(source: Source, finding: Finding, paint: Painter) -> Iterator[str]:
    first = source.line_number(finding.start_byte)
    last = min(source.line_number(max(finding.start_byte, finding.end_byte - 1)), first + _MOST_EXCERPT_LINES - 1)
    margin = " " * len(str(last))
    title = paint(f"{finding.severity}[{finding.rule}]", _colour(finding))
    yield f"{title}: {_marker(finding)}{paint(printable(finding.message), 'bold')}"
    yield f"{margin}{paint('-->', 'blue')} {place(source, finding)}"
    yield paint(f"{margin} |", "blue")
    for number in range(first, last + 1):
        before, marked, after = _excerpt(source, number, finding)
        yield f"{paint(f'{number:>{len(margin)}} |', 'blue')} {before}{marked}{after}".rstrip()
        carets = paint("^" * max(1, _width(marked)), _colour(finding))
        yield f"{paint(f'{margin} |', 'blue')} {' ' * _width(before)}{carets}"
    notes = (("help", finding.fix.title), ("unsafe", finding.fix.assumption)) if finding.fix else ()
    for label, text in (*notes, ("help", finding.advice)):
        if text:
            yield f"{paint(label, 'cyan')}: {printable(text)}"
    yield ""


def _excerpt(source: Source, number: int, finding: Finding) -> tuple[str, str, str]:
    """A line in three parts, of which the middle one is the finding's."""
    start, end = source.line(number)
    low = max(start + len(source.indent_at(start)), finding.start_byte)
    high = max(low, min(end, finding.end_byte))
    before, marked, after = (
        printable(source.text[first:last].decode(errors="replace").replace("\t", "    "))
        for first, last in ((start, low), (low, high), (high, end))
    )
    half = _WIDEST_EXCERPT // 2
    if len(before) + len(marked) + len(after) <= _WIDEST_EXCERPT:
        return before, marked, after
    return (f"...{before[-half:]}" if len(before) > half else before), marked[:half], "..."


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
