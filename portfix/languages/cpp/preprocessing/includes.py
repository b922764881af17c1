"""Which project file an `#include` means, and who includes whom. No build system is consulted."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TypeVar

from portfix.core import reads
from portfix.core.errors import PortfixError
from portfix.core.language import UNIT_SUFFIXES
from portfix.core.paths import by_parts, folder_of, is_within
from portfix.core.source import Source
from portfix.languages.cpp.preprocessing.cycles import Cycles
from portfix.languages.cpp.preprocessing.outline import Include, Outline, outline_of
from portfix.languages.cpp.preprocessing.root_index import RootIndex, included_names
from portfix.languages.cpp.tables import table
from portfix.languages.file_tree import Tree, readable
from portfix.languages.source_file import Memo
from portfix.languages.vendor_names import vendors_in
from portfix.platforms.target import Vendor

T = TypeVar("T")
_SHARED_FOLDERS = frozenset({"common", "inc", "include", "shared", "util", "utils"})


class IncludeGraph(Memo):
    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self._tree = tree
        self._outlines: dict[Path, Outline | None] = {}
        self._indexes: dict[str, RootIndex] = {}
        self._resolved: dict[tuple[str, str, bool], Path | None] = {}
        self._holds: dict[tuple[Path, str], bool] = {}
        self._included: dict[Path, set[Path]] = {}
        self._direct_includers: dict[Path, list[Path]] = {}
        self.cycles = Cycles(self._below)

    def outline(self, path: Path) -> Outline | None:
        """None for a file that is past a limit, or is not `readable`."""
        reads.note(reads.TEXT, path)
        reads.note(reads.PLACE, path)
        if path not in self._outlines:
            try:
                self._outlines[path] = self.outline_anew(path) if self.source(path) else None
            except PortfixError:
                self._outlines[path] = None
        return self._outlines[path]

    def outline_anew(self, path: Path) -> Outline:
        """Raises `PortfixError` for a file that is past a limit, or cannot be read."""
        outline, limits = outline_of(self._tree.read(path)), self._tree.settings(path).limits
        if outline.deepest_nesting > limits.nesting:
            raise limits.too_deep("`#if` directives", path)
        limits.check_brackets(outline.code, path)
        return outline

    def index(self, near: Path) -> RootIndex:
        return self.index_of(self._tree.root(near))

    def index_of(self, root: Path) -> RootIndex:
        if (name := str(root)) not in self._indexes:
            self._indexes[name] = RootIndex(self._tree, root)
        return self._indexes[name]

    def header(self, include: Include) -> Outline | None:
        path = self.resolve(include)
        return self.outline(path) if path else None

    def resolve(self, include: Include) -> Path | None:
        """None for a header from outside the project."""
        includer = include.outline.source.path
        reads.note(reads.INCLUDES, includer)
        return self._lookup(includer, include.name, include.angled)

    def lookup(self, includer: Path, name: str, angled: bool) -> Path | None:
        reads.note(reads.LOOKUP, includer, f"<{name}" if angled else f'"{name}')
        return self._lookup(includer, name, angled)

    def _lookup(self, includer: Path, name: str, angled: bool) -> Path | None:
        key = (folder_of(includer), name, angled)
        if key not in self._resolved:
            self._resolved[key] = reads.unnoted(lambda: self._search(includer, name, angled))
        return self._resolved[key]

    def includers(self, header: Path) -> list[Include]:
        """The directives that include a header directly, live or not."""

        def search() -> list[Include]:
            outlines = filter(None, map(self.outline, self.direct_includers(header)))
            includes = (include for outline in outlines for include in outline.includes)
            namesakes = (include for include in includes if include.name.lower().endswith(header.name.lower()))
            return [include for include in namesakes if self.resolve(include) == header]

        return self.memo(header, search)

    def dependents(self, header: Path) -> set[Path]:
        """Every file that includes a header, directly or not, on any platform."""
        reads.note(reads.ABOVE, header)
        return _reach([header], self._above, set()) - {header}

    def is_included_from(self, header: Path, suffix: str) -> bool:
        """Whether one of its `dependents` has a suffix."""
        reads.note(reads.INCLUDED_FROM, header, suffix)
        reached, seen = [header], {header}
        for path in reached:
            includers = [includer for includer in self._above(path) if includer not in seen]
            if any(includer.suffix == suffix for includer in includers):
                return True
            reached += includers
            seen.update(includers)
        return False

    def compiled_beside(self, path: Path) -> set[Path]:
        """The files that include one, and all that those include, on any platform."""
        reads.note(reads.BESIDE, path)
        return _reach(self.dependents(path), self._below, set())

    def included_by(self, paths: Iterable[Path]) -> set[Path]:
        """Some files and all that they include, on any platform."""
        starts = list(paths)
        for path in starts:
            reads.note(reads.BELOW, path)
        return _reach(starts, self._below, set())

    def is_unused_header(self, path: Path) -> bool:
        return path.suffix.lower() not in UNIT_SUFFIXES and not self.direct_includers(path)

    def compiled_with(self, path: Path, signs: Iterable[bytes]) -> list[Path]:
        """A file, and the files that hold a sign and share a translation unit with it or with one another."""
        lines = b"\n".join(signs).decode()
        group, above, below = [path], set[Path](), set[Path]()
        for member in group:
            reads.note(reads.BESIDE, member)
            reads.note(reads.BELOW, member)
            includers = _reach([member], self._above, above)
            for found in sorted(_reach(includers, self._below, below) - {path}, key=by_parts):
                if self.holds_any(found, lines) and self.outline(found):
                    group.append(found)
        return sorted(group, key=by_parts)

    def holds_any(self, path: Path, lines: str) -> bool:
        """Whether a file holds any of some texts, which are given one on each line."""
        reads.note(reads.HOLDS, path, lines)
        if (path, lines) not in self._holds:
            source = reads.unnoted(lambda: self.source(path))
            self._holds[path, lines] = source is not None and source.holds_any(lines.encode().splitlines())
        return self._holds[path, lines]

    def gathered(self, path: Path, own: Callable[[Source], set[T]], known: dict[Path, frozenset[T]]) -> frozenset[T]:
        """What a file has, together with all that it includes on any platform. `known` keeps the answers."""
        reads.note(reads.ANALYSIS, path)
        found = known.get(path)
        return reads.unnoted(lambda: self._gather(path, own, known)) if found is None else found

    def _gather(self, path: Path, own: Callable[[Source], set[T]], known: dict[Path, frozenset[T]]) -> frozenset[T]:
        if (found := known.get(path)) is None:
            members = self.cycles.around(path) or [path]
            found = frozenset[T]().union(*map(own, filter(None, map(self.source, members))))
            for header in set[Path]().union(*map(self._below, members)).difference(members):
                theirs = self._gather(header, own, known)
                found = theirs if found <= theirs else found | theirs
            known |= dict.fromkeys(members, found)
        return found

    def holding(self, text: str, near: Path) -> Iterator[Path]:
        """The files of a project that hold some text, and are within the limits."""
        return filter(self.outline, self.index(near).holding(text.encode()))

    def source(self, path: Path) -> Source | None:
        return readable(self._tree, path)

    def direct_includers(self, path: Path) -> list[Path]:
        """On any platform."""
        reads.note(reads.PARENTS, path)
        return self._above(path)

    def direct_includes(self, path: Path) -> set[Path]:
        """On any platform."""
        reads.note(reads.INCLUDES, path)
        return self._below(path)

    def resolved_names(self, path: Path) -> list[tuple[tuple[str, bool], Path]]:
        """Each include of a file that means one of the project's: its name, whether it is angled, and that file."""
        source = self.source(path)
        names = included_names(source) if source else []
        return [(name, found) for name in names if (found := self._lookup(path, *name))]

    def _above(self, path: Path) -> list[Path]:
        if (above := self._direct_includers.get(path)) is None:
            candidates = reads.unnoted(lambda: self.index(path).including(path.name))
            above = self._direct_includers[path] = [item for item in candidates if path in self._below(item)]
        return above

    def _below(self, path: Path) -> set[Path]:
        if (included := self._included.get(path)) is None:
            included = self._included[path] = {found for _, found in reads.unnoted(lambda: self.resolved_names(path))}
        return included

    def _search(self, includer: Path, name: str, angled: bool) -> Path | None:
        folders: list[str | Path] = list(self._tree.settings(includer).include_paths)
        if not angled:
            folders.insert(0, folder_of(includer))
        for folder in folders:
            if found := self._tree.locate(os.path.normpath(os.path.join(folder, name))):
                return found
        if angled and _is_from_outside(name):
            return None
        respelled = None if angled else self.index(includer).respelled(name)
        if respelled and not _is_from_outside(name):
            return self._search(includer, respelled, angled)
        return self._nearest_namesake(includer, name)

    def _nearest_namesake(self, includer: Path, name: str) -> Path | None:
        """None for a tie, unless it is between the back ends of a port."""
        tail, namesakes = self.index(includer).ending_in(name)
        candidates = [path for path in namesakes if path != includer]
        if len(candidates) == 1:
            return candidates[0]
        ranked = sorted((_distance(str(path).removesuffix(tail), includer), path) for path in candidates)
        nearest = [path for distance, path in ranked if distance == ranked[0][0]]
        if len(nearest) > 1 and self._tree.settings(includer).is_ported:
            shared = os.path.commonpath(nearest)
            nearest = [path for path in nearest if Vendor.AMD in vendors_in(os.path.relpath(path.parent, shared))]
        return nearest[0] if len(nearest) == 1 else None


def _is_from_outside(header: str) -> bool:
    """ggml's `vendors/cuda.h` is not what its `<cuda.h>` means."""
    return _is_listed("system-headers", header) or ("/" not in header and _is_listed("vendor-headers", header))


@cache
def _is_listed(kind: str, header: str) -> bool:
    return re.fullmatch(table("builtins")[kind], header) is not None


def _distance(folder: str, includer: Path) -> tuple[bool, int]:
    """A folder above the includer, or one for shared headers beside such a folder, beats a neighbour's own."""
    owner = os.path.dirname(folder) if os.path.basename(folder).lower() in _SHARED_FOLDERS else folder
    return not is_within(str(includer), owner), -len(os.path.commonpath([folder + os.sep, includer]))


def _reach(starts: Iterable[Path], neighbours: Callable[[Path], Iterable[Path]], seen: set[Path]) -> set[Path]:
    """What can be reached from `starts` and is not yet in `seen`, to which it is added."""
    waiting, new = list(starts), set()
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen.add(path)
            new.add(path)
            waiting += neighbours(path)
    return new
