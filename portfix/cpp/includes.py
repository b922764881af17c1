"""Which project file an `#include` means, and who includes whom. No build system is consulted."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from portfix.cpp import SUFFIXES
from portfix.cpp.outline import Include, Outline
from portfix.cpp.tables import table
from portfix.errors import PortfixError
from portfix.source import Source
from portfix.tree import Tree

# Also matches inside comments. The index only narrows a search, so that does no harm.
_INDEXED = re.compile(rb'#[ \t]*(?:include[ \t]*["<](?:[^">\r\n]*[/\\])?([^">\r\n]+)|define[ \t]+(\w+))')


class RootIndex:
    """A quick survey of one project's files. Each part is built when it is first needed."""

    def __init__(self, tree: Tree, root: Path) -> None:
        self._tree = tree
        self._root = root

    @cached_property
    def by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in self._tree.files(self._root):
            found[path.name].append(path)
        return found

    @cached_property
    def sources(self) -> list[Source]:
        paths = (path for path in self._tree.files(self._root) if path.suffix.lower() in SUFFIXES)
        return [source for path in paths if (source := readable(self._tree, path))]

    @cached_property
    def _directives(self) -> dict[tuple[bytes, bytes], list[Path]]:
        found = defaultdict(list)
        for source in self.sources:
            for key in set(_INDEXED.findall(source.text)):
                found[key].append(source.path)
        return found

    def including(self, file_name: str) -> list[Path]:
        return self._directives.get((os.fsencode(file_name), b""), [])

    def defining(self, macro: str) -> list[Path]:
        return self._directives.get((b"", macro.encode()), [])


def readable(tree: Tree, path: Path) -> Source | None:
    """A file that is only looked into may be unreadable; it is reported if it is checked itself.

    Our own helper headers count as outside the project: what they do is no evidence of what the user means.
    """
    try:
        source = tree.read(path)
    except PortfixError:
        return None
    return None if source.is_generated else source


class IncludeGraph:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._outlines: dict[Path, Outline | None] = {}
        self._indexes: dict[Path, RootIndex] = {}
        self._resolved: dict[tuple[str, str, bool], Path | None] = {}
        self._includers: dict[Path, list[Include]] = {}

    def outline(self, path: Path) -> Outline | None:
        if path not in self._outlines:
            source = readable(self._tree, path)
            self._outlines[path] = Outline(source) if source else None
        return self._outlines[path]

    def index(self, near: Path) -> RootIndex:
        root = self._tree.root(near)
        if root not in self._indexes:
            self._indexes[root] = RootIndex(self._tree, root)
        return self._indexes[root]

    def header(self, include: Include) -> Outline | None:
        path = self.resolve(include)
        return self.outline(path) if path else None

    def resolve(self, include: Include) -> Path | None:
        """None for a header from outside the project."""
        includer = include.outline.source.path
        key = (os.path.dirname(includer), include.name, include.angled)
        if key not in self._resolved:
            self._resolved[key] = self._search(includer, include)
        return self._resolved[key]

    def includers(self, header: Path) -> list[Include]:
        """The directives that include a header directly, live or not."""
        if header not in self._includers:
            outlines = filter(None, map(self.outline, self.index(header).including(header.name)))
            self._includers[header] = [
                include
                for outline in outlines
                for include in outline.includes
                if include.name.endswith(header.name) and self.resolve(include) == header
            ]
        return self._includers[header]

    def dependents(self, header: Path) -> Iterator[Path]:
        """Every file that includes a header, directly or not."""
        seen, waiting = {header}, [header]
        while waiting:
            for include in self.includers(waiting.pop()):
                if (path := include.outline.source.path) not in seen:
                    seen.add(path)
                    waiting.append(path)
                    yield path

    def _search(self, includer: Path, include: Include) -> Path | None:
        folders = [*([] if include.angled else [includer.parent]), *self._tree.settings(includer).include_paths]
        for folder in folders:
            if found := self._tree.locate(os.path.normpath(os.path.join(folder, include.name))):
                return found
        if include.angled and re.fullmatch(table("builtins")["system-headers"], include.name):
            return None
        tail = os.sep + os.path.normpath(include.name).lstrip("./\\")
        namesakes = self.index(includer).by_name.get(os.path.basename(tail), [])
        candidates = [path for path in namesakes if str(path).endswith(tail) and path != includer]
        if include.angled and "/" not in include.name:
            # ggml's `vendors/cuda.h` is not what its `<cuda.h>` means.
            candidates = [
                path for path in candidates if not re.fullmatch(table("builtins")["vendor-headers"], path.name)
            ]
        ranked = sorted((-len(os.path.commonpath([path, includer])), path) for path in candidates)
        if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
            return None
        return ranked[0][1]
