"""Walks folders as ruff does: past what git ignores and the settings exclude, and not through linked folders."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from portfix.disk.reading import read_source, repository_top
from portfix.errors import PortfixError
from portfix.language import language_of
from portfix.patterns import Patterns
from portfix.settings import DEFAULT_EXCLUDES, Settings
from portfix.source import COMPAT_FOLDER

_IGNORE_FILES = (".git/info/exclude", ".gitignore", ".ignore")
_NEVER_ENTERED = (".git", COMPAT_FOLDER)


def is_excluded(path: Path, settings: Settings) -> bool:
    """For a path that was named, and not met on a walk."""
    base = settings.origin.parent if settings.origin else Path.cwd()
    folders = path.relative_to(base).parts if path.is_relative_to(base) else ()
    if settings.exclude is None and DEFAULT_EXCLUDES.intersection(folders):
        return True
    return any(patterns.verdict(str(path), path.is_dir()) for patterns in _excludes(settings))


def walk(top: Path, settings_for: Callable[[Path], Settings], errors: list[PortfixError]) -> Iterator[Path]:
    """The source files below a folder. The folder itself was asked for, so no pattern excludes it."""
    repository = repository_top(top)
    above = [folder for folder in reversed(top.parents) if repository and folder.is_relative_to(repository)]
    waiting = [(top, _sparing(top, (patterns for folder in above for patterns in _ignore_files(folder))))]
    while waiting:
        folder, ignores = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            errors.append(PortfixError.from_os("read", error, folder))
            continue
        try:
            settings, is_usable = settings_for(folder), True
        except PortfixError as error:
            # A folder further down may have sound settings of its own.
            errors.append(error)
            settings, is_usable = Settings(), False
        names = {entry.name for entry in entries}
        if names & {".git", *_IGNORE_FILES}:
            ignores = [*([] if ".git" in names else ignores), *_ignore_files(folder)]
        excludes = _sparing(top, _excludes(settings))
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            if is_folder and (
                entry.name in _NEVER_ENTERED or (settings.exclude is None and entry.name in DEFAULT_EXCLUDES)
            ):
                continue
            if not (is_folder or (is_usable and language_of(entry.path))):
                continue
            if any(patterns.verdict(entry.path, is_folder) for patterns in excludes):
                continue
            if settings.respect_gitignore and _is_ignored(entry.path, is_folder, ignores):
                continue
            if is_folder:
                waiting.append((folder / entry.name, ignores))
            else:
                # A link that leads nowhere keeps its own name, for the error message.
                is_followed = entry.is_symlink() and os.path.exists(entry.path)
                yield Path(os.path.realpath(entry.path)) if is_followed else folder / entry.name


def _excludes(settings: Settings) -> list[Patterns]:
    return [patterns for patterns in (settings.exclude, *settings.extend_exclude) if patterns]


def _sparing(top: Path, lists: Iterable[Patterns]) -> list[Patterns]:
    return [patterns.sparing(str(top)) for patterns in lists]


def _is_ignored(path: str, is_folder: bool, ignores: list[Patterns]) -> bool:
    verdicts = (patterns.verdict(path, is_folder) for patterns in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _ignore_files(folder: Path) -> Iterator[Patterns]:
    for name in _IGNORE_FILES:
        try:
            lines = [line for line in read_source(folder / name).text.decode().splitlines() if line and line[0] != "#"]
        except PortfixError:
            continue
        if lines:
            yield Patterns(folder, lines)
