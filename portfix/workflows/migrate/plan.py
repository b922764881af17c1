"""Everything that a migration would change, in memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import Language, language_of
from portfix.core.paths import relative_name
from portfix.core.source import COMPAT_FOLDER, Source
from portfix.engine.changes import ChangeSet
from portfix.engine.fixing import Fixed
from portfix.languages.file_tree import Overlay, Tree, readable
from portfix.languages.migrations import Migrations
from portfix.toolkit.folder import Compat, Mode
from portfix.toolkit.headers import Usage, extras_for
from portfix.toolkit.hooks import Installed
from portfix.toolkit.recipe import Recipe
from portfix.workflows.migrate import hipify, hooking, notes, packages, pytorch
from portfix.workflows.migrate.build import EDITED_HOOK, Build, Destination
from portfix.workflows.migrate.folders import Folder
from portfix.workflows.migrate.usage import add_sources, has_gpu_code, has_no_cuda_left

Fixer = Callable[[ChangeSet], Fixed]
"""Makes the fixes on top of some changes."""


@dataclass(frozen=True)
class Choices:
    mode: Mode | None = None
    """None keeps the one that the tree has stored."""
    writes_every_header: bool = False
    is_external: bool | None = None
    """Whether the tree goes without a copy of the toolkit. With None, only a tree that has a copy keeps one."""
    adds_builds: bool = True
    compiled: tuple[Path, ...] = ()
    """If given, portfix's own toolkit has to serve only these. To read a large tree whole takes many seconds."""


@dataclass
class Migration:
    top: Path
    folder: Path
    fixed: Fixed
    """Its changes are all of the migration's."""
    recipe: Recipe
    """For portfix's own toolkit, if the tree has no copy."""
    is_external: bool
    builds: list[Build] = field(default_factory=list)
    hand_edited: list[Path] = field(default_factory=list)
    keeps_edited_scripts: bool = False
    has_pytorch_extension: bool = False
    is_left_to_hipify: bool = False
    """Whether it is an extension that needs no toolkit."""
    why_as_hip: str = ""
    """Empty if the sources are compiled as CUDA."""
    unwritten: int = 0
    """How many of its files could not be written."""


class Planner:
    def __init__(self, tree: Tree, top: Path, choices: Choices) -> None:
        self._tree = tree
        self._top = top
        self._choices = choices
        self._paths = [path for path in tree.files(tree.root(top / COMPAT_FOLDER)) if path.is_relative_to(top)]
        self._stored = self._stored_toolkits()
        self._folders = self._find_folders()
        self._is_external = self._goes_without_a_copy()
        self._scripts = list(filter(pytorch.may_build_kernels, self._sources(tree, self._paths, Language.PYTHON)))
        self._why_as_hip = self._reason_to_compile_as_hip()
        self._mode = Mode.HIP if self._why_as_hip else Mode.CUDA
        self._usage = Usage()
        self._add_usage(ChangeSet(), choices.compiled if choices.compiled and self._is_external else self._paths)
        self._refuse_what_cannot_be()

    def plan(self, fix: Fixer) -> Migration:
        without_a_toolkit = self._fixed_if_hipify_is_enough(fix)
        if without_a_toolkit:
            return Migration(
                self._top, self._folders[0].path, without_a_toolkit, Recipe(), is_external=True, is_left_to_hipify=True
            )
        self._add_what_no_source_shows()
        fixed = self._fix_under_the_toolkit(fix)
        changes = fixed.changes
        builds = self._hook(fixed) if self._choices.adds_builds else []
        if self._is_external:
            self._remove_copies(changes, builds)
        else:
            self._finish_copies(changes, builds)
        return Migration(
            self._top,
            self._folders[0].path,
            fixed,
            self._recipe(),
            self._is_external,
            builds,
            hand_edited=sorted(path for folder in self._folders for path in folder.hand_edited),
            keeps_edited_scripts=any(folder.keeps_its_scripts for folder in self._folders),
            has_pytorch_extension=bool(self._scripts),
            why_as_hip=self._why_as_hip,
        )

    # What the tree has, and what it is to have

    def _stored_toolkits(self) -> list[Compat]:
        """Those that serve the tree or a part of it now, the outermost first."""
        migrations = Migrations(self._tree)
        above = migrations.serving(self._top)
        if above and above.top != self._top:
            raise PortfixError(f"it is part of a migrated tree; migrate {above.top} instead", self._top)
        found = {above, *map(migrations.serving, {path.parent for path in self._paths})}
        return sorted(filter(None, found), key=lambda toolkit: toolkit.top)

    def _find_folders(self) -> list[Folder]:
        """The tree's own comes first. A part that was migrated by itself keeps its folder, which is updated too."""
        own = self._top / COMPAT_FOLDER
        others = [item.folder for item in self._stored if not isinstance(item, Installed) and item.folder != own]
        return [Folder(self._tree, path) for path in (own, *others)]

    def _goes_without_a_copy(self) -> bool:
        if self._choices.is_external is not None:
            return self._choices.is_external
        return not self._choices.writes_every_header and all(isinstance(item, Installed) for item in self._stored)

    def _reason_to_compile_as_hip(self) -> str:
        if self._choices.mode:
            return "you chose --as-hip" if self._choices.mode is Mode.HIP else ""
        stored = [item.mode for item in self._stored if isinstance(item, Installed)]
        stored += [folder.stored_mode for folder in self._folders if folder.stored_mode]
        if stored:
            return "the tree was migrated so" if stored[0] is Mode.HIP else ""
        if not self._is_external and any(folder.edit_that_keeps_the_mode(Mode.CUDA) for folder in self._folders):
            return "you have edited how the folder sets the build up"
        if has_no_cuda_left(self._tree, self._chosen_sources()):
            return "the tree has no CUDA left"
        return ""

    def _refuse_what_cannot_be(self) -> None:
        if self._choices.adds_builds and not self._stored:
            self._refuse_a_tree_without_gpu_code()
        for folder in self._folders:
            edited = None if self._is_external else folder.edit_that_keeps_the_mode(self._mode)
            if edited:
                cause = f"you have edited it, and --{self._mode.value} has to replace it; move it away"
                raise PortfixError(cause, edited)
        if self._is_external and not self._choices.adds_builds:
            self._refuse_a_part_with_another_toolkit()
        if self._mode is Mode.HIP:
            for script in filter(pytorch.has_hook, self._scripts):
                hook = relative_name(script.path, self._top)
                raise PortfixError(f"{hook} builds as CUDA; take out its lines that run hip.py first", self._top)

    def _refuse_a_part_with_another_toolkit(self) -> None:
        for stored in self._stored:
            if not isinstance(stored, Installed):
                cause = "the tree has this toolkit of its own; name the folder above it with --tree"
                raise PortfixError(cause, stored.folder)
            if stored.mode is not self._mode:
                raise PortfixError(f"it was migrated with --{stored.mode.value}; name it with --tree", stored.top)

    def _refuse_a_tree_without_gpu_code(self) -> None:
        sources = self._chosen_sources()
        if has_gpu_code(sources, self._usage) or self._inline_sources(self._tree, self._paths):
            return
        cause = "nothing to migrate: it has no CUDA or HIP source that portfix can read"
        for path in self._paths:
            if language_of(path) is Language.CPP and self._tree.may_edit(path):
                try:
                    self._tree.read(path)
                except PortfixError as error:
                    raise PortfixError(
                        f"{cause} ({relative_name(path, self._top)}: {error.cause})", self._top
                    ) from None
        if not (sources and (self._scripts or self._builds(self._tree))):
            raise PortfixError(cause, self._top)

    # The sources

    @staticmethod
    def _sources(tree: Tree, paths: Sequence[Path], language: Language) -> list[Source]:
        sources = [readable(tree, path) for path in paths if language_of(path) is language]
        return [source for source in sources if source]

    def _chosen_sources(self) -> list[Source]:
        return self._sources(self._tree, [path for path in self._paths if self._tree.may_edit(path)], Language.CPP)

    def _inline_sources(self, tree: Tree, paths: Sequence[Path]) -> list[Source]:
        return list(pytorch.inline_sources(tree, self._sources(tree, paths, Language.PYTHON)))

    def _add_usage(self, changes: ChangeSet, users: Sequence[Path]) -> None:
        current = Overlay(self._tree, changes.sources)
        sources = [*self._sources(current, users, Language.CPP), *self._inline_sources(current, users)]
        add_sources(self._usage, current, sources)

    def _add_what_no_source_shows(self) -> None:
        for folder in self._folders:  # What is there stays, for it may serve code from outside the tree.
            self._usage.headers.update(folder.headers_in_it())
        if self._choices.writes_every_header:
            self._usage.add_every_header()
        if self._scripts and self._mode is Mode.CUDA:
            self._usage.headers.update(pytorch.HEADERS)

    def _fixed_if_hipify_is_enough(self, fix: Fixer) -> Fixed | None:
        is_left_to_us = self._choices == Choices() and not self._stored and self._mode is Mode.CUDA
        if not (is_left_to_us and self._scripts):
            return None
        if not hipify.may_be_enough(self._scripts, self._usage, self._tree.settings(self._top / COMPAT_FOLDER)):
            return None
        if any(language_of(build.path) is not Language.PYTHON for build in self._builds(self._tree)):
            return None
        fixed = fix(ChangeSet())
        return fixed if hipify.is_enough(self._scripts, fixed.found) else None

    def _fix_under_the_toolkit(self, fix: Fixer) -> Fixed:
        # What PyTorch's hipify goes on building does not see the toolkit, so its sources have to be mended.
        earlier = fix(ChangeSet()) if self._scripts and self._mode is Mode.HIP and not self._stored else None
        changes = earlier.changes if earlier else ChangeSet()
        self._write_headers(changes)
        serves_pytorch = bool(self._scripts) and self._mode is Mode.CUDA
        with notes.as_if_migrated(changes, self._top, self._recipe() if self._is_external else None, serves_pytorch):
            fixed = fix(changes)
        if earlier:
            fixed.fixed.update(earlier.fixed)
        fixed_sources = [path for path in changes.files if not Compat.is_part(path)]
        if fixed_sources:  # A fix may have brought a name or a header.
            self._add_usage(changes, fixed_sources)
            self._write_headers(changes)
        return fixed

    # The toolkit and the hooks

    def _recipe(self) -> Recipe:
        """What a hook has asked for stays, for it may serve code from outside the tree."""
        extras = extras_for(self._usage, self._mode)
        extras -= {name for name in extras if any(path.as_posix().endswith(f"/{name}") for path in self._paths)}
        for stored in self._stored:
            if isinstance(stored, Installed) and stored.mode is self._mode:
                extras.update(stored.recipe.extras)
        return Recipe(self._mode, tuple(sorted(extras)))

    def _builds(self, tree: Tree) -> list[Build]:
        copies = () if self._is_external else tuple(folder.path for folder in self._folders)
        return hooking.builds(tree, self._paths, Destination(self._top, self._recipe(), copies))

    def _hook(self, fixed: Fixed) -> list[Build]:
        changes = fixed.changes
        builds = self._builds(Overlay(self._tree, changes.sources))
        hooking.make_edits(fixed, builds, self._tree)
        needs_a_note = self._is_external and all(build.obstacle for build in builds)
        notes.update(changes, self._tree, self._top, self._recipe() if needs_a_note else None)
        for part in {stored.top for stored in self._stored} - {self._top}:
            notes.update(changes, self._tree, part, None)
        copy = None if self._is_external or self._mode is Mode.HIP else self._folders[0].path
        packages.update(changes, self._tree, self._paths, [script.path for script in self._scripts], copy)
        return builds

    def _write_headers(self, changes: ChangeSet) -> None:
        if self._is_external:
            return
        for folder in self._folders:
            folder.write_headers(changes, self._usage, self._mode)
            if self._mode is Mode.HIP and folder.stored_mode is Mode.CUDA:
                folder.remove_the_dialect(changes, self._usage)

    def _finish_copies(self, changes: ChangeSet, builds: list[Build]) -> None:
        for folder in self._folders:
            folder.write_scripts(changes, None if self._choices.writes_every_header else builds)
        of_the_folder = frozenset(filter(Compat.is_part, changes.files))
        changes.bonds.add(of_the_folder)  # They include one another.
        changes.bonds.update(of_the_folder | {build.path} for build in builds if build.edits and of_the_folder)

    def _remove_copies(self, changes: ChangeSet, builds: list[Build]) -> None:
        copies = [folder for folder in self._folders if folder.path.is_dir()]
        if not (copies and self._choices.is_external and self._choices.adds_builds):
            return
        for build in builds:
            if build.obstacle == EDITED_HOOK:
                raise PortfixError("you have edited its hook, which needs the copy; take the hook out", build.path)
        for path in hooking.left_with_a_copy(Overlay(self._tree, changes.sources), self._paths):
            raise PortfixError("its hook needs the copy of the toolkit, and it is not to be changed", path)
        for folder in copies:
            folder.remove(changes)
