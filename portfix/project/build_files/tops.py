"""Finds the build that a script is part of. A library in the tree that supports ROCm makes no port of the rest."""

import re
from collections.abc import Sequence
from pathlib import Path

from portfix.core.language import Language, language_of
from portfix.core.source import Source

_PROJECT = re.compile(rb"(?im)^\s*project\s*\(")
_OF_OTHERS = re.compile(r"(?i)(third|3rd)[_-]?party|extern(als?)?|vendor(ed)?|deps|dependencies")


class Tops:
    def __init__(self, root: Path, scripts: Sequence[Source]) -> None:
        self._root = root
        self._tops = {(script.path.parent, language_of(script.path)) for script in scripts if _is_a_top(script)}

    def of(self, script: Path) -> Path:
        """The nearest folder where a build of the script's kind starts."""
        for folder in script.parents:
            is_of_others = _OF_OTHERS.fullmatch(folder.name) is not None
            if folder == self._root or is_of_others or (folder, language_of(script)) in self._tops:
                return folder
        return script.parent


def _is_a_top(script: Source) -> bool:
    name = script.path.name.lower()
    if language_of(script.path) is Language.CMAKE:
        return name == "cmakelists.txt" and _PROJECT.search(script.text) is not None
    return name in ("makefile", "gnumakefile") or name.startswith("setup")
