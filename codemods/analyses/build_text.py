"""The text of a project's build files, for the options and names that they hold anywhere."""

import re
from collections.abc import Iterator
from pathlib import Path

from portfix.api import CppFile, Language
from portfix.core.language import language_of
from portfix.languages.file_tree import Tree, readable, scripts_in


def build_scripts(file: CppFile) -> list[str]:
    """Those of the project that a file is in, without their comments."""
    tree = file.project.tree
    root = tree.root(file.path)
    return file.project.memo(("build scripts", root), lambda: list(_read(tree, root)))


def _read(tree: Tree, root: Path) -> Iterator[str]:
    for path in filter(_is_for_building, scripts_in(tree, root)):
        if source := readable(tree, path):
            yield re.sub(r"(?m)(^|\s)#.*", "", source.text.decode())


def _is_for_building(path: Path) -> bool:
    return language_of(path) is not Language.PYTHON or path.name.startswith(("setup", "build"))
