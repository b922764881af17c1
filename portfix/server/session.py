"""What the editor has open, and which findings still hold for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.core.model import Finding
from portfix.core.source import Source
from portfix.engine.registry import Registry
from portfix.server.project import OpenProject
from portfix.workspace.reading import repository_top
from portfix.workspace.settings_files import SettingsFinder


class Document(NamedTuple):
    uri: str
    version: int
    source: Source
    """Its path is the real one."""


class Report(NamedTuple):
    document: Document
    findings: list[Finding]
    errors: list[PortfixError]


@dataclass
class Session:
    registry: Registry
    find_settings: Callable[[], SettingsFinder]
    publish: Callable[[Report], None]
    may_go_on: Callable[[], None]
    """Raises to end a check that has become pointless."""
    documents: dict[str, Document] = field(default_factory=dict)
    """The one that was edited last is the last."""
    has_fresh_edits: bool = False
    """Whether their effect on other files is still to be worked out."""
    _folders: list[Path] = field(default_factory=list)
    _unsaved: dict[Path, Source] = field(default_factory=dict)
    _projects: dict[Path, OpenProject] = field(default_factory=dict)
    _reports: dict[str, Report] = field(default_factory=dict)

    def set_folders(self, folders: list[Path]) -> None:
        self._folders = folders
        self._projects.clear()
        self._reports.clear()

    def put(self, document: Document) -> None:
        path = document.source.path
        if document.uri not in self.documents and not path.exists():
            self._forget(self._top_of(path))
        self.close(document.uri)
        self.documents[document.uri] = document
        self._unsaved[path] = document.source

    def close(self, uri: str) -> None:
        self._reports.pop(uri, None)
        self.documents.pop(uri, None)
        self._unsaved.clear()
        self._unsaved.update((item.source.path, item.source) for item in self.documents.values())
        self.has_fresh_edits = True

    def doubt(self, uri: str) -> None:
        self._reports.pop(uri, None)

    @property
    def unchecked(self) -> list[str]:
        return [uri for uri in self.documents if uri not in self._reports]

    def look_at_disk(self) -> None:
        for top, project in list(self._projects.items()):
            if project.has_changed_on_disk():
                self._forget(top)

    def take_in_edits(self) -> None:
        """Too slow for each keystroke."""
        self.has_fresh_edits = False
        in_use = set(map(self._top_of, self._unsaved))
        for top, project in list(self._projects.items()):
            related = project.take_in_edits() if top in in_use else None
            if related is None:
                self._forget(top)
            else:
                self._drop_reports(related.__contains__)

    def report(self, uri: str) -> Report:
        """A new one is also published."""
        self.look_at_disk()
        if uri not in self._reports:
            document = self.documents[uri]
            try:
                findings, errors = self.project_of(document).check(document.source.path)
            except PortfixError as error:
                findings, errors = [], [error]
            except Exception as error:  # Or the file would be checked, and fail, without end.
                findings, errors = [], [PortfixError(f"portfix failed on this file: {error!r}")]
            self._reports[uri] = Report(document, findings, errors)
            self.publish(self._reports[uri])
        return self._reports[uri]

    def project_of(self, document: Document) -> OpenProject:
        path = document.source.path
        self._unsaved[path] = document.source  # Through a link, a file may be open twice.
        top = self._top_of(path)
        if top not in self._projects:
            self._projects[top] = OpenProject(top, self.registry, self.find_settings, self._unsaved)
            self._projects[top].workspace.may_go_on = self.may_go_on
        return self._projects[top]

    def _top_of(self, path: Path) -> Path:
        """The innermost of the editor's folders and the file's repository; without either, the file's folder."""
        holders = [top for top in (*self._folders, repository_top(path.parent)) if top and path.is_relative_to(top)]
        return max(holders, key=lambda top: len(top.parts), default=path.parent)

    def _forget(self, top: Path) -> None:
        self._projects.pop(top, None)
        self._drop_reports(lambda path: path.is_relative_to(top))

    def _drop_reports(self, is_affected: Callable[[Path], bool]) -> None:
        self._reports = {uri: item for uri, item in self._reports.items() if not is_affected(item.document.source.path)}
