"""Finds the settings file nearest to a folder, and lays the command line's options over it."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from portfix.config.settings import Settings, SettingsSchema
from portfix.core.errors import PortfixError
from portfix.platforms.rocm import installed_release
from portfix.workspace.reading import is_there, read_source

FILE_NAMES = (".portfix.toml", "portfix.toml", "pyproject.toml")


class SettingsFinder:
    def __init__(
        self,
        schema: SettingsSchema,
        overrides: Mapping[str, object],
        config: Path | None = None,
        isolated: bool = False,
    ) -> None:
        self._schema = schema
        self._overrides = _with_rocm_found(overrides)
        self._cwd = Path.cwd()
        self._searches = config is None and not isolated
        self._known: dict[Path, Settings | PortfixError] = {}
        self._fallback = (config and self._load(config)) or self._overridden(Settings())

    def for_folder(self, folder: Path) -> Settings:
        if not self._searches:
            return self._fallback
        if folder not in self._known:
            try:
                self._known[folder] = self._search(folder)
            except PortfixError as error:
                self._known[folder] = error
        found = self._known[folder]
        if isinstance(found, PortfixError):
            raise found
        return found

    def _search(self, folder: Path) -> Settings:
        prefix, parent = os.path.join(folder, ""), folder.parent
        for name in FILE_NAMES:
            if is_there(prefix + name) and (settings := self._load(folder / name)):
                return settings
        return self._fallback if parent == folder else self.for_folder(parent)

    def _load(self, path: Path) -> Settings | None:
        text = re.sub(r"\r\n?", "\n", read_source(path).text.decode())
        is_shared = path.name == "pyproject.toml"
        if is_shared and "portfix" not in text:
            return None
        try:
            document = tomllib.loads(text)
            tools = document.get("tool")
            own = tools.get("portfix") if isinstance(tools, dict) else None
            if own is None and is_shared:
                return None
            table = document if own is None or (not is_shared and len(document) > 1) else own
            if not isinstance(table, dict):
                raise PortfixError("`tool.portfix` must be a table")
            settings = self._schema.updated(Settings(), self._resolved(table), path.parent)
        except tomllib.TOMLDecodeError as error:
            raise PortfixError(f"invalid TOML: {error}", path) from None
        except RecursionError:
            raise PortfixError("invalid TOML: it is nested too deeply", path) from None
        except PortfixError as error:
            raise PortfixError(error.cause, path) from None
        return self._overridden(replace(settings, origin=path))

    def _resolved(self, table: Mapping[str, object]) -> Mapping[str, object]:
        """A file's `auto` is not looked up if the command line overrules it."""
        return _with_rocm_found(
            {**table, "rocm": self._overrides["rocm"]}
            if "rocm" in self._overrides and table.get("rocm") == "auto"
            else table
        )

    def _overridden(self, settings: Settings) -> Settings:
        return self._schema.updated(settings, self._overrides, self._cwd)


def _with_rocm_found(table: Mapping[str, object]) -> Mapping[str, object]:
    if table.get("rocm") != "auto":
        return table
    return {**table, "rocm": installed_release()}
