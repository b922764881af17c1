"""Findings as the workflow commands that GitHub Actions turns into annotations."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from portfix.core.paths import name_below
from portfix.core.source import Located
from portfix.report.terminal import printable


def annotations(items: Sequence[Located], top: Path) -> Iterator[str]:
    for source, finding in items:
        (line, column), (end_line, end_column) = map(source.position, (finding.start_byte, finding.end_byte))
        name = name_below(source.path, top)
        properties = {"title": f"portfix ({finding.rule})", "file": name, "line": line, "endLine": end_line}
        if line == end_line:  # GitHub takes no columns for several lines.
            properties |= {"col": column, "endColumn": end_column}
        listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
        # The job's log shows only the message, so that names the place too.
        parts = (f"{name}:{line}:{column}: {finding.message}", finding.fix and finding.fix.title, finding.advice)
        yield f"::{finding.severity} {listed}::" + "%0A".join(_data(printable(part)) for part in parts if part)


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
