"""Walks folders as ruff does: past what git ignores and the settings exclude, and not through linked folders."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from portfix.config.patterns import Patterns
from portfix.config.settings import DEFAULT_EXCLUDES, Settings
from portfix.core.errors import PortfixError
from portfix.core.source import COMPAT_FOLDER
from portfix.workspace.git import Git
from portfix.workspace.listings import Entry, Listings, ignore_files
from portfix.workspace.reading import repository_top

_NEVER_ENTERED = (".git", COMPAT_FOLDER)


def is_excluded(path: Path, settings: Settings) -> bool:
    """For a path that was named, and not met on a walk."""
    base = settings.origin.parent if settings.origin else Path.cwd()
    folders = path.relative_to(base).parts if path.is_relative_to(base) else ()
    if settings.exclude is None and DEFAULT_EXCLUDES.intersection(folders):
        return True
    return any(patterns.verdict(str(path), path.is_dir()) for patterns in _excludes(settings))


def walk(
    top: Path,
    settings_for: Callable[[Path], Settings],
    errors: list[PortfixError],
    listings: Listings | None = None,
    submodules: list[Path] | None = None,
) -> Iterator[Path]:
    """The source files below a folder. The folder itself was asked for, so no pattern excludes it.

    Given a list for them, submodules go there and are not entered.
    """
    return _Walk(top, settings_for, errors, listings or Listings(), submodules).files()


class _Folder(NamedTuple):
    path: Path
    repository: Path | None
    ignores: list[Patterns]
    """Those of the files of patterns that hold there, the outermost first."""


@dataclass
class _Walk:
    top: Path
    settings_for: Callable[[Path], Settings]
    errors: list[PortfixError]
    listings: Listings
    submodules: list[Path] | None

    def files(self) -> Iterator[Path]:
        waiting = [self._start()]
        while waiting:
            folder = self._enter(waiting.pop())
            if folder is None:
                continue
            # Below a folder whose settings are faulty, another may have sound ones of its own.
            settings = self._settings(folder.path)
            for entry in self._wanted(folder, settings or Settings()):
                if entry.is_folder:
                    waiting.append(folder._replace(path=entry.path))
                elif settings:
                    yield entry.path

    def _start(self) -> _Folder:
        """The top, with what the folders above it in its repository ignore."""
        repository = repository_top(self.top)
        names = _ignore_names(repository, self.listings)
        ignores = []
        for folder in reversed(self.top.parents):
            if repository and folder.is_relative_to(repository):
                ignores += _sparing(self.top, ignore_files(folder, names))
        return _Folder(self.top, repository, ignores)

    def _enter(self, folder: _Folder) -> _Folder | None:
        """A folder with its own repository and patterns. None if it cannot be read, or is a submodule to pass by."""
        path, repository, ignores = folder
        try:
            names = self.listings.of(path).names
        except OSError as error:
            self.errors.append(PortfixError.from_os("read", error, path))
            return None
        if ".git" in names and path != repository:
            if self.submodules is not None and repository and Git(repository).is_submodule(path):
                self.submodules.append(path)
                return None
            repository, ignores = path, []
        present = [name for name in _ignore_names(repository, self.listings) if name in names]
        return _Folder(path, repository, [*ignores, *ignore_files(path, present)])

    def _settings(self, folder: Path) -> Settings | None:
        try:
            return self.settings_for(folder)
        except PortfixError as error:
            self.errors.append(error)
            return None

    def _wanted(self, folder: _Folder, settings: Settings) -> Iterator[Entry]:
        by_git = self.listings.ignored_by_git(folder.repository) if folder.repository else None
        excludes = _sparing(self.top, _excludes(settings))
        for entry in self.listings.of(folder.path).entries:
            if entry.is_folder and _is_passed_by(entry.name, settings):
                continue
            if excludes and any(patterns.verdict(entry.place, entry.is_folder) for patterns in excludes):
                continue
            if settings.respect_gitignore and _is_ignored(entry, by_git, folder.ignores):
                continue
            yield entry


def _is_passed_by(folder_name: str, settings: Settings) -> bool:
    return folder_name in _NEVER_ENTERED or (settings.exclude is None and folder_name in DEFAULT_EXCLUDES)


def _ignore_names(repository: Path | None, listings: Listings) -> tuple[str, ...]:
    """The files of patterns that git does not read for us."""
    return (".ignore",) if repository and listings.ignored_by_git(repository) is not None else (".gitignore", ".ignore")


def _excludes(settings: Settings) -> list[Patterns]:
    return [patterns for patterns in (settings.exclude, *settings.extend_exclude) if patterns]


def _sparing(top: Path, lists: Iterable[Patterns]) -> list[Patterns]:
    return [patterns.sparing(str(top)) for patterns in lists]


def _is_ignored(entry: Entry, by_git: set[str] | None, ignores: list[Patterns]) -> bool:
    if by_git and entry.place in by_git:
        return True
    for patterns in reversed(ignores):
        verdict = patterns.verdict(entry.place, entry.is_folder)
        if verdict is not None:
            return verdict
    return False
