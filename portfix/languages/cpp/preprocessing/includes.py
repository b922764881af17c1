"""Which project file an `#include` means, and who includes whom. No build system is consulted."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

from portfix.core.errors import PortfixError
from portfix.core.language import UNIT_SUFFIXES, Language, language_of
from portfix.core.paths import folder_of, is_within
from portfix.core.source import Source
from portfix.core.words import needles, words_in
from portfix.languages.cpp.preprocessing.cycles import Cycles
from portfix.languages.cpp.preprocessing.definitions import may_define_function
from portfix.languages.cpp.preprocessing.outline import MOST_SOURCES_SHARED, Include, Outline, outline_of
from portfix.languages.cpp.tables import table
from portfix.languages.file_tree import Tree, readable
from portfix.languages.vendor_names import vendors_in
from portfix.platforms.target import Vendor

T = TypeVar("T")
# These need no lexing, and so also match in some comments. They only narrow a search, or widen a group.
_GAP = rb"(?>(?:[ \t\f\v]++|\\[ \t]*+(?:\r\n?|\n)|/\*(?>(?:[^*]|\*(?!/)){0,500})\*/)*)"
_INCLUDE = re.compile(rb'#(?<!//#)(?<!// #)%binclude%b(["<])([^">\r\n]+)' % (_GAP, _GAP))
_DEFINE = re.compile(rb"#%bdefine\b%b(\w+)" % (_GAP, _GAP))
_ALIAS = re.compile(rb"using\s+\w+(?=\s*[=/\[])|typedef\b[^;]*")
_SHARED_FOLDERS = frozenset({"common", "inc", "include", "shared", "util", "utils"})


class RootIndex:
    """A quick survey of one project's files. Each part is built when it is first needed."""

    def __init__(self, tree: Tree, root: Path) -> None:
        self._tree = tree
        self._root = root
        self._holders: dict[bytes, list[Path]] = {}
        self._function_definers: dict[str, list[Path]] = {}
        self._endings: dict[str, tuple[str, list[Path]]] = {}

    @cached_property
    def by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in self._tree.files(self._root):
            found[path.name].append(path)
        return found

    @cached_property
    def sources(self) -> list[Source]:
        paths = (path for path in self._tree.files(self._root) if language_of(path) is Language.CPP)
        return [source for path in paths if (source := readable(self._tree, path))]

    @cached_property
    def _includers(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for source in self.sources:
            for name in {name.rpartition("/")[2].lower() for name, _ in _included_names(source)}:
                found[name].append(source.path)
        return found

    @cached_property
    def _definers(self) -> dict[bytes, list[Path]]:
        found = defaultdict(list)
        for source in self.sources:
            for name in set(_DEFINE.findall(source.text)):
                found[name].append(source.path)
        return found

    @cached_property
    def aliases(self) -> frozenset[str]:
        """At least the words that some file declares as another name for a type, or as a macro."""
        statements = (text for source in self.sources for text in _ALIAS.findall(source.text))
        return frozenset(map(bytes.decode, {*self._definers, *words_in(b" ".join(statements))}))

    def ending_in(self, name: str) -> tuple[str, list[Path]]:
        """What an included name makes sure of a path's end, and the files whose paths end so."""
        if name not in self._endings:
            tail = os.sep + os.path.normpath(name).lstrip("./\\")
            namesakes = self.by_name.get(os.path.basename(tail), [])
            self._endings[name] = tail, [path for path in namesakes if str(path).endswith(tail)]
        return self._endings[name]

    def respelled(self, name: str) -> str | None:
        """An included name in the letter case of the project's files, where only a compiler on Windows finds one."""
        tail = "/" + name.lstrip("./")
        paths = (path.as_posix() for path in self._by_small_name.get(tail.rpartition("/")[2].lower(), ()))
        spellings = {path[-len(tail) :] for path in paths if path.lower().endswith(tail.lower())}
        if len(spellings) != 1 or tail in spellings:
            return None
        return name.removesuffix(tail[1:]) + spellings.pop()[1:]

    @cached_property
    def _by_small_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = defaultdict(list)
        for name, paths in self.by_name.items():
            found[name.lower()] += paths
        return found

    def holding(self, text: bytes) -> list[Path]:
        if text not in self._holders:
            is_in = needles(text).any_in
            self._holders[text] = [source.path for source in self.sources if is_in(source.text)]
        return self._holders[text]

    def defining_function(self, name: str) -> list[Path]:
        """At least those that do."""
        if name not in self._function_definers:
            outlines = (outline_of(self._tree.read(path)) for path in self.holding(name.encode()))
            self._function_definers[name] = [item.source.path for item in outlines if may_define_function(item, name)]
        return self._function_definers[name]

    def including(self, file_name: str) -> list[Path]:
        """In any letter case."""
        return self._includers.get(file_name.lower(), [])

    def defining(self, macro: str) -> list[Path]:
        return self._definers.get(macro.encode(), [])


@lru_cache(maxsize=MOST_SOURCES_SHARED)
def _included_names(source: Source) -> list[tuple[str, bool]]:
    return [(name.decode().replace("\\", "/"), mark == b"<") for mark, name in _INCLUDE.findall(source.text)]


class IncludeGraph:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._outlines: dict[Path, Outline | None] = {}
        self._indexes: dict[str, RootIndex] = {}
        self._resolved: dict[tuple[str, str, bool], Path | None] = {}
        self._includers: dict[Path, list[Include]] = {}
        self._included: dict[Path, set[Path]] = {}
        self._direct_includers: dict[Path, list[Path]] = {}
        self.cycles = Cycles(self.direct_includes)

    def outline(self, path: Path) -> Outline | None:
        """None for a file that is past a limit, or is not `readable`."""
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
        root = self._tree.root(near)
        if (name := str(root)) not in self._indexes:
            self._indexes[name] = RootIndex(self._tree, root)
        return self._indexes[name]

    def header(self, include: Include) -> Outline | None:
        path = self.resolve(include)
        return self.outline(path) if path else None

    def resolve(self, include: Include) -> Path | None:
        """None for a header from outside the project."""
        return self.lookup(include.outline.source.path, include.name, include.angled)

    def lookup(self, includer: Path, name: str, angled: bool) -> Path | None:
        key = (folder_of(includer), name, angled)
        if key not in self._resolved:
            self._resolved[key] = self._search(includer, name, angled)
        return self._resolved[key]

    def includers(self, header: Path) -> list[Include]:
        """The directives that include a header directly, live or not."""
        if header not in self._includers:
            outlines = filter(None, map(self.outline, self.index(header).including(header.name)))
            includes = (include for outline in outlines for include in outline.includes)
            namesakes = (include for include in includes if include.name.lower().endswith(header.name.lower()))
            self._includers[header] = [include for include in namesakes if self.resolve(include) == header]
        return self._includers[header]

    def dependents(self, header: Path) -> set[Path]:
        """Every file that includes a header, directly or not, on any platform."""
        return _reach([header], self._above, set()) - {header}

    def compiled_beside(self, path: Path) -> set[Path]:
        """The files that include one, and all that those include, on any platform."""
        return self.included_by(self.dependents(path))

    def included_by(self, paths: Iterable[Path]) -> set[Path]:
        """Some files and all that they include, on any platform."""
        return _reach(paths, self.direct_includes, set())

    def is_unused_header(self, path: Path) -> bool:
        return path.suffix.lower() not in UNIT_SUFFIXES and not self._above(path)

    def compiled_with(self, path: Path, matters: Callable[[Source], bool]) -> list[Path]:
        """A file, and the files that matter and share a translation unit with it or with one another."""
        group, above, below = [path], set[Path](), set[Path]()
        for member in group:
            includers = _reach([member], self._above, above)
            for found in sorted(_reach(includers, self.direct_includes, below) - {path}):
                source = self.source(found)
                if source and matters(source) and self.outline(found):
                    group.append(found)
        return sorted(group)

    def gathered(self, path: Path, own: Callable[[Source], set[T]], known: dict[Path, frozenset[T]]) -> frozenset[T]:
        """What a file has, together with all that it includes on any platform. `known` keeps the answers."""
        if (found := known.get(path)) is None:
            members = self.cycles.around(path) or [path]
            found = frozenset[T]().union(*map(own, filter(None, map(self.source, members))))
            for header in set[Path]().union(*map(self.direct_includes, members)).difference(members):
                theirs = self.gathered(header, own, known)
                found = theirs if found <= theirs else found | theirs
            known |= dict.fromkeys(members, found)
        return found

    def holding(self, text: str, near: Path) -> Iterator[Path]:
        """The files of a project that hold some text, and are within the limits."""
        return filter(self.outline, self.index(near).holding(text.encode()))

    def source(self, path: Path) -> Source | None:
        return readable(self._tree, path)

    def _above(self, path: Path) -> list[Path]:
        if (above := self._direct_includers.get(path)) is None:
            candidates = self.index(path).including(path.name)
            above = self._direct_includers[path] = [item for item in candidates if path in self.direct_includes(item)]
        return above

    def direct_includes(self, path: Path) -> set[Path]:
        """On any platform."""
        if (included := self._included.get(path)) is None:
            source = self.source(path)
            names = _included_names(source) if source else []
            found = (self.lookup(path, name, angled) for name, angled in names)
            included = self._included[path] = set(filter(None, found))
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
