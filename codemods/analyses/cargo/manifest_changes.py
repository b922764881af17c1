"""Changes to several manifests, gathered so that each table is edited once."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from portfix.api import CargoFile, Edit
from portfix.languages.buildfiles import toml_editing

from .crates import Crate, Dependency


class ManifestChanges:
    def __init__(self) -> None:
        self._tables: dict[tuple[CargoFile, tuple[str, ...]], dict[str, Any]] = defaultdict(dict)

    def _values(self, crate: Crate, *keys: str) -> dict[str, Any]:
        assert crate.file
        return self._tables[crate.file, keys]

    def ask_for(self, dependency: Dependency, add: Iterable[str] = (), drop: Iterable[str] = ()) -> None:
        """Changes the `features` of a dependency."""
        values = self._values(dependency.user, *dependency.keys)
        features = _changed(values.get("features", dependency.own_features) or [], add, drop)
        was_written_empty = "features" in dependency.own and not dependency.own_features
        values["features"] = features if features or was_written_empty else None

    def define(self, crate: Crate, feature: str, add: Iterable[str] = (), drop: Iterable[str] = ()) -> None:
        """Changes an entry of `[features]`."""
        values = self._values(crate, "features")
        values[feature] = _changed(values.get(feature, crate.features.get(feature, [])), add, drop)

    def build_by_default(self, top: Crate, folders: list[str]) -> None:
        self._values(top, "workspace")["default-members"] = folders

    def add_default(self, dependency: Dependency, feature: str) -> None:
        self.define(dependency.user, "default", [forwarded(dependency, feature)])

    def turn_off_defaults(self, dependency: Dependency, keeping: Iterable[str]) -> None:
        """An heir cannot do that alone: the workspace has to, and its other heirs turn them on again."""
        template = dependency.template
        if template and template.uses_defaults:
            self._values(template.user, *template.keys)[template.defaults_key] = False
            for heir in template.heirs:
                if heir is not dependency:
                    self._values(heir.user, *heir.keys).setdefault(heir.defaults_key, True)
        is_implied = template and dependency.defaults_key not in dependency.own
        self._values(dependency.user, *dependency.keys)[dependency.defaults_key] = None if is_implied else False
        self.ask_for(dependency, keeping)

    @property
    def edits(self) -> list[Edit]:
        # A new `[features]` goes to the end of the file, after what is added to the last table.
        tables = sorted(self._tables.items(), key=lambda item: item[0][1] == ("features",))
        return [edit for (file, keys), values in tables for edit in toml_editing.update(file, keys, values)]


def forwarded(dependency: Dependency, feature: str) -> str:
    """The `?` keeps an optional dependency optional."""
    separator = "?/" if dependency.is_optional else "/"
    return f"{dependency.name}{separator}{feature}"


def _changed(old: list[str], add: Iterable[str], drop: Iterable[str]) -> list[str]:
    gone = set(drop)
    return [item for item in dict.fromkeys((*old, *add)) if item not in gone]
