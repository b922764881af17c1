"""Quick fixes, "fix all" and suppressions. An offer names its finding, and gets its edit when it is chosen."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from lsprotocol import types
from pygls.workspace import PositionCodec

from portfix.core.errors import PortfixError
from portfix.core.model import Finding, Fix, Safety
from portfix.engine.changes import ChangeSet
from portfix.server import suppressing
from portfix.server.diagnostics import diagnostic
from portfix.server.edits import workspace_edit
from portfix.server.places import range_of
from portfix.server.session import Report, Session

FIX_ALL = "source.fixAll.portfix"
KINDS = [types.CodeActionKind.QuickFix.value, FIX_ALL]
_STALE = "the text has changed since this was offered; ask again"


class _Deed(StrEnum):
    FIX = "fix"
    SUPPRESS = "suppress"
    FIX_ALL = "fix all"


@dataclass
class Actions:
    session: Session
    abilities: types.ClientCapabilities
    codec: PositionCodec

    def offers(self, asked: types.CodeActionParams) -> list[types.CodeAction]:
        if asked.text_document.uri not in self.session.documents:
            return []
        report = self.session.report(asked.text_document.uri)
        offers = [offer for offer in self._all_offers(report, asked.range) if _is_wanted(offer, asked.context)]
        if self._asks_again_for_the_edit():
            return offers
        for offer in offers:
            with suppress(PortfixError):
                self.resolve(offer)
        return [offer for offer in offers if offer.edit]

    def resolve(self, offer: types.CodeAction) -> types.CodeAction:
        """From the files as they are now. Raises `PortfixError` if it cannot be done."""
        named: dict[str, Any] = offer.data or {}
        document = self.session.documents.get(named.get("uri", ""))
        if document is None or document.version != named["version"]:
            raise PortfixError(_STALE)
        self.session.take_in_edits()
        changes = self._changes(_Deed(named["deed"]), named["finding"], self.session.report(document.uri))
        abilities = self.abilities.workspace and self.abilities.workspace.workspace_edit
        documents = [*self.session.documents.values(), document]
        offer.edit = workspace_edit(
            changes, documents, abilities or types.WorkspaceEditClientCapabilities(), self.codec
        )
        return offer

    def _changes(self, deed: _Deed, name: str | None, report: Report) -> ChangeSet:
        project, source = self.session.project_of(report.document), report.document.source
        if deed is _Deed.FIX_ALL:
            return project.fix_all(source.path)
        finding = next((finding for finding in report.findings if _name_of(finding) == name), None)
        if finding is None:
            raise PortfixError(_STALE)
        if deed is _Deed.FIX:
            return project.fix(source.path, finding)
        return suppressing.suppress(finding, source, project.workspace)

    def _asks_again_for_the_edit(self) -> bool:
        actions = self.abilities.text_document and self.abilities.text_document.code_action
        return bool(actions and actions.resolve_support and "edit" in actions.resolve_support.properties)

    def _all_offers(self, report: Report, selected: types.Range) -> Iterator[types.CodeAction]:
        near = self._findings_near(report, selected)
        for fix, finding in {finding.fix: finding for finding in near if finding.fix}.items():
            offer = self._offer(_title_of(fix), _Deed.FIX, report, finding)
            offer.is_preferred = fix.safety is Safety.SAFE
            yield offer
        source = report.document.source
        reach = "in this file" if suppressing.is_for_the_whole_file(source) else "here"
        for finding in {(item.rule, source.line_number(item.start_byte)): item for item in near}.values():
            if not self.session.registry.named(finding.rule).audits_suppressions:
                yield self._offer(f"Suppress {finding.rule} {reach}", _Deed.SUPPRESS, report, finding)
        if self._has_something_to_apply(report):
            yield self._offer("Fix all in this file", _Deed.FIX_ALL, report, None)

    def _findings_near(self, report: Report, selected: types.Range) -> list[Finding]:
        """Those that the selection touches, or else those on its lines."""
        placed = [(finding, range_of(finding, report.document.source, self.codec)) for finding in report.findings]
        on_its_lines = [
            (item, at)
            for item, at in placed
            if at.start.line <= selected.end.line and selected.start.line <= at.end.line
        ]
        touched = [(item, at) for item, at in on_its_lines if at.start <= selected.end and selected.start <= at.end]
        return [finding for finding, _ in touched or on_its_lines]

    def _has_something_to_apply(self, report: Report) -> bool:
        safeties = {finding.fix.safety for finding in report.findings if finding.fix}
        if safeties != {Safety.UNSAFE}:
            return bool(safeties)
        return self.session.project_of(report.document).workspace.settings(report.document.source.path).unsafe_fixes

    def _offer(self, title: str, deed: _Deed, report: Report, finding: Finding | None) -> types.CodeAction:
        document = report.document
        named = {
            "uri": document.uri,
            "version": document.version,
            "deed": deed,
            "finding": finding and _name_of(finding),
        }
        if finding is None:
            return types.CodeAction(f"portfix: {title}", FIX_ALL, data=named)
        about = [diagnostic(finding, document.source, self.codec)]
        return types.CodeAction(f"portfix: {title}", types.CodeActionKind.QuickFix, about, data=named)


def _title_of(fix: Fix) -> str:
    return fix.title if fix.safety is Safety.SAFE else f"{fix.title} (unsafe: {fix.assumption})"


def _name_of(finding: Finding) -> str:
    """With its fix's title, so that no fix is made which has become unsafe since it was offered."""
    return repr(
        (finding.rule, finding.start_byte, finding.end_byte, finding.message, finding.fix and _title_of(finding.fix))
    )


def _is_wanted(offer: types.CodeAction, context: types.CodeActionContext) -> bool:
    """A kind stands for all below it, too."""
    return not context.only or any(f"{offer.kind}.".startswith(f"{kind}.") for kind in context.only)
