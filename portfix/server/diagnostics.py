"""A file's findings for the editor, and what it shows over one."""

from __future__ import annotations

from lsprotocol import types
from pygls.workspace import PositionCodec

from portfix.core.errors import PortfixError
from portfix.core.model import Finding, Severity
from portfix.core.source import Source
from portfix.engine.registry import Registry
from portfix.report import catalogue
from portfix.server.places import range_of
from portfix.server.session import Report

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.NOTE: types.DiagnosticSeverity.Information,
}
_TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


def diagnostics(report: Report, codec: PositionCodec) -> list[types.Diagnostic]:
    found = [diagnostic(finding, report.document.source, codec) for finding in report.findings]
    return [*map(_of_error, report.errors), *found]


def diagnostic(finding: Finding, source: Source, codec: PositionCodec) -> types.Diagnostic:
    return types.Diagnostic(
        range_of(finding, source, codec),
        "\n".join(filter(None, (finding.message, finding.advice))),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="portfix",
    )


def _of_error(error: PortfixError) -> types.Diagnostic:
    """A file that could not be checked must not look clean."""
    return types.Diagnostic(_TOP, str(error), severity=types.DiagnosticSeverity.Warning, source="portfix")


def explanation(report: Report, at: types.Position, registry: Registry, codec: PositionCodec) -> types.Hover | None:
    """The pages of the rules that have a finding at a place."""
    places = ((finding.rule, range_of(finding, report.document.source, codec)) for finding in report.findings)
    rules = dict.fromkeys(rule for rule, place in places if place.start <= at <= place.end)
    if not rules:
        return None
    pages = "\n---\n\n".join(catalogue.page(registry.named(rule)) for rule in rules)
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, pages))
