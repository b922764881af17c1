"""Everything that a migration would change, in memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from portfix.core.errors import PortfixError
from portfix.core.language import Language, language_of
from portfix.core.paths import relative_name
from portfix.core.source import COMPAT_FOLDER, Source
from portfix.engine.changes import ChangeSet
from portfix.engine.fixing import Fixed
from portfix.languages.buildfiles.cmake import CMakeFile
from portfix.languages.buildfiles.make import MakeFile
from portfix.languages.file_tree import Overlay, Tree, readable
from portfix.languages.python.file import PythonFile
from portfix.project.index import Project
from portfix.toolkit.folder import Compat, Mode
from portfix.toolkit.headers import Usage
from portfix.toolkit.scripts import scripts
from portfix.workflows.migrate import cmake, make, pytorch
from portfix.workflows.migrate.build import Build
from portfix.workflows.migrate.folders import Folder
from portfix.workflows.migrate.usage import add_sources, has_no_cuda_left

F = TypeVar("F")
Fixer = Callable[[ChangeSet], Fixed]
"""Makes the fixes on top of some changes."""


@dataclass(frozen=True)
class Choices:
    mode: Mode | None = None
    """None keeps the one that the tree has stored."""
    writes_every_header: bool = False
    is_external: bool = False
    """The sources are then judged as if the folder were there, and it is not written."""
    adds_builds: bool = True


@dataclass
class Migration:
    top: Path
    folder: Path
    fixed: Fixed
    """Its changes are all of the migration's."""
    builds: list[Build]
    hand_edited: list[Path]
    has_pytorch_extension: bool
    why_as_hip: str
    """Empty if the sources are compiled as CUDA."""
    is_external: bool
    unwritten: int = 0
    """How many of its files could not be written."""


class Planner:
    def __init__(self, tree: Tree, top: Path, choices: Choices) -> None:
        self._tree = tree
        self._top = top
        self._choices = choices
        self._paths = [path for path in tree.files(tree.root(top / COMPAT_FOLDER)) if path.is_relative_to(top)]
        self._folders = self._find_folders()
        self._own = self._folders[0]
        self._has_extension = any(map(pytorch.may_build_kernels, self._sources(tree, self._paths, Language.PYTHON)))
        self._why_as_hip = self._reason_to_compile_as_hip()
        self._mode = Mode.HIP if self._why_as_hip else Mode.CUDA
        self._usage = self._first_usage()
        self._refuse_what_cannot_be()

    def plan(self, fix: Fixer) -> Migration:
        earlier = self._fix_for_hipify(fix)
        changes = earlier.changes if earlier else ChangeSet()
        self._write_headers(changes, self._paths)
        fixed = fix(changes)
        if earlier:
            fixed.fixed.update(earlier.fixed)
        fixed_sources = [path for path in changes.files if not Compat.is_part(path)]
        if fixed_sources:  # A fix may have brought a name or a header.
            self._write_headers(changes, fixed_sources)
        for folder in self._folders:
            folder.write_scripts(changes)
        builds = self._add_builds(changes) if self._choices.adds_builds else []
        of_the_folder = frozenset(filter(Compat.is_part, changes.files))
        if self._choices.is_external:
            for path in of_the_folder:
                del changes.files[path]
        else:
            changes.bonds.add(of_the_folder)  # They include one another.
        edited = sorted(path for folder in self._folders for path in folder.hand_edited)
        is_external = self._choices.is_external
        return Migration(
            self._top, self._own.path, fixed, builds, edited, self._has_extension, self._why_as_hip, is_external
        )

    def _find_folders(self) -> list[Folder]:
        """The tree's own comes first. A part that was migrated by itself keeps its folder, which is updated too."""
        own = self._top / COMPAT_FOLDER
        above = Compat.above(self._tree, self._top)
        if above and above.folder != own:
            raise PortfixError(f"it is part of a migrated tree; migrate {above.folder.parent} instead", self._top)
        found = [Compat.above(self._tree, place) for place in {path.parent for path in self._paths}]
        others = {compat.folder for compat in found if compat} - {own}
        return [Folder(self._tree, path) for path in (own, *sorted(others))]

    def _reason_to_compile_as_hip(self) -> str:
        if self._choices.mode:
            return "you chose --as-hip" if self._choices.mode is Mode.HIP else ""
        stored = [folder.stored_mode for folder in self._folders if folder.stored_mode]
        if stored:
            return "the tree was migrated so" if stored[0] is Mode.HIP else ""
        if any(folder.edit_that_keeps_the_mode(Mode.CUDA) for folder in self._folders):
            return "you have edited how the folder sets the build up"
        chosen = [path for path in self._paths if self._tree.may_edit(path)]
        if has_no_cuda_left(self._tree, self._sources(self._tree, chosen, Language.CPP)):
            return "the tree has no CUDA left"
        return ""

    def _first_usage(self) -> Usage:
        usage = Usage()
        for folder in self._folders:  # What is there stays, for it may serve code from outside the tree.
            usage.headers.update(folder.headers_in_it())
        if self._choices.writes_every_header:
            usage.add_every_header()
        if self._has_extension and self._mode is Mode.CUDA:
            usage.headers.update(pytorch.HEADERS)
        return usage

    def _refuse_what_cannot_be(self) -> None:
        for folder in self._folders:
            edited = folder.edit_that_keeps_the_mode(self._mode)
            if edited:
                raise PortfixError(
                    f"you have edited it, and --{self._mode.value} has to replace it; move it away", edited
                )
            if self._choices.is_external and folder.exists:
                way_out = "delete it, or leave out --external"
                if not self._choices.adds_builds:
                    way_out = "name the folder above it with --tree"
                raise PortfixError(f"the tree has this toolkit of its own; {way_out}", folder.path)
        if self._mode is Mode.CUDA:
            return
        if self._choices.is_external:
            raise PortfixError(f"--external compiles as CUDA, and {self._why_as_hip}; see --as-cuda", self._top)
        for script in self._sources(self._tree, self._paths, Language.PYTHON):
            if pytorch.has_hook(script):
                hook = relative_name(script.path, self._top)
                raise PortfixError(f"{hook} builds as CUDA; take out its lines that run hip.py first", self._top)

    def _fix_for_hipify(self, fix: Fixer) -> Fixed | None:
        """What PyTorch's hipify goes on building does not see the folder, so its sources have to be mended."""
        if self._has_extension and self._mode is Mode.HIP and not self._own.exists:
            return fix(ChangeSet())
        return None

    @staticmethod
    def _sources(tree: Tree, paths: Sequence[Path], language: Language) -> list[Source]:
        sources = [readable(tree, path) for path in paths if language_of(path) is language]
        return [source for source in sources if source]

    def _write_headers(self, changes: ChangeSet, users: Sequence[Path]) -> None:
        current = Overlay(self._tree, changes.sources)
        in_strings = pytorch.inline_sources(current, self._sources(current, users, Language.PYTHON))
        add_sources(self._usage, current, [*self._sources(current, users, Language.CPP), *in_strings])
        for folder in self._folders:
            folder.write_headers(changes, self._usage, self._mode)
            if self._mode is Mode.HIP and folder.stored_mode is Mode.CUDA:
                folder.remove_the_dialect(changes, self._usage)

    def _add_builds(self, changes: ChangeSet) -> list[Build]:
        current = Overlay(self._tree, changes.sources)
        folder = None if self._choices.is_external else self._own.path
        lists = self._build_files(current, Language.CMAKE, CMakeFile)
        builds = [
            *cmake.builds([file for file in lists if self._tree.may_edit(file.path)], folder),
            *make.builds(self._build_files(current, Language.MAKE, MakeFile), folder),
        ]
        if self._mode is Mode.CUDA:
            builds += pytorch.builds(self._build_files(current, Language.PYTHON, PythonFile), folder)
        builds = [build for build in builds if self._tree.may_edit(build.path)]
        for build in builds:
            self._make_edits(changes, build, folder)
        return sorted(builds, key=lambda build: build.path)

    def _make_edits(self, changes: ChangeSet, build: Build, folder: Path | None) -> None:
        if not build.edits:
            return
        changes.files[build.path], _ = changes.state_of(build.path, self._tree).edited(build.edits)
        if folder:
            changes.bonds.add(frozenset({build.path, *(folder / name for name in scripts())}))

    def _build_files(self, tree: Tree, language: Language, kind: type[F]) -> list[F]:
        project = Project(tree)
        files = [project.file(source.path) for source in self._sources(tree, self._paths, language)]
        return [file for file in files if isinstance(file, kind)]
