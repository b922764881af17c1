"""The files that an analysis can see. The engine reads through this interface and does no I/O of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from portfix.config.settings import Settings
from portfix.core import reads
from portfix.core.errors import PortfixError
from portfix.core.language import Language, language_of
from portfix.core.source import Files, Source
from portfix.platforms.target import RocmRange


class Tree(Files, Protocol):
    def root(self, path: Path) -> Path:
        """The top of the project that a file belongs to."""

    def files(self, root: Path) -> Sequence[Path]:
        """All source files of a project, also those that were not asked about."""

    def links(self, path: Path) -> Sequence[Path]:
        """The project's symbolic links to a file, from other folders than its own."""

    def settings(self, path: Path) -> Settings: ...

    def may_edit(self, path: Path) -> bool:
        """Whether the file is among those that the user asked to have fixed."""


def readable(tree: Tree, path: Path) -> Source | None:
    """A file that is only looked into may be unreadable; it is reported if it is checked itself.

    Our own helper headers count as outside the project: what they do is no evidence of what the user means.
    """
    try:
        source = tree.read(path)
    except PortfixError:
        return None
    return None if source.is_generated or source.is_hipified_copy else source


def scripts_in(tree: Tree, root: Path) -> list[Path]:
    """The files of a project that are no C++."""
    reads.note(reads.SCRIPTS, root)
    return [path for path in reads.unnoted(lambda: tree.files(root)) if language_of(path) is not Language.CPP]


@dataclass(frozen=True)
class Overlay:
    """A tree as it would be with some files changed or added."""

    base: Tree
    changed: Mapping[Path, Source]

    def locate(self, path: str) -> Path | None:
        found = self.base.locate(path)
        return found or self._by_name.get(path)

    @cached_property
    def _by_name(self) -> dict[str, Path]:
        return {str(path): path for path in self.changed}

    def read(self, path: Path) -> Source:
        return self.changed.get(path) or self.base.read(path)

    def root(self, path: Path) -> Path:
        return self.base.root(path)

    def files(self, root: Path) -> Sequence[Path]:
        return self.base.files(root)

    def links(self, path: Path) -> Sequence[Path]:
        return self.base.links(path)

    def settings(self, path: Path) -> Settings:
        return self.base.settings(path)

    def may_edit(self, path: Path) -> bool:
        return self.base.may_edit(path)


@dataclass(frozen=True)
class AnyTarget(Overlay):
    """A tree as if no ROCm release and no GPU had been chosen."""

    _widened: dict[Settings, Settings] = field(default_factory=dict)

    def settings(self, path: Path) -> Settings:
        own = self.base.settings(path)
        if own not in self._widened:
            self._widened[own] = replace(own, rocm=RocmRange(), is_rocm_chosen=True, arch=frozenset())
        return self._widened[own]


@dataclass(frozen=True)
class MemoryTree:
    """One project that exists only in memory."""

    top: Path
    contents: Mapping[Path, bytes]
    shared_settings: Settings = field(default_factory=Settings)

    def locate(self, path: str) -> Path | None:
        return Path(path) if Path(path) in self.contents else None

    def read(self, path: Path) -> Source:
        return Source.decode(path, self.contents[path])

    def root(self, path: Path) -> Path:
        return self.top

    def files(self, root: Path) -> Sequence[Path]:
        return sorted(self.contents)

    def links(self, path: Path) -> Sequence[Path]:
        return ()

    def settings(self, path: Path) -> Settings:
        return self.shared_settings

    def may_edit(self, path: Path) -> bool:
        return path in self.contents
