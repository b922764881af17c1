"""What the listing of a build for AMD says of a project's files. It may be partial or stale, and then says less."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from portfix.core.language import UNIT_SUFFIXES, Language, language_of
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.file_tree import readable
from portfix.platforms.target import Vendor
from portfix.project.scope import Scope
from portfix.workflows.verify.database import Entry
from portfix.workflows.verify.listings import Listing
from portfix.workspace.workspace import Workspace

_ABOUT_AMD = re.compile(rb"(?<![A-Za-z])(HIP(CC)?|ROCM|AMD(GCN)?|hip|rocm|amd(gcn)?)(?![a-z])")
_SWITCH = re.compile(r"(\w+_)?(USE|WITH|ENABLE|DISABLE)_\w+")


class _Options(NamedTuple):
    defines: frozenset[str]
    is_complete: bool
    """Whether the command brings no macros but those."""


class Listed:
    def __init__(self, listing: Listing, workspace: Workspace, root: Path, graph: IncludeGraph) -> None:
        self._listing = listing
        self._workspace = workspace
        self._root = root
        self._graph = graph
        self._entries = [item for item in listing.entries if listing.is_of_toolkit or item.vendor is not Vendor.NVIDIA]
        self._sources = {entry.source for entry in self._entries}
        self._scripts = list(filter(_is_a_build_script, workspace.files(root)))

    def follow(self, read: Scope) -> Scope:
        """`read` is what the build files say. They have the last word on all that the listing leaves open."""
        ported = set() if self._listing.is_of_toolkit else {self._root}
        if any(map(self._is_newer, self._scripts)):
            return Scope(read.compiled | self._sources, read.not_compiled, read.ported | ported)
        self._workspace.learn(self._root, include_paths=self._folders(self._entries))
        included = self._graph.included_by(self._sources)
        unlisted = [path for path in self._workspace.files(self._root) if _is_a_unit(path) and path not in included]
        absent = [path for path in unlisted if path not in read.compiled and self._is_surely_absent(path)]
        not_compiled = dict.fromkeys(absent, self._listing.name) | read.not_compiled
        self._teach(self._graph.included_by(path for path in unlisted if path not in not_compiled))
        return Scope(read.compiled | self._sources, not_compiled, read.ported | ported)

    def _is_newer(self, path: Path) -> bool:
        return path.exists() and path.stat().st_mtime > self._listing.time

    def _is_surely_absent(self, path: Path) -> bool:
        """Not one that is newer than the listing, that has a hipified copy in it, or that shows it is meant for AMD."""
        if path.suffix != ".cu" or self._is_newer(path) or path.stem in self._stems_of_copies:
            return False
        if not self._listing.is_whole and (self._stems_of_copies or self._listing.is_of_toolkit):
            return False  # Such a build compiles plain CUDA, so nothing tells its other sources apart.
        near = [path] if self._listing.is_whole else self._graph.included_by([path])
        name = path.relative_to(self._root).as_posix().encode()
        return not any(map(_ABOUT_AMD.search, (name, *self._texts(near))))

    @cached_property
    def _stems_of_copies(self) -> set[str]:
        """hipify may also put `hip` in the place of `cuda`."""
        own = {path.stem for path in self._workspace.files(self._root) if path.suffix == ".cu"}
        listed = (path.name.partition(".")[0] for path in self._sources if path.suffix == ".hip")
        return own & {
            stem for name in listed for stem in (name, name.replace("hip", "cuda"), name.removesuffix("_hip"))
        }

    def _teach(self, of_unlisted: set[Path]) -> None:
        """Gives each file the macros on which all the units that include it agree."""
        groups = defaultdict(list)
        for entry in self._entries:
            groups[self._options(entry)].append(entry.source)
        readers = defaultdict(list)
        for options, sources in groups.items():
            files = self._graph.included_by(sources)
            unset = self._switches_left_off(files, options)
            for path in files - of_unlisted.difference(sources):
                readers[path].append((options, unset))
        for path, own in readers.items():
            defines = frozenset.intersection(*(options.defines for options, _ in own))
            undefined = frozenset.intersection(*(unset for _, unset in own))
            self._workspace.learn_of_file(path, sorted(defines), sorted(undefined))

    def _options(self, entry: Entry) -> _Options:
        defines = frozenset(item for item in entry.defines if not item.startswith("__HIP_PLATFORM_AMD__="))
        return _Options(defines, not any(entry.values("-include", "-imacros", "-Wp,")))

    def _folders(self, entries: Iterable[Entry]) -> list[Path]:
        """The project's own that some commands search."""
        named = dict.fromkeys(item.directory / name for item in entries for _, name in item.values("-I", "-iquote"))
        return [folder for folder in dict.fromkeys(map(Path.resolve, named)) if folder.is_relative_to(self._root)]

    def _switches_left_off(self, files: set[Path], options: _Options) -> frozenset[str]:
        """The project's own, which some files test and nothing sets. A header that the build writes may set any."""
        outlines = list(filter(None, map(self._graph.outline, files)))
        quoted = (include for outline in outlines for include in outline.includes if not include.angled)
        unread = (include.name for include in quoted if not self._graph.resolve(include))
        if not options.is_complete or not all(name.startswith(("hip", "roc", "cu")) for name in unread):
            return frozenset()
        tests = (item for outline in outlines for item in outline.directives if "if" in item.keyword)
        tested = {token.text for directive in tests for token in directive.tokens}
        tested -= {define.partition("=")[0] for define in options.defines}
        return frozenset(filter(self._is_a_switch, tested))

    def _is_a_switch(self, name: str) -> bool:
        """One about AMD may be on in another of its configurations."""
        if not (name in self._given_by_scripts or _SWITCH.fullmatch(name)) or _ABOUT_AMD.search(name.encode()):
            return False
        return name not in self._generated and not self._graph.index(self._root / "any").defining(name)

    @cached_property
    def _given_by_scripts(self) -> set[str]:
        return {name.decode() for text in self._texts(self._scripts) for name in re.findall(rb"-D ?([A-Z]\w+)", text)}

    @cached_property
    def _generated(self) -> set[str]:
        """What a template of a header may define."""
        folders = {self._root, *(path.parent for path in self._workspace.files(self._root))}
        templates = (path for folder in folders for name in ("*.h*.in", "*.h*.cmake") for path in folder.glob(name))
        pattern = re.compile(rb"#\s*(?:cmakedefine(?:01)?|mesondefine|undef)\s+(\w+)")
        return {name.decode() for text in self._texts(templates) for name in pattern.findall(text)}

    def _texts(self, paths: Iterable[Path]) -> Sequence[bytes]:
        return [source.text for path in paths if (source := readable(self._workspace, path))]


def _is_a_unit(path: Path) -> bool:
    return path.suffix.lower() in UNIT_SUFFIXES


def _is_a_build_script(path: Path) -> bool:
    """Not one that CMake has written."""
    if any((folder / "CMakeCache.txt").exists() for folder in path.parents[:4]) and path.name != "CMakeLists.txt":
        return False
    return language_of(path) in (Language.CMAKE, Language.MAKE) or path.name in ("setup.py", "meson.build")
