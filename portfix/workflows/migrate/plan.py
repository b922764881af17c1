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
from portfix.core.paths import relative_name
from portfix.core.source import COMPAT_FOLDER, Source
from portfix.engine.changes import ChangeSet, FileChange
from portfix.engine.fixing import Fixed
from portfix.languages.buildfiles.cmake import CMakeFile
from portfix.languages.buildfiles.make import MakeFile
from portfix.languages.file_tree import Overlay, Tree, readable
from portfix.languages.python.file import PythonFile
from portfix.project.index import Project
from portfix.toolkit import cuda
from portfix.toolkit import scripts as toolkit
from portfix.toolkit.folder import Compat, family_header
from portfix.toolkit.headers import Usage, headers_for
from portfix.workflows.migrate import cmake, make, pytorch
from portfix.workflows.migrate.build import Build
from portfix.workflows.migrate.usage import add_every_header, add_sources, is_written_for_hip

F = TypeVar("F")
Fixer = Callable[[ChangeSet], Fixed]
"""Makes the fixes on top of some changes."""
_OLD_WRAPPER = "hipcc-wrapper"
_TO_THE_DRIVER = f'exec "$(python3 -B "$(dirname "$0")/{toolkit.DRIVER}")/bin/nvcc" "$@"\n'


@dataclass
class Migration:
    top: Path
    folder: Path
    fixed: Fixed
    """Its changes are all of the migration's."""
    builds: list[Build]
    hand_edited: list[Path]
    has_pytorch_extension: bool
    without_dialect: str
    """Why the sources are not compiled as CUDA, if they are not."""
    is_external: bool
    unwritten: int = 0
    """How many of its files could not be written."""


def installed_toolkit(stand_ins: Sequence[StandIn], has_dialect: bool = True) -> Path:
    """One that serves any tree."""
    usage, stand_ins, top = Usage(), [*cuda.stand_ins(), *stand_ins], Path("/")
    add_every_header(usage, stand_ins)
    headers = headers_for(usage, top, stand_ins, has_dialect)
    return toolkit.installed({str(path.relative_to(top)): header.text for path, header in headers.items()})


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
        # A part that was migrated by itself keeps its folder, which is brought up to date too.
        found = (Compat.above(tree, place) for place in {top, *(path.parent for path in self._paths)})
        self._stored = list({item.folder: item for item in found if item}.values())
        self._folders = sorted({self._folder, *(item.folder for item in self._stored)})
        for compat in self._stored:  # What is there stays, for it may serve code from outside the tree.
            self._usage.headers.update(filter(compat.has_header, cuda.listed_headers()))
        if writes_everything:
            add_every_header(self._usage, self._stand_ins)
        self._has_edited_scripts = any(
            self._is_edited(item.folder / name)
            for item in self._stored
            if not tree.locate(str(item.folder / toolkit.DRIVER / "nvcc.py"))
            for name in (_OLD_WRAPPER, toolkit.FOR_MAKE, toolkit.FOR_CMAKE)
        )
        self._has_extension = any(map(pytorch.may_build_kernels, self._sources(tree, self._paths, Language.PYTHON)))
        self._without_dialect = self._obstacle_to_the_dialect()

    def plan(self, fix: Fixer, is_external: bool = False, adds_builds: bool = True) -> Migration:
        """With an external toolkit, the sources are judged as if the folder were there, and it is not written."""
        if is_external and self._stored:
            way_out = "delete it, or leave out --external" if adds_builds else "name the folder above it with --tree"
            raise PortfixError(f"the tree has this toolkit of its own; {way_out}", self._stored[0].folder)
        if is_external and adds_builds and self._without_dialect:
            raise PortfixError(f"--external is for CUDA-only trees, and {self._without_dialect}", self._top)
        # What PyTorch's hipify goes on building does not see the folder, so the sources themselves have to be mended.
        earlier = fix(ChangeSet()) if self._has_extension and self._without_dialect and not self._existing else None
        self._usage.headers.update(pytorch.HEADERS if self._has_extension and not self._without_dialect else ())
        changes = earlier.changes if earlier else ChangeSet()
        self._write_headers(changes, self._paths)
        fixed = fix(changes)
        fixed.fixed.update(earlier.fixed if earlier else ())
        self._write_headers(changes, [path for path in changes.files if not Compat.is_part(path)])
        self._write_scripts(changes)
        builds = self._add_builds(changes, None if is_external else self._folder) if adds_builds else []
        for path in [path for path in changes.files if is_external and Compat.is_part(path)]:
            del changes.files[path]
        changes.bonds.add(frozenset(filter(Compat.is_part, changes.files)))  # They include one another.
        edited = sorted(self._hand_edited)
        return Migration(
            self._top, self._folder, fixed, builds, edited, self._has_extension, self._without_dialect, is_external
        )

    def _is_edited(self, path: Path) -> bool:
        return self._tree.locate(str(path)) is not None and not is_untouched(self._tree.read(path))

    def _obstacle_to_the_dialect(self) -> str:
        if self._existing and self._existing.has_dialect:
            return ""
        entries = (family_header(item.folder, cuda.IMPLICIT) for item in self._stored if not item.has_dialect)
        if self._has_edited_scripts or any(map(self._is_edited, entries)):
            return "you have edited how the folder sets the build up"
        sources = self._sources(self._tree, self._paths, Language.CPP)
        found = next((item for item in sources if is_written_for_hip(item, self._has_extension)), None)
        return f"{relative_name(found.path, self._top)} has code for HIP" if found else ""

    def _sources(self, tree: Tree, paths: Sequence[Path], language: Language) -> Iterator[Source]:
        return filter(None, (readable(tree, path) for path in paths if language_of(path) is language))

    def _write_headers(self, changes: ChangeSet, users: Sequence[Path]) -> None:
        current = Overlay(self._tree, changes.sources)
        add_sources(self._usage, current, self._sources(current, users, Language.CPP))
        add_sources(
            self._usage, current, pytorch.inline_sources(current, self._sources(current, users, Language.PYTHON))
        )
        for folder in self._folders:
            for path, header in headers_for(self._usage, folder, self._stand_ins, not self._without_dialect).items():
                self._write(changes, path, header.text, b"//", header.missing_from)

    def _write_scripts(self, changes: ChangeSet) -> None:
        """Those of format 1 work only together, so an edit to one keeps them all."""
        for folder in () if self._has_edited_scripts else self._folders:
            for name, text in toolkit.scripts().items():
                self._write(changes, folder / name, text, b"//" if name.endswith(".h") else b"#")
            if self._tree.locate(str(folder / _OLD_WRAPPER)):
                self._write(changes, folder / _OLD_WRAPPER, _TO_THE_DRIVER, b"#")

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

    def _add_builds(self, changes: ChangeSet, folder: Path | None) -> list[Build]:
        current, has_dialect = Overlay(self._tree, changes.sources), not self._without_dialect
        lists = self._build_files(current, Language.CMAKE, CMakeFile)
        builds = [
            *cmake.builds([file for file in lists if self._tree.may_edit(file.path)], folder),
            *make.builds(self._build_files(current, Language.MAKE, MakeFile), folder),
            *pytorch.builds(self._build_files(current, Language.PYTHON, PythonFile) if has_dialect else (), folder),
        ]
        builds = [build for build in builds if self._tree.may_edit(build.path)]
        scripts = [self._folder / name for name in toolkit.scripts()]
        for build in (item for item in builds if item.edits):
            changes.files[build.path] = changes.state_of(build.path, self._tree).edited(build.edits)[0]
            changes.bonds.update([frozenset({build.path, *scripts})] if folder else [])
        return sorted(builds, key=lambda build: build.path)

    def _build_files(self, tree: Tree, language: Language, kind: type[F]) -> list[F]:
        project = Project(tree)
        files = (project.file(source.path) for source in self._sources(tree, self._paths, language))
        return [file for file in files if isinstance(file, kind)]
