"""The summary of a migration as one page, which loads nothing and runs no script."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from string import Template

from portfix.core.paths import name_below
from portfix.core.source import Source
from portfix.report import migration as words
from portfix.report.diff import readable_diff
from portfix.report.terminal import counted, printable
from portfix.workflows.migrate.plan import Migration
from portfix.workflows.migrate.summary import Cause, Summary

_LINE_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


def is_replaceable(existing: Source) -> bool:
    return not existing.text or b'<meta name="generator" content="portfix">' in existing.text[:200]


def page(migration: Migration, summary: Summary, dry_run: bool) -> str:
    top, files = migration.top, migration.fixed.changes.files
    sections = [
        _overview(summary),
        *_causes("No equivalent on AMD", summary.lacking, "blocked", top),
        *_causes("Needs a decision", summary.decisions, "undecided", top),
        *_causes(words.DORMANT, summary.dormant, "undecided", top),
        "<h2>Building</h2>",
        f"<pre>{_lines(words.build_notes(migration))}</pre>",
        "<h2>Changes</h2>",
        *(f"<p>{_text(line)}</p>" for line in words.changed(migration, dry_run)),
        *(_diff(migration, path) for path in sorted(files, key=lambda path: (files[path].after.is_generated, path))),
        "<h2>No finding, and not compiled</h2>",
        _details(
            counted(len(summary.quiet), "file"),
            f"<pre>{_lines(name_below(path, top) for path in sorted(summary.quiet))}</pre>",
        ),
    ]
    template = Template((Path(__file__).parent / "data" / "migration.html").read_text(encoding="utf-8"))
    return template.substitute(tree=_text(top.name), body="\n".join(sections))


def _text(text: str) -> str:
    return html.escape(printable(text))


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(map(_text, lines))


def _details(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>{body}</details>"


def _overview(summary: Summary) -> str:
    parts = (("ready", summary.quiet), ("undecided", summary.undecided), ("blocked", summary.blocked))
    total, at, bars = sum(len(files) for _, files in parts) or 1, 0.0, ""
    for kind, files in parts:
        share = 100 * len(files) / total
        bars += f'<rect class="{kind}" x="{at:.2f}%" width="{share:.2f}%" height="28"/>'
        at += share
    labels = ("with no finding", "to decide", "blocked")
    legend = "".join(
        f'<span><i class="{kind}"></i><b>{len(files)}</b> {label}</span>'
        for (kind, files), label in zip(parts, labels, strict=True)
    )
    chart = f'<svg class="chart" role="img" aria-label="{words.totals(summary)}" width="100%" height="28">{bars}</svg>'
    return f'<p>{words.totals(summary)}</p>{chart}<p class="legend">{legend}</p>'


def _causes(heading: str, causes: Sequence[Cause], kind: str, top: Path) -> Iterator[str]:
    if causes:
        yield f"<h2>{heading}</h2>"
    for cause in causes:
        bar = f'<rect class="{kind}" width="{100 * len(cause.files) / len(causes[0].files):.1f}%" height="12"/>'
        title = (
            f'<span class="row"><span>{_text(cause.title + words.unsafe_note(cause))}</span>'
            f'<svg width="100%" height="12">{bar}</svg><span>{counted(len(cause.files), "file")}</span></span>'
        )
        rows = "".join(
            f"<li><code>{_text(name_below(source.path, top))}:{source.line_number(finding.start_byte)}</code> "
            f"{_text(finding.message)}<br>"
            f"<small>{_text(finding.fix.title if finding.fix else finding.advice)}</small></li>"
            for source, finding in cause.findings
        )
        yield _details(title, f"<ul>{rows}</ul>")


def _diff(migration: Migration, path: Path) -> str:
    name = name_below(path, migration.top)
    _, hunks = readable_diff(migration.fixed.changes.files[path], name)
    added, removed = (sum(line.startswith(sign) for line in hunks) for sign in "+-")
    body = "".join(f'<span class="{_LINE_CLASSES.get(line[:1], "")}">{_text(line.rstrip())}\n</span>' for line in hunks)
    return _details(
        f"<code>{_text(name)}</code> <small>+{added} &minus;{removed}</small>", f'<pre class="diff">{body}</pre>'
    )
