"""The note that makes a tree known as migrated where no hook does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.generated import is_untouched, stamped
from portfix.core.source import Source
from portfix.engine.changes import ChangeSet, FileChange
from portfix.languages.file_tree import Tree
from portfix.toolkit.hooks import NOTE, note_for, recipe_in
from portfix.toolkit.recipe import Recipe
from portfix.toolkit.scripts import FOR_PYTORCH


@contextmanager
def as_if_migrated(changes: ChangeSet, top: Path, recipe: Recipe | None, serves_pytorch: bool) -> Iterator[None]:
    """The hooks depend on the fixes, so those are made under a note that is never written. No recipe means a copy."""
    text = note_for(recipe) if recipe else ""
    if serves_pytorch:
        text += f"# {FOR_PYTORCH}\n"
    changes.files[top / NOTE] = FileChange(None, Source(top / NOTE, text.encode()))
    try:
        yield
    finally:
        del changes.files[top / NOTE]


def update(changes: ChangeSet, tree: Tree, top: Path, recipe: Recipe | None) -> None:
    """Without a recipe, the note goes."""
    path = top / NOTE
    found = tree.locate(str(path))
    if found not in (None, path):
        raise PortfixError("cannot write: it is reached through a symbolic link", path)
    old = tree.read(path) if found else None
    if recipe == (old and recipe_in(old)):
        return
    if old and not is_untouched(old):
        raise PortfixError("you have edited it, and it no longer says how the tree is compiled; move it away", path)
    if recipe:
        changes.files[path] = FileChange(old, Source(path, stamped(note_for(recipe).encode(), b"#")))
    elif old:
        changes.removed[path] = old
