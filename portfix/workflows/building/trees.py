"""Finds the tree that a compiled file belongs to, and tells the user's own files from those that a build writes."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.toolkit.nvcc import record
from portfix.toolkit.nvcc.cache import place_for
from portfix.workspace.git import Git
from portfix.workspace.reading import repository_top
from portfix.workspace.writing import write_whole

_OF_A_BUILD_FOLDER = ("CMakeCache.txt", "meson-private", "config.status")
_OF_A_TREE = ("CMakeLists.txt", "meson.build", "configure", "configure.ac", "setup.py")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_SAYS_GENERATED = re.compile(
    rb"(?i)@generated|do not (edit|modify)( this file| by hand| manually|[ \t]*[^\w\s]|[ \t]*\r?\n)"
    rb"|\b(auto(matically)?[- ]?|file (is|was|has been) )generated|(//|\*) *(?-i:Generated|GENERATED) (by|from|file)"
)
_TOP_COMMENTS = re.compile(rb"(?s)(?:\xef\xbb\xbf)?(?>\s+|//[^\n]*|/\*.*?\*/|#[^\n]*)*")
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[^\n/]*")


def is_build_folder(folder: Path) -> bool:
    """One that was configured apart from the sources."""
    return _has_any(folder, _OF_A_BUILD_FOLDER) and not _has_any(folder, _OF_A_TREE)


def build_folder_above(path: Path) -> Path | None:
    return next(filter(is_build_folder, (path, *path.parents)), None)


def sources_of(build_folder: Path) -> Path | None:
    """The tree that CMake has configured it for."""
    with suppress(OSError):
        found = re.search(rb"(?m)^CMAKE_HOME_DIRECTORY:\w+=(.+)", (build_folder / "CMakeCache.txt").read_bytes())
        return Path(os.fsdecode(found[1])).resolve(strict=True) if found else None
    return None


class Trees:
    def __init__(self, named: Path | None) -> None:
        self._named = named
        self._here = Path.cwd()
        self._began = time.time()
        self.written: set[Path] = set()
        """By our fixes, and not by the build."""

    @property
    def start(self) -> Path:
        """Where the sources seem to be, before anything has been compiled."""
        if self._named or _is_project(self._here):
            return self._named or self._here
        is_new_build_folder = _is_project(self._here.parent) and not any(self._here.glob("*.cu"))
        return sources_of(self._here) or (self._here.parent if is_new_build_folder else self._here)

    def top_of(self, source: Path) -> Path:
        """A source that is reached through a link counts to the tree in which the link lies."""
        if self._named or source.is_relative_to(self._here):
            return self._named or self._here
        return _tree_around(source.parent).resolve()

    def is_users(self, top: Path) -> bool:
        """Or the user builds one project, which takes sources from another."""
        if self._named or self._here.is_relative_to(top) or top.is_relative_to(self._here):
            return True
        return not _is_project(self._here)

    def is_generated(self, path: Path, directories: Iterable[Path]) -> bool:
        """`directories` are those in which the build has run a compiler."""
        if path.match("portfix_*.h"):
            return False  # Our fixes keep their own helpers up to date.
        if build_folder_above(path) or path.with_name(f"{path.name}.in").exists():
            return True
        with suppress(OSError):
            comments = _TOP_COMMENTS.match(path.read_bytes()[:4096])
            if comments and _SAYS_GENERATED.search(_DIRECTIVE.sub(b"", comments[0])):
                return True
        return _is_made_by_make(path, {path.parent, *directories}) or self._was_written_by_a_build(path)

    def has_changed(self, path: Path) -> bool:
        """Since the build began, and not by a fix."""
        return path not in self.written and path.is_file() and self._began < path.stat().st_mtime <= time.time()

    def _was_written_by_a_build(self, path: Path) -> bool:
        """The cache remembers it, since the next build may leave the file alone."""
        mark = place_for("generated", (path, record.digest_of(path)))
        is_new = self.has_changed(path)
        top = repository_top(path.parent) if is_new else None
        if not is_new or (top and Git(top).tracks(path)):
            return mark.exists()
        with suppress(PortfixError):
            write_whole(mark, b"")
        return True


def _has_any(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _is_project(folder: Path) -> bool:
    return _has_any(folder, (*_OF_A_TREE, *_MAKEFILES)) and not is_build_folder(folder)


def _tree_around(folder: Path) -> Path:
    """The top of the nearest run of folders that have a build file, within the repository."""
    repository = repository_top(folder)
    top = None
    for place in (folder, *folder.parents):
        if _is_project(place):
            top = place
        elif top:
            break
        if place == repository:
            break
    return top or repository or folder


def _is_made_by_make(path: Path, folders: Iterable[Path]) -> bool:
    """Whether a Makefile has a rule with a recipe for it."""
    rule = re.compile(
        rb"(?m)^(?![\t#])(?:[^:=\n]*[ /])?%b(?: [^:=\n]*)?:(?!=).*\n\t" % re.escape(os.fsencode(path.name))
    )
    makefiles = [folder / name for folder in folders if not is_build_folder(folder) for name in _MAKEFILES]
    return any(os.access(file, os.R_OK) and rule.search(file.read_bytes()) for file in makefiles if file.is_file())
