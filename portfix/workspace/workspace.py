"""The user's files on disk, as the engine sees them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from portfix.config.limits import Limits
from portfix.config.settings import Settings
from portfix.core.errors import PortfixError
from portfix.core.language import language_of
from portfix.core.paths import folder_of, is_within
from portfix.core.source import Source
from portfix.platforms.target import RocmRange
from portfix.project.scope import Scope
from portfix.workspace.discovery import is_excluded, walk
from portfix.workspace.listings import Listings
from portfix.workspace.reading import is_there, read_source, repository_top
from portfix.workspace.settings_files import SettingsFinder


class Disk:
    """Each file is read once, so that all of a run sees one version of it."""

    def __init__(self) -> None:
        self._sources: dict[Path, Source] = {}
        self._folders = Listings()
        self._real_folders: dict[str, Path] = {}
        self._located: dict[str, Path | None] = {}

    def locate(self, path: str) -> Path | None:
        if path not in self._located:
            listed = self._folders.files.get(path)
            self._located[path] = listed or (self._real(path) if is_there(path) and os.path.isfile(path) else None)
        return self._located[path]

    def _real(self, path: str) -> Path:
        if os.name == "nt":  # Any letter case leads to the file, which has to have one name.
            return Path(os.path.realpath(path))
        folder, name = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = Path(os.path.realpath(folder))
        return Path(os.path.realpath(path)) if os.path.islink(path) else self._real_folders[folder] / name

    def read(self, path: Path) -> Source:
        if (source := self._sources.get(path)) is None:
            source = self._sources[path] = read_source(path, self._limits(path))
        return source

    def _limits(self, path: Path) -> Limits:
        return Limits()


class _Compiled(NamedTuple):
    defines: tuple[str, ...]
    undefined: tuple[str, ...]


class Workspace(Disk):
    """A `Tree`."""

    def __init__(self, given: Sequence[Path], finder: SettingsFinder, force_exclude: bool = False) -> None:
        super().__init__()
        self.errors: list[PortfixError] = []
        self.submodules: list[Path] = []
        """Those that were met and not named, and so are left out."""
        self.scope = Scope()
        self._finder = finder
        self._ports: tuple[str, ...] = ()
        self._as_ported: dict[Settings, Settings] = {}
        self._learnt: dict[Settings, Settings] = {}
        self._of_files: dict[Path, _Compiled] = {}
        self._as_listed: dict[tuple[Settings, _Compiled], Settings] = {}
        self._given = [Path(os.path.realpath(path)) for path in given]
        self._roots: dict[str, Path] = {}
        self._settings: dict[str, Settings] = {}
        self._listings: dict[Path, list[Path]] = {}
        self.given_folders = [top if top.is_dir() else top.parent for top in self._given]
        found = {path.as_posix(): path for item in given for path in self._discover(item, force_exclude)}
        self.paths = [found[name] for name in sorted(found)]
        """The files to check."""

    @cached_property
    def _editable(self) -> set[Path]:
        tops = list(map(str, self._given))
        return {path for path in self.paths if any(is_within(str(path), top) for top in tops)}

    def _discover(self, given: Path, force_exclude: bool) -> list[Path]:
        path = Path(os.path.realpath(given))
        try:
            os.stat(given)
            if force_exclude and is_excluded(path, self.settings(path)):
                return []
            if path.is_dir():
                return list(walk(path, self._finder.for_folder, self.errors, self._folders, self.submodules))
            if not language_of(os.path.abspath(given)):
                raise PortfixError(
                    "cannot check: going by its name, it is no C, C++, CUDA, HIP, Python or build file", path
                )
            return [path]
        except OSError as error:
            self.errors.append(PortfixError.from_os("read", error, Path(os.path.abspath(given))))
        except PortfixError as error:
            self.errors.append(error)
        return []

    def root(self, path: Path) -> Path:
        """The repository; or else the folder of the settings; or else what was given."""
        if (name := folder_of(path)) not in self._roots:
            folder, origin = path.parent, self.settings(path).origin
            tops = [*self.given_folders, origin.parent] if origin else self.given_folders
            holders = (top for top in tops if folder.is_relative_to(top))
            self._roots[name] = repository_top(folder) or min(holders, key=lambda top: len(top.parts), default=folder)
        return self._roots[name]

    def files(self, root: Path) -> Sequence[Path]:
        if root not in self._listings:
            # What the user excludes from checking is still read for its declarations.
            everything = Settings()
            found = set(walk(root, lambda _: everything, [], self._folders))
            found.update(path for path in self.paths if is_within(str(path), str(root)))
            self._listings[root] = sorted(found, key=Path.as_posix)
        return self._listings[root]

    def links(self, path: Path) -> Sequence[Path]:
        self.files(self.root(path))
        return self._folders.links.get(path, ())

    def settings(self, path: Path) -> Settings:
        known = self._as_built(path)
        if not self._ports or not str(path).startswith(self._ports):
            return known
        if known not in self._as_ported:
            self._as_ported[known] = replace(known, is_ported=True)
        return self._as_ported[known]

    def _as_built(self, path: Path) -> Settings:
        if (folder := folder_of(path)) not in self._settings:
            self._settings[folder] = self._finder.for_folder(path.parent)
        own = self._settings[folder]
        if self._of_files and path in self._of_files:
            return self._with_command(own, self._of_files[path])
        return self._learnt.get(own, own)

    def _with_command(self, own: Settings, compiled: _Compiled) -> Settings:
        """The user's macros come first, then the command's, and last those that the build files leave undefined."""
        if (own, compiled) not in self._as_listed:
            known = self._learnt.get(own, own)
            of_user = {*own.undefines, *(define.partition("=")[0] for define in own.defines)}
            defines = (*own.defines, *(item for item in compiled.defines if item.partition("=")[0] not in of_user))
            undefined = {*known.undefined_on_amd, *compiled.undefined} - {item.partition("=")[0] for item in defines}
            self._as_listed[own, compiled] = replace(known, defines=defines, undefined_on_amd=tuple(sorted(undefined)))
        return self._as_listed[own, compiled]

    def learn_of_file(self, path: Path, defines: Sequence[str], undefined: Sequence[str]) -> None:
        """What the commands that compile a file give it."""
        self._of_files[path] = _Compiled(tuple(defines), tuple(undefined))

    def learn(
        self,
        root: Path,
        defines: Sequence[str] = (),
        include_paths: Sequence[Path] = (),
        rocm: RocmRange | None = None,
        undefines: Sequence[str] = (),
    ) -> None:
        """Adds what the build says to the settings at the top of a project. Those of the user come first."""
        own, known = self._finder.for_folder(root), self.settings(root / "any")
        given = {define.partition("=")[0] for define in known.defines}
        self._learnt[own] = replace(
            known,
            defines=(*known.defines, *defines),
            undefined_on_amd=(*known.undefined_on_amd, *(name for name in undefines if name not in given)),
            include_paths=(*known.include_paths, *include_paths),
            rocm=(known.rocm & rocm if rocm and not own.is_rocm_chosen else None) or known.rocm,
            is_rocm_chosen=known.is_rocm_chosen or rocm is not None,
        )

    def learn_of_ports(self, tops: Iterable[Path]) -> None:
        self._ports = tuple(os.path.join(top, "") for top in tops)

    def is_named(self, path: Path) -> bool:
        return path in self._given

    def _limits(self, path: Path) -> Limits:
        return self.settings(path).limits

    def may_edit(self, path: Path) -> bool:
        return path in self._editable
