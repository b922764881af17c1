"""What is in a folder. A project is walked twice, for what to check and for what to look into, but listed once."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from portfix.config.patterns import Patterns
from portfix.core.errors import PortfixError
from portfix.core.language import language_of
from portfix.workspace.git import Git
from portfix.workspace.reading import read_source


class Entry(NamedTuple):
    """A folder or a source file."""

    name: str
    place: str
    path: Path
    """For a link, the file that it leads to."""
    is_folder: bool


class Listing(NamedTuple):
    entries: list[Entry]
    names: frozenset[str]


class Listings:
    def __init__(self) -> None:
        self.listed: dict[Path, Listing] = {}
        self._ignored: dict[Path, set[str] | None] = {}
        self.files: dict[str, Path] = {}
        """The regular source files met so far. Dictionaries find the very same `Path` far sooner than an equal one."""
        self.links: dict[Path, list[Path]] = {}
        """For each file, the links to it that were met in other folders."""

    def of(self, folder: Path) -> Listing:
        """Takes a real path. Raises `OSError`."""
        if folder not in self.listed:
            with os.scandir(folder) as listing:
                found = dict(sorted((item.name, item) for item in listing))
            wanted = (item for item in found.values() if _is_a_real_folder(item) or language_of(item.path))
            self.listed[folder] = Listing([self._entry(item, folder) for item in wanted], frozenset(found))
        return self.listed[folder]

    def ignored_by_git(self, repository: Path) -> set[str] | None:
        """None if git cannot say."""
        if repository not in self._ignored:
            try:
                # git backtracks at each star too.
                is_slow = any(patterns.is_too_starry for patterns in ignore_files(repository, [".gitignore"]))
                self._ignored[repository] = None if is_slow else Git(repository).ignored()
            except PortfixError:
                self._ignored[repository] = None
        return self._ignored[repository]

    def _entry(self, item: os.DirEntry[str], folder: Path) -> Entry:
        # A link that leads nowhere keeps its own name, for the error message.
        is_followed = item.is_symlink() and os.path.exists(item.path)
        path = Path(os.path.realpath(item.path)) if is_followed else folder / item.name
        if is_followed and path.parent != folder:
            self.links.setdefault(path, []).append(folder / item.name)
        if item.is_file(follow_symlinks=False):
            self.files[item.path] = path
        return Entry(item.name, item.path, path, _is_a_real_folder(item))


def _is_a_real_folder(item: os.DirEntry[str]) -> bool:
    """Neither a link, nor one of Windows' junctions."""
    if sys.platform == "win32" and item.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return False
    return item.is_dir(follow_symlinks=False)


def ignore_files(folder: Path, names: Iterable[str]) -> Iterator[Patterns]:
    for name in names:
        try:
            lines = [line for line in read_source(folder / name).text.decode().splitlines() if line and line[0] != "#"]
        except PortfixError:
            continue
        if lines:
            yield Patterns(folder, lines)
