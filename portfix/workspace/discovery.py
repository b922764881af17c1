"""Walks folders as ruff does: past what git ignores and the settings exclude, and not through linked folders."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from portfix.config.patterns import Patterns
from portfix.config.settings import DEFAULT_EXCLUDES, Settings
from portfix.core.errors import PortfixError
from portfix.core.source import COMPAT_FOLDER
from portfix.workspace.git import Git
from portfix.workspace.listings import Listings, ignore_files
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
    listings, outermost = listings or Listings(), repository_top(top)
    above = [folder for folder in reversed(top.parents) if outermost and folder.is_relative_to(outermost)]
    names = _ignore_names(outermost, listings)
    waiting = [(top, outermost, _sparing(top, (item for folder in above for item in ignore_files(folder, names))))]
    while waiting:
        folder, repository, ignores = waiting.pop()
        try:
            listing = listings.of(folder)
        except OSError as error:
            errors.append(PortfixError.from_os("read", error, folder))
            continue
        if ".git" in listing.names and folder != repository:
            if submodules is not None and repository and Git(repository).is_submodule(folder):
                submodules.append(folder)
                continue
            repository, ignores = folder, []
        try:
            settings, is_usable = settings_for(folder), True
        except PortfixError as error:
            # A folder further down may have sound settings of its own.
            errors.append(error)
            settings, is_usable = Settings(), False
        ignores = [
            *ignores,
            *ignore_files(folder, filter(listing.names.__contains__, _ignore_names(repository, listings))),
        ]
        by_git = (repository and listings.ignored_by_git(repository)) or ()
        excludes = _sparing(top, _excludes(settings))
        for name, place, path, is_folder in listing.entries:
            if is_folder and (name in _NEVER_ENTERED or (settings.exclude is None and name in DEFAULT_EXCLUDES)):
                continue
            if excludes and any(patterns.verdict(place, is_folder) for patterns in excludes):
                continue
            if settings.respect_gitignore and (place in by_git or (ignores and _is_ignored(place, is_folder, ignores))):
                continue
            if is_folder:
                waiting.append((path, repository, ignores))
            elif is_usable:
                yield path


def _ignore_names(repository: Path | None, listings: Listings) -> tuple[str, ...]:
    """The files of patterns that git does not read for us."""
    return (".ignore",) if repository and listings.ignored_by_git(repository) is not None else (".gitignore", ".ignore")


def _excludes(settings: Settings) -> list[Patterns]:
    return [patterns for patterns in (settings.exclude, *settings.extend_exclude) if patterns]


def _sparing(top: Path, lists: Iterable[Patterns]) -> list[Patterns]:
    return [patterns.sparing(str(top)) for patterns in lists]


def _is_ignored(path: str, is_folder: bool, ignores: list[Patterns]) -> bool:
    verdicts = (patterns.verdict(path, is_folder) for patterns in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)
