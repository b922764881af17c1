"""The messages of the Language Server Protocol. They are read in a thread of their own, and handed to the worker."""

from __future__ import annotations

import asyncio
import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from portfix import __version__
from portfix.core.errors import PortfixError
from portfix.core.language import language_of
from portfix.engine.registry import Registry
from portfix.server.actions import KINDS, Actions
from portfix.server.diagnostics import diagnostics, explanation
from portfix.server.places import path_of, source_of
from portfix.server.session import Document, Report, Session
from portfix.server.worker import Worker
from portfix.workspace.settings_files import SettingsFinder

T = TypeVar("T")


class Server:
    def __init__(self, registry: Registry, find_settings: Callable[[], SettingsFinder]) -> None:
        # Whole texts, since pygls misplaces a partial change that follows a form feed.
        self._editor = LanguageServer("portfix", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self._worker = Worker()
        self._session = Session(registry, find_settings, self._publish, self._worker.may_go_on)
        self._was_shut_down = False
        self._on(types.INITIALIZED, self._start)
        self._on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._take_folders)
        self._on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda _: self._worker.tell(self._session.look_at_disk))
        self._on(types.TEXT_DOCUMENT_DID_OPEN, partial(self._take_text, self._worker.tell))
        self._on(types.TEXT_DOCUMENT_DID_CHANGE, partial(self._take_text, self._worker.tell_of_edit))
        self._on(types.TEXT_DOCUMENT_DID_SAVE, self._saved)
        self._on(types.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        self._on(types.SHUTDOWN, self._shut_down)
        self._answer(types.TEXT_DOCUMENT_HOVER, self._explain)
        offered = types.CodeActionOptions(code_action_kinds=KINDS, resolve_provider=True)
        self._answer(types.TEXT_DOCUMENT_CODE_ACTION, lambda asked: self._actions.offers(asked), offered)
        self._answer(types.CODE_ACTION_RESOLVE, lambda offer: self._actions.resolve(offer))

    def serve(self, requests: BinaryIO, answers: BinaryIO) -> bool:
        """Until the editor leaves. True if it has shut the server down first."""

        def listen() -> None:
            try:
                self._editor.start_io(requests, answers)
            finally:
                self._worker.stop()

        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_a_fault)
        threading.Thread(target=listen, daemon=True).start()
        self._worker.run(self._session)
        return self._was_shut_down

    def _on(self, method: str, handle: Callable[[Any], None]) -> None:
        self._editor.feature(method)(lambda params: handle(params))  # pygls sets attributes on what it is given.

    def _answer(self, method: str, work_out: Callable[[Any], T], options: object = None) -> None:
        async def handle(params: Any) -> T:
            try:
                return await asyncio.wrap_future(self._worker.ask(partial(work_out, params)))
            except PortfixError as error:
                raise JsonRpcException(f"portfix: {error}", types.LSPErrorCodes.RequestFailed) from None

        self._editor.feature(method, options)(handle)

    @property
    def _actions(self) -> Actions:
        return Actions(self._session, self._editor.client_capabilities, self._editor.workspace.position_codec)

    def _start(self, params: object) -> None:
        for error in self._session.registry.errors:
            self._editor.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"portfix: {error}"))
        self._take_folders(params)

    def _take_folders(self, _: object) -> None:
        workspace = self._editor.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]
        self._worker.tell(partial(self._session.set_folders, list(filter(None, map(path_of, uris)))))

    def _take_text(
        self,
        tell: Callable[[Callable[[], None]], None],
        params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams,
    ) -> None:
        uri, version = params.text_document.uri, params.text_document.version
        path = path_of(uri)
        if path and language_of(path):
            source = source_of(path, self._editor.workspace.get_text_document(uri).source)
            tell(partial(self._session.put, Document(uri, version, source)))

    def _saved(self, params: types.DidSaveTextDocumentParams) -> None:
        self._worker.tell(partial(self._session.doubt, params.text_document.uri))
        self._worker.tell(self._session.look_at_disk)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        nothing = types.PublishDiagnosticsParams(params.text_document.uri, [])
        self._worker.tell(partial(self._session.close, params.text_document.uri))
        self._worker.tell(partial(self._editor.text_document_publish_diagnostics, nothing))

    def _shut_down(self, _: object) -> None:
        self._was_shut_down = True

    def _explain(self, params: types.HoverParams) -> types.Hover | None:
        if params.text_document.uri not in self._session.documents:
            return None
        report = self._session.report(params.text_document.uri)
        return explanation(report, params.position, self._session.registry, self._editor.workspace.position_codec)

    def _publish(self, report: Report) -> None:
        found = diagnostics(report, self._editor.workspace.position_codec)
        document = report.document
        self._editor.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(document.uri, found, document.version)
        )


def _is_a_fault(record: logging.LogRecord) -> bool:
    """pygls logs a traceback for a request that was only declined, and a warning for one that is cancelled late."""
    is_declined = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
    return record.levelno >= logging.ERROR and not is_declined
