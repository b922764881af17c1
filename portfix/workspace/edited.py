"""The user's files as an editor has them: with the text that is not saved yet, and on a disk that goes on changing."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from portfix.config.settings import Settings
from portfix.core.errors import PortfixError
from portfix.core.source import Source
from portfix.workspace.discovery import is_excluded
from portfix.workspace.settings_files import FILE_NAMES, SettingsFinder
from portfix.workspace.workspace import Workspace

_STEERING_FILES = frozenset({*FILE_NAMES, ".gitignore", ".ignore"})


class EditedWorkspace(Workspace):
    def __init__(self, top: Path, finder: SettingsFinder, unsaved: Mapping[Path, Source]) -> None:
        """`unsaved` may change later, but a file that is not on disk has to be in it now."""
        self._top = top
        self._unsaved = unsaved
        self.may_go_on: Callable[[], None] = lambda: None
        """It is called all through a check, which it can end by raising."""
        super().__init__([top], finder)
        self._new = {str(path): path for path in unsaved if path.is_relative_to(top) and not path.exists()}
        self.paths = sorted({*self.paths, *filter(self._is_wanted, self._new.values())}, key=Path.as_posix)

    def _is_wanted(self, path: Path) -> bool:
        try:
            return not is_excluded(path, self.settings(path))
        except PortfixError:  # It is reported when the file is checked.
            return False

    def locate(self, path: str) -> Path | None:
        return self._new.get(path) or super().locate(path)

    def read(self, path: Path) -> Source:
        self.may_go_on()
        source = self._unsaved.get(path)
        if source is None:
            return self.saved(path)
        self._limits(path).check_size(len(source.text), path)
        return source

    def saved(self, path: Path) -> Source:
        return super().read(path)

    def settings(self, path: Path) -> Settings:
        self.may_go_on()
        return super().settings(path)

    def consulted(self) -> Iterator[str]:
        """The files and folders on which the answers so far rest, also those that were looked for and missing."""
        yield from map(str, (*self._sources, *self.paths))
        yield from self._located
        for folder, listing in self._folders.listed.items():
            yield str(folder)
            yield from (os.path.join(folder, name) for name in listing.names & _STEERING_FILES)
        for folder in self._top.parents:
            yield from (os.path.join(folder, name) for name in _STEERING_FILES)
        for settings in set(self._settings.values()):
            yield from map(str, filter(None, (settings.origin, settings.compile_commands)))
