"""The C++ files of one run, each analysed once and only as far as some rule asks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from portfix.core.paths import folder_of
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.cpp.preprocessing.platform import Platform
from portfix.languages.cpp.preprocessing.preprocessor import Preprocessor
from portfix.languages.file_tree import Tree
from portfix.languages.source_file import Memo
from portfix.platforms.compat.folder import Compat

_MOST_NODES_KEPT = 700_000
"""Each takes about 130 bytes."""


class CppProject(Memo):
    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self.tree = tree
        self.graph = IncludeGraph(tree)
        self.parsed: Counter[Path] = Counter()
        """The number of nodes in each file's trees."""
        self._files: dict[Path, CppFile] = {}
        self._preprocessors: dict[Platform, Preprocessor] = {}

    def file(self, path: Path) -> CppFile:
        """Raises `PortfixError` if it cannot be read."""
        if (file := self._files.get(path)) is None:
            file = self._files[path] = CppFile(self, self.graph.outline(path) or self.graph.outline_anew(path))
        return file

    def release(self, path: Path) -> None:
        """Frees the trees of a file that nothing includes, and all trees when they have become too many."""
        if path in self._files and not self._files[path].is_header:
            self._files[path].forget()
            self.parsed.pop(path, None)
            for preprocessor in self._preprocessors.values():
                preprocessor.forget(path)
        if path in self._files and self.parsed.total() > _MOST_NODES_KEPT:
            # All at once, since one file's analyses hold nodes of the others.
            for file in self._files.values():
                file.forget()
            self.parsed.clear()

    def compat(self, path: Path) -> Compat | None:
        """The compatibility folder that serves a file, if its tree was migrated."""

        def search() -> Compat | None:
            found = Compat.above(self.tree, path.parent)
            return found and self.memo(found.folder, lambda: found)

        return self.memo(("compat", folder_of(path)), search)

    def preprocessor(self, platform: Platform) -> Preprocessor:
        if platform not in self._preprocessors:
            self._preprocessors[platform] = Preprocessor(self.graph, platform)
        return self._preprocessors[platform]

    def containing(self, text: str, near: CppFile) -> Iterator[CppFile]:
        """The files of a project that hold some text, `near` first."""
        yield near
        yield from (self.file(path) for path in self.graph.holding(text, near.path) if path != near.path)

    def mentions(self, name: str, near: CppFile) -> Iterator[tuple[CppFile, Node]]:
        return ((file, node) for file in self.containing(name, near) for node in file.mentions(name))
