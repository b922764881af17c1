"""Which toolkit serves which files of a tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from portfix.core import reads
from portfix.core.errors import PortfixError
from portfix.core.language import Language, language_of
from portfix.core.source import Source
from portfix.languages.file_tree import Tree, scripts_in
from portfix.toolkit.folder import Compat
from portfix.toolkit.hooks import NOTE, Hook, Installed, hook_in, recipe_in
from portfix.toolkit.scripts import FOR_PYTORCH

_MAY_HAVE_A_HOOK = (Language.MAKE, Language.CMAKE, Language.PYTHON)
_USUAL_BUILD_FILES = ("GNUmakefile", "makefile", "Makefile", "CMakeLists.txt", "setup.py")


class Migrations:
    """A tree is known by its note, by its hooks or by its copy of the toolkit, in that order."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._hooks: dict[Path, list[Hook]] = {}
        self._notes: dict[Path, Source | None] = {}
        self._toolkits: dict[Path, Compat] = {}

    def serving(self, folder: Path) -> Compat | None:
        """None if the folder is in no migrated tree."""
        reads.note(reads.TOOLKIT, folder)
        found = reads.unnoted(lambda: self._search(folder))
        if found:
            reads.note(reads.SHARED, found.folder)
        return found and self._toolkits.setdefault(found.top, found)

    def _search(self, folder: Path) -> Compat | None:
        note = self._note_above(folder)
        if note:
            recipe = recipe_in(note)
            if recipe is None:  # While a tree is given a copy, an empty note overrules its old hooks.
                return Compat.above(self._tree, folder)
            return Installed(self._tree, note.path.parent, recipe, FOR_PYTORCH.encode() in note.text)
        copy = Compat.above(self._tree, folder)
        hooks = [hook for hook in self._hooks_round(folder) if folder.is_relative_to(hook.top)]
        nearest = max(hooks, key=lambda hook: len(hook.top.parts), default=None)
        if not (nearest and nearest.recipe) or (copy and not nearest.top.is_relative_to(copy.top)):
            return copy
        return Installed(self._tree, nearest.top, nearest.recipe, any(hook.script == FOR_PYTORCH for hook in hooks))

    def _note_above(self, folder: Path) -> Source | None:
        """The outermost one."""
        if folder not in self._notes:
            outer = self._note_above(folder.parent) if folder.parent != folder else None
            self._notes[folder] = outer or next(self._sources([folder / NOTE]), None)
        return self._notes[folder]

    def _hooks_round(self, folder: Path) -> list[Hook]:
        """Those that ask portfix. One in `src/` also serves `include/`, so the whole project is searched."""
        root = self._tree.root(folder / "any")
        if root not in self._hooks:
            inside = [path for path in scripts_in(self._tree, root) if language_of(path) in _MAY_HAVE_A_HOOK]
            above = [place / name for place in root.parents for name in _USUAL_BUILD_FILES]
            hooks = map(hook_in, self._sources([*inside, *above]))
            self._hooks[root] = [hook for hook in hooks if hook and hook.recipe]
        return self._hooks[root]

    def _sources(self, paths: Iterable[Path]) -> Iterator[Source]:
        for path in paths:
            if self._tree.locate(str(path)):
                with suppress(PortfixError):  # It is reported if it is checked itself.
                    yield self._tree.read(path)
