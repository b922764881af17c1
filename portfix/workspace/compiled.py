"""The user's files as a build has seen them: only those that it read, each with the definitions that it got."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from portfix.config.settings import Settings
from portfix.toolkit.folder import OWN
from portfix.toolkit.nvcc.record import Unit
from portfix.workspace.discovery import is_excluded
from portfix.workspace.settings_files import SettingsFinder
from portfix.workspace.workspace import Workspace

_OF_CUDA_SOURCES = ("__CUDACC__", "__CUDA_ARCH__")


class CompiledWorkspace(Workspace):
    """Without a `top`, it holds just the files that were read, and none may be edited."""

    def __init__(
        self, top: Path | None, finder: SettingsFinder, units: Sequence[Unit], is_generated: Callable[[Path], bool]
    ) -> None:
        self._readers: dict[Path, list[Unit]] = defaultdict(list)
        self._as_compiled: dict[Path, Settings] = {}
        self._alike: dict[object, Settings] = {}
        super().__init__([top] if top else [], finder)
        self._top = top
        self._is_generated = is_generated
        self._is_own: dict[Path, bool] = {}
        self.is_frozen = False
        """Whether not even the user's own files may be edited."""
        for unit in units:
            for file in unit.files:
                self._readers[Path(file)].append(unit)

    def is_excluded(self, path: Path) -> bool:
        """By the user's own settings. What git ignores is compiled all the same."""
        settings = self.settings(path)
        return bool(settings.exclude or settings.extend_exclude) and is_excluded(path, settings)

    def files(self, root: Path) -> Sequence[Path]:
        return super().files(root) if self._top else sorted(self._readers)

    def may_edit(self, path: Path) -> bool:
        return not self.is_frozen and self.is_own(path)

    def is_own(self, path: Path) -> bool:
        if path not in self._is_own:
            self._is_own[path] = super().may_edit(path) and not self._is_generated(path)
        return self._is_own[path]

    def settings(self, path: Path) -> Settings:
        if path not in self._readers:
            return super().settings(path)
        if path not in self._as_compiled:
            self._as_compiled[path] = self._with_options(super().settings(path), self._readers[path])
        return self._as_compiled[path]

    def _with_options(self, own: Settings, units: list[Unit]) -> Settings:
        """A macro on which the units differ stays unknown."""
        defines = tuple(sorted(set.intersection(*map(_defines, units))))
        undefines = tuple(sorted(set.intersection(*map(_undefines, units))))
        folders = tuple(units[0].own_folders)
        key = (own, defines, undefines, folders)
        if key not in self._alike:
            self._alike[key] = replace(
                own,
                defines=(*defines, *own.defines),
                undefines=(*undefines, *own.undefines),
                include_paths=(*own.include_paths, *folders),
            )
        return self._alike[key]


def _defines(unit: Unit) -> set[str]:
    is_cuda = unit.capability and Path(unit.toolkit, OWN, "enter.h").exists()
    return {*unit.defines, f"__CUDA_ARCH__={unit.capability}0"} if is_cuda else set(unit.defines)


def _undefines(unit: Unit) -> set[str]:
    return set(unit.undefined) if unit.capability else {*unit.undefined, *_OF_CUDA_SOURCES}
