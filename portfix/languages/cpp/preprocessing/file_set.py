"""The C++ files of one run, each analysed once and only as far as some rule asks."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from portfix.core import reads
from portfix.core.language import UNIT_SUFFIXES
from portfix.core.paths import folder_of
from portfix.core.source import Source
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.cpp.preprocessing.loaders import loads_files, may_name
from portfix.languages.cpp.preprocessing.outline import Outline
from portfix.languages.cpp.preprocessing.platform import Platform
from portfix.languages.cpp.preprocessing.preprocessor import Preprocessor
from portfix.languages.file_tree import Tree, readable, scripts_in
from portfix.languages.migrations import Migrations
from portfix.languages.source_file import Memo
from portfix.toolkit.folder import Compat

_COLLECTS_SOURCES = re.compile(rb"glob|listdir|os\.walk")
MOST_NODES_KEPT = 1_000_000
"""Each takes about 130 bytes."""


class _Member(Protocol):
    is_header: bool

    def forget(self) -> None: ...


File = TypeVar("File", bound=_Member)


class FileSet(Memo, Generic[File]):
    def __init__(
        self, tree: Tree, open_file: Callable[[FileSet[File], Outline], File], compat: Compat | None = None
    ) -> None:
        """`compat` is for a tree in memory, which cannot hold the folder that serves it."""
        super().__init__()
        self._given_compat = compat
        self._migrations = Migrations(tree)
        self.tree = tree
        self.graph = IncludeGraph(tree)
        self.parsed: Counter[Path] = Counter()
        """The number of nodes in each file's trees."""
        self._open_file = open_file
        self._files: dict[Path, File] = {}
        self._opened: list[File] = []
        """The files, and the variants of them that rules have asked for."""
        self._preprocessors: dict[Platform, Preprocessor] = {}

    def file(self, path: Path) -> File:
        """Raises `PortfixError` if it cannot be read."""
        reads.note(reads.ANALYSIS, path)
        if (file := self._files.get(path)) is None:
            file = self._files[path] = reads.as_part_of(reads.ANALYSIS, path, lambda: self._open(path))
        return file

    def _open(self, path: Path) -> File:
        return self.open_anew(self.graph.outline(path) or self.graph.outline_anew(path))

    def open_anew(self, outline: Outline) -> File:
        self._opened.append(self._open_file(self, outline))
        return self._opened[-1]

    def release(self, path: Path) -> None:
        """Frees the trees of a file that nothing includes, and all trees when they have become too many."""
        if path in self._files and not self._files[path].is_header:
            self._files[path].forget()
            self.parsed.pop(path, None)
            for preprocessor in self._preprocessors.values():
                preprocessor.forget(path)
        if path in self._files and self.parsed.total() > MOST_NODES_KEPT:
            # All at once, since one file's analyses hold nodes of the others.
            for file in self._opened:
                file.forget()
            self._opened = list(self._files.values())
            self.parsed.clear()

    def compat(self, path: Path) -> Compat | None:
        """The toolkit that serves a file, if its tree was migrated."""
        if self._given_compat:
            return self._given_compat
        return self.memo(("compat", folder_of(path)), lambda: self._migrations.serving(path.parent))

    def is_hipified_by_torch(self, path: Path) -> bool:
        compat = self.compat(path)
        if compat and compat.has_dialect:
            return False
        return self.torch_script(path) is not None or self._is_loaded_by_torch(path)

    def _is_loaded_by_torch(self, path: Path) -> bool:
        """Whether a script in a source's folder, or in one above, may give it to PyTorch's `load`."""
        if path.suffix.lower() not in UNIT_SUFFIXES or path.suffix == ".hip":
            return False
        root = self.tree.root(path)
        folders = (folder for folder in path.parents if folder.is_relative_to(root))
        return any(may_name(script, path) for folder in folders for script in self._loaders_in(folder, root))

    def _loaders_in(self, folder: Path, root: Path) -> list[Source]:
        def by_folder() -> dict[Path, list[Path]]:
            found = defaultdict(list)
            for script in scripts_in(self.tree, root):
                if script.suffix == ".py":
                    found[script.parent].append(script)
            return found

        def search() -> list[Source]:
            scripts = self.memo(("Python by folder", root), by_folder).get(folder, ())
            return [source for path in scripts if (source := readable(self.tree, path)) and loads_files(source)]

        return self.memo(("loaders", folder, root), search)

    def torch_script(self, path: Path) -> Source | None:
        """The nearest `setup.py`, if it builds a PyTorch extension that may hold a file."""

        def nearest() -> Source | None:
            root = self.tree.root(path)
            places = (self.tree.locate(str(item / "setup.py")) for item in path.parents if item.is_relative_to(root))
            source = next((readable(self.tree, place) for place in places if place), None)
            return source if source and b"CUDAExtension" in source.text else None

        script = self.memo(("setup.py", folder_of(path)), nearest)
        if script is None or path.suffix == ".hip":
            return None
        is_listed = path.suffix.lower() not in UNIT_SUFFIXES or os.fsencode(path.name) in script.text
        return script if is_listed or _COLLECTS_SOURCES.search(script.text) else None

    def preprocessor(self, platform: Platform) -> Preprocessor:
        if platform not in self._preprocessors:
            self._preprocessors[platform] = Preprocessor(self.graph, platform)
        return self._preprocessors[platform]
