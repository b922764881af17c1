"""Reads the lines that `migrate` has put into a build file. They say where the toolkit is, and how it compiles."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.source import COMPAT_FOLDER, Files, Source
from portfix.toolkit import scripts
from portfix.toolkit.folder import Compat, Mode
from portfix.toolkit.nvcc.cache import cache_folder
from portfix.toolkit.recipe import Recipe, headers_of

NOTE = ".portfix-migrated"
"""The file that stands for a hook in a tree that has none."""
TOP_COMMENT = "# The migrated tree begins at"
TOP_LINE = re.compile(rb"(?m)^[ \t]*%b ((?:\.\./)*\.\.)[ \t]*\r?\n" % TOP_COMMENT.encode())

_COMMAND = re.compile(rb"(?m)^[^#\n]*portfix toolkit(?P<as_hip> --as-hip)?(?: --with (?P<extras>[\w/.:,]+))?")
_SCRIPT_OF_PORTFIX = re.compile(rb"(?m)^[^#\n]*/source/(?P<script>hip\.(?:mk|cmake|py))")
_SCRIPT_OF_A_COPY = re.compile(
    rb"(?m)^[^#\n]*?(?P<way_up>(?:\.\./)*)%b/(?P<script>hip\.(?:mk|cmake|py))" % COMPAT_FOLDER.encode()
)


@dataclass(frozen=True)
class Hook:
    top: Path
    """That of the tree which was migrated."""
    script: str
    recipe: Recipe | None
    """None if the hook leads to the tree's copy of the toolkit."""


def hook_in(source: Source) -> Hook | None:
    if not source.holds(b"portfix"):
        return None
    of_a_copy = _SCRIPT_OF_A_COPY.search(source.text)
    if of_a_copy:
        return Hook(_above(source, of_a_copy["way_up"]), of_a_copy["script"].decode(), None)
    of_portfix, recipe = _SCRIPT_OF_PORTFIX.search(source.text), recipe_in(source)
    if not (of_portfix and recipe):
        return None
    top_line = TOP_LINE.search(source.text)
    return Hook(_above(source, top_line[1] if top_line else b""), of_portfix["script"].decode(), recipe)


def _above(source: Source, way_up: bytes) -> Path:
    return Path(os.path.normpath(source.path.parent / way_up.decode()))


def recipe_in(source: Source) -> Recipe | None:
    command = _COMMAND.search(source.text)
    if not command:
        return None
    extras = command["extras"].decode().split(",") if command["extras"] else []
    return Recipe(Mode.HIP if command["as_hip"] else Mode.CUDA, tuple(extras))


def note_for(recipe: Recipe) -> str:
    return f"# `portfix migrate` has hooked no build file here. This says how the tree is compiled.\n{recipe.command}\n"


class Installed(Compat):
    """portfix's own toolkit, as it serves a tree that has no copy."""

    def __init__(self, tree: Files, top: Path, recipe: Recipe, serves_pytorch: bool) -> None:
        super().__init__(tree, top / COMPAT_FOLDER)
        self.recipe = recipe
        self.mode = recipe.mode
        self.serves_pytorch = serves_pytorch

    def __repr__(self) -> str:
        return f"Installed({self.top!r}, {self.recipe!r}, {self.serves_pytorch})"

    def on_disk(self) -> Path:
        return self._in_the_cache

    @cached_property
    def _in_the_cache(self) -> Path:
        try:
            return scripts.installed(self.recipe)
        except OSError as error:
            raise PortfixError.from_os("write", error, cache_folder()) from None

    def has_file(self, name: str) -> bool:
        return name in headers_of(self.recipe)

    def _read(self, name: str) -> str:
        return headers_of(self.recipe).get(name, "")
