"""The C++ files of one run, each analysed once and only as far as some rule asks."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from portfix.compat.folder import Compat
from portfix.cpp.file import CppFile
from portfix.cpp.includes import IncludeGraph
from portfix.cpp.outline import Outline
from portfix.cpp.platform import Platform
from portfix.cpp.preprocessor import Preprocessor
from portfix.source_file import Memo
from portfix.tree import Tree


class CppProject(Memo):
    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self.tree = tree
        self.graph = IncludeGraph(tree)
        self._files: dict[Path, CppFile] = {}
        self._preprocessors: dict[Platform, Preprocessor] = {}

    def file(self, path: Path) -> CppFile:
        """Raises `PortfixError` if it cannot be read."""
        if path not in self._files:
            self._files[path] = CppFile(self, self.graph.outline(path) or Outline(self.tree.read(path)))
        return self._files[path]

    def release(self, path: Path) -> None:
        """Frees the trees of a file that nothing includes."""
        if path in self._files and not self._files[path].is_header:
            del self._files[path]
            for preprocessor in self._preprocessors.values():
                preprocessor.forget(path)

    def compat(self, path: Path) -> Compat | None:
        """The compatibility folder that serves a file, if its tree was migrated."""

        def search() -> Compat | None:
            found = Compat.above(self.tree, path.parent)
            return found and self.memo(found.folder, lambda: found)

        return self.memo(("compat", path.parent), search)

    def preprocessor(self, platform: Platform) -> Preprocessor:
        if platform not in self._preprocessors:
            self._preprocessors[platform] = Preprocessor(self.graph, platform)
        return self._preprocessors[platform]

    def containing(self, text: str, near: CppFile) -> Iterator[CppFile]:
        """The files of a project that hold some text, `near` first."""
        yield near
        wanted = text.encode()
        for source in self.graph.index(near.path).sources:
            if wanted in source.text and source.path != near.path:
                yield self.file(source.path)

    def mentions(self, name: str, near: CppFile) -> Iterator[tuple[CppFile, Node]]:
        return ((file, node) for file in self.containing(name, near) for node in file.mentions(name))
