"""What becomes of one build file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from portfix.core.model import Edit, Spanned
from portfix.core.paths import relative_name
from portfix.core.source import COMPAT_FOLDER, Source
from portfix.toolkit.hooks import TOP_COMMENT, TOP_LINE, Hook
from portfix.toolkit.recipe import Recipe

# The name is not ours on PyPI, so it must not be suggested.
HOW_TO_INSTALL = "The build for AMD needs portfix on PATH: pip install its wheel or the git+ URL of its repository"
EDITED_HOOK = "you have edited its hook"


@dataclass(frozen=True)
class Build:
    path: Path
    command: str
    """What builds for AMD."""
    script: str
    """The toolkit's file that its hook runs."""
    edits: tuple[Edit, ...] = ()
    """None if it was migrated before, or could not be."""
    obstacle: str = ""
    snippet: str = ""
    """What the user has to add, where there is an obstacle."""


@dataclass(frozen=True)
class Destination:
    """The toolkit that the hooks of a tree are to lead to."""

    top: Path
    recipe: Recipe
    copies: tuple[Path, ...]
    """The tree's folder, and those of parts that were migrated by themselves. None, if the hooks ask portfix."""

    def is_reached_by(self, hook: Hook) -> bool:
        if self.copies:
            return hook.recipe is None and hook.top / COMPAT_FOLDER in self.copies
        return (hook.top, hook.recipe) == (self.top, self.recipe)

    def way_to_the_copy(self, script: str, file: Path) -> str:
        return relative_name(self.copies[0] / script, file.parent)

    def top_comment(self, file: Path) -> list[str]:
        """The line by which `check` knows how far a hook in a lower folder reaches."""
        if self.copies or file.parent == self.top:
            return []
        return [f"{TOP_COMMENT} {relative_name(self.top, file.parent)}"]


def replacing(source: Source, old: Spanned, lines: list[str]) -> list[Edit]:
    """Puts lines in the place of a part of a hook, at its indent. The comment on the tree's top goes with the old."""
    indent = source.indent_at(old.start_byte)
    edits = [Edit.replace(old, f"\n{indent}".join(lines))]
    for comment in TOP_LINE.finditer(source.text):
        if comment.end() <= old.start_byte or comment.start() >= old.end_byte:
            edits.append(Edit(comment.start(), comment.end(), ""))
    return edits
