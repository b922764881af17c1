"""Everything that a migration would change, in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from portfix.core.errors import PortfixError
from portfix.core.generated import is_untouched, stamped
from portfix.core.language import Language, language_of
from portfix.core.model import Edit, StandIn
from portfix.core.source import COMPAT_FOLDER, Source
from portfix.engine.changes import ChangeSet, FileChange
from portfix.engine.fixing import Fixed
from portfix.languages.buildfiles.cmake import CMakeFile
from portfix.languages.buildfiles.make import MakeFile
from portfix.languages.file_tree import Overlay, Tree, readable
from portfix.platforms.compat import cuda
from portfix.platforms.compat.folder import Compat
from portfix.project.index import Project
from portfix.workflows.migrate import cmake, make
from portfix.workflows.migrate.build import Build
from portfix.workflows.migrate.headers import headers_for
from portfix.workflows.migrate.scripts import FOR_CMAKE, FOR_MAKE, WRAPPER, script
from portfix.workflows.migrate.usage import Usage

F = TypeVar("F")
Fixer = Callable[[ChangeSet], Fixed]
"""Makes the fixes on top of some changes."""
_NOTHING_IGNORED = "# A pattern further up, such as *.cmake, must not keep any of this out of a commit.\n!*\n"


@dataclass
class Migration:
    top: Path
    folder: Path
    fixed: Fixed
    """Its changes are all of the migration's."""
    builds: list[Build]
    hand_edited: list[Path]
    has_pytorch_extension: bool
    unwritten: int = 0
    """How many of its files could not be written."""


class Planner:
    def __init__(self, tree: Tree, top: Path, stand_ins: Sequence[StandIn], writes_everything: bool) -> None:
        self._tree = tree
        self._top = top
        self._existing = Compat.above(tree, top)
        self._folder = top / COMPAT_FOLDER
        self._stand_ins = [*cuda.stand_ins(), *stand_ins]
        self._paths = [path for path in tree.files(tree.root(self._folder)) if path.is_relative_to(top)]
        self._hand_edited: set[Path] = set()
        self._usage = Usage()
        if self._existing and self._existing.folder != self._folder:
            raise PortfixError(f"it is part of a migrated tree; migrate {self._existing.folder.parent} instead", top)
        if self._existing:
            self._usage.add_folder(self._existing)
        if writes_everything:
            self._usage.add_everything(self._stand_ins)

    def plan(self, fix: Fixer) -> Migration:
        # PyTorch builds an extension without the folder, so there the sources themselves have to be mended.
        has_extension = self._has_pytorch_extension()
        earlier = fix(ChangeSet()) if has_extension and not self._existing else None
        changes = earlier.changes if earlier else ChangeSet()
        self._write_headers(changes, self._paths)
        fixed = fix(changes)
        fixed.fixed.update(earlier.fixed if earlier else ())
        self._write_headers(changes, list(changes.files))
        builds = self._add_builds(changes)
        return Migration(self._top, self._folder, fixed, builds, sorted(self._hand_edited), has_extension)

    def _sources(self, tree: Tree, paths: Sequence[Path], language: Language) -> Iterator[Source]:
        return filter(None, (readable(tree, path) for path in paths if language_of(path) is language))

    def _has_pytorch_extension(self) -> bool:
        return any(b"cpp_extension" in item.text for item in self._sources(self._tree, self._paths, Language.PYTHON))

    def _write_headers(self, changes: ChangeSet, users: Sequence[Path]) -> None:
        current = Overlay(self._tree, changes.sources)
        self._usage.add_sources(current, self._sources(current, users, Language.CPP))
        for path, header in headers_for(self._usage, self._folder, self._stand_ins).items():
            self._write(changes, path, header.text, b"//", header.missing_from)

    def _write(
        self, changes: ChangeSet, path: Path, text: str, comment: bytes, missing: Callable[[str], str] = lambda _: ""
    ) -> None:
        """A file that was edited is only ever added to."""
        if (found := self._tree.locate(str(path))) not in (None, path):
            raise PortfixError("cannot write: it is reached through a symbolic link", path)
        old, new = self._tree.read(path) if found else None, stamped(text.encode(), comment)
        if old and not is_untouched(old):
            self._hand_edited.add(path)
            if addition := missing(old.text.decode()):
                end = len(old.text)
                changes.files[path] = FileChange.none_yet(old).edited([Edit(end, end, addition)])[0]
        elif old is None or old.text.replace(b"\r\n", b"\n") != new:
            changes.files[path] = FileChange(old, Source(path, new))

    def _add_builds(self, changes: ChangeSet) -> list[Build]:
        current = Overlay(self._tree, changes.sources)
        lists = self._build_files(current, Language.CMAKE, CMakeFile)
        builds = [
            *cmake.builds([file for file in lists if self._tree.may_edit(file.path)], self._folder),
            *make.builds(self._build_files(current, Language.MAKE, MakeFile), self._folder),
        ]
        builds = [build for build in builds if self._tree.may_edit(build.path)]
        uses_rocprim = any(header.startswith(("cub/", "thrust/")) for header in self._usage.headers)
        for name in {WRAPPER, *(build.script for build in builds)} if builds else {WRAPPER, FOR_CMAKE, FOR_MAKE}:
            self._write(changes, self._folder / name, script(name, uses_rocprim), b"#")
        self._write(changes, self._folder / ".gitignore", _NOTHING_IGNORED, b"#")
        for build in (item for item in builds if item.edits):
            changes.files[build.path] = changes.state_of(build.path, self._tree).edited(build.edits)[0]
            changes.bonds.add(frozenset({build.path, self._folder / build.script, self._folder / WRAPPER}))
        return sorted(builds, key=lambda build: build.path)

    def _build_files(self, tree: Tree, language: Language, kind: type[F]) -> list[F]:
        project = Project(tree)
        files = (project.file(source.path) for source in self._sources(tree, self._paths, language))
        return [file for file in files if isinstance(file, kind)]
