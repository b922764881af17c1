"""A change set as an edit that the editor makes, so that it can be undone there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from portfix.core.errors import PortfixError
from portfix.core.model import Span
from portfix.core.source import Source
from portfix.engine.changes import ChangeSet, FileChange, Kept
from portfix.server.places import range_of
from portfix.server.session import Document

_ALL_OF_A_NEW_FILE = types.Range(types.Position(0, 0), types.Position(0, 1))
"""It reaches past the end, or Neovim would keep its one empty line, and the header would count as edited."""


def workspace_edit(
    changes: ChangeSet,
    documents: Iterable[Document],
    abilities: types.WorkspaceEditClientCapabilities,
    codec: PositionCodec,
) -> types.WorkspaceEdit:
    """Of several documents for one file, the last is meant."""
    by_path = {document.source.path: document for document in documents}
    steps: list[types.TextDocumentEdit | types.CreateFile] = []
    by_uri = {}
    for path, change in changes.in_reading_order():
        document = by_path.get(path)
        uri = document.uri if document else path.as_uri()
        if change.before is None:
            _refuse_unless_it_creates(abilities, path)
            steps.append(types.CreateFile(uri))
            by_uri[uri] = [types.TextEdit(_ALL_OF_A_NEW_FILE, change.after.text.decode())]
        else:
            old = document.source if document else _as_it_would_be_opened(change.before)
            by_uri[uri] = list(_text_edits(change, old, codec))
        name = types.OptionalVersionedTextDocumentIdentifier(uri, document.version if document else None)
        steps.append(types.TextDocumentEdit(name, by_uri[uri]))
    if abilities.document_changes or abilities.resource_operations:
        return types.WorkspaceEdit(document_changes=steps)
    return types.WorkspaceEdit(changes=by_uri)


def _refuse_unless_it_creates(abilities: types.WorkspaceEditClientCapabilities, path: Path) -> None:
    if types.ResourceOperationKind.Create not in (abilities.resource_operations or ()):
        raise PortfixError(f"the fix needs {path.name}, and this editor cannot create files; run `portfix apply`")


def _as_it_would_be_opened(saved: Source) -> Source:
    if not saved.encoding.startswith("utf"):  # The editor's guess at the encoding decides on the columns.
        raise PortfixError("the fix also changes this file, which is not in Unicode; open it first", saved.path)
    return Source(saved.path, saved.text)


def _text_edits(change: FileChange, old: Source, codec: PositionCodec) -> Iterator[types.TextEdit]:
    """One for each gap between the runs that are kept."""
    new = change.after.text
    old_end = new_end = 0
    for run in (*change.kept, Kept(len(old.text), len(new), 0)):
        if (old_end, new_end) != (run.old_start, run.new_start):
            replaced = range_of(Span(old_end, run.old_start), old, codec)
            yield types.TextEdit(replaced, new[new_end : run.new_start].decode())
        old_end, new_end = run.old_start + run.length, run.new_start + run.length
