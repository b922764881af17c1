"""The crates of a project and what they depend on. Cargo is never run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from portfix.api import CargoFile, Language
from portfix.core import reads
from portfix.core.errors import PortfixError
from portfix.languages.buildfiles.cargo import TomlString
from portfix.languages.buildfiles.file import Neighbours

from ...tables import table
from .versions import Version, compatible_part, holds_on_linux, names_a_version, numbers, satisfies, shown

_KINDS = ("dependencies", "dev-dependencies", "build-dependencies")


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _known_of(package: str, version: Version) -> dict[str, Any]:
    releases = table("crates").get(package, {})
    up_to_version = [key for key in releases if numbers(key) <= version]
    return _table(releases, max(up_to_version, key=numbers, default=""))


@dataclass(eq=False)
class Crate:
    """One in the project, a published one that the table knows, or one of which only the name is known."""

    crates: Crates
    name: str
    version: Version
    manifest: dict[str, Any]
    file: CargoFile | None = None
    source: str = ""

    @property
    def identity(self) -> object:
        """Features are unified among crates for which this is the same."""
        return self.file.path if self.file else (self.name, self.source, compatible_part(self.version))

    @property
    def label(self) -> str:
        return f"{self.name} {shown(self.version)}" if self.manifest and not self.file else self.name

    @cached_property
    def features(self) -> dict[str, list[str]]:
        return {name: _strings(entries) for name, entries in _table(self.manifest, "features").items()}

    @property
    def detects_version(self) -> bool:
        return bool(_known_of(self.name, self.version).get("detects"))

    @property
    def ignores_versions(self) -> bool:
        """Its own version features, if it has any left, lead nowhere."""
        return self.detects_version or any(item.crate.detects_version for item in self.dependencies)

    @cached_property
    def dependencies(self) -> list[Dependency]:
        """For a workspace, the entries that its members may inherit are among them."""
        platforms = [("target", platform) for platform in _table(self.manifest, "target")]
        found = []
        for place, kind in product([(), ("workspace",), *platforms], _KINDS):
            for name, entry in _table(self.manifest, *place, kind).items():
                own = entry if isinstance(entry, dict) else {"version": entry}
                found.append(Dependency(self, (*place, kind, name), own))
        return found

    @property
    def users(self) -> list[Dependency]:
        return [item for item in self.crates.dependencies if item.crate is self and not item.is_template]

    @cached_property
    def workspace(self) -> Crate | None:
        if not self.file:
            return None
        named = self.file.get("package", "workspace")
        folders = [self.file.path.parent / named] if isinstance(named, str) else self.file.path.parents
        return next((crate for crate in map(self.crates.at, folders) if crate and "workspace" in crate.manifest), None)

    def package_value(self, key: str) -> Any:
        value = _table(self.manifest, "package").get(key)
        if isinstance(value, dict) and self.workspace:
            return _table(self.workspace.manifest, "workspace", "package").get(key)
        return value

    @property
    def is_private(self) -> bool:
        return self.package_value("publish") in (False, [])

    @property
    def can_be_published(self) -> bool:
        """A registry takes no crate with a dependency that has only a path, or only a git address."""
        entries = ((item.template or item).own for item in self.dependencies if item.is_normal)
        return not self.is_private and all("version" in entry for entry in entries)

    @property
    def is_library(self) -> bool:
        """Whether other crates build on it. Otherwise it is the right place to choose a version."""
        if any(item.is_normal for item in self.users):
            return True
        is_program = self._has("src/main.rs") or ("bin" in self.manifest and not self._has("src/lib.rs"))
        if is_program or self.is_private:
            return False
        kinds = _strings(_table(self.manifest, "lib").get("crate-type"))
        return not kinds or any(kind in ("lib", "rlib", "dylib") for kind in kinds)

    def _has(self, name: str) -> bool:
        return bool(self.file and self.crates.project.tree.locate(str(self.file.path.parent / name)))

    def mentions(self) -> Iterator[Mention]:
        """Each place in its manifest that asks for a version feature."""
        assert self.file
        for item in self.dependencies:
            for place in self.file.strings(*item.keys, "features"):
                if names_a_version(place.value):
                    yield Mention(place, place.value, item)
        for feature in self.features:
            for place in self.file.strings("features", feature):
                name, _, wanted = place.value.rpartition("/")
                dependency = self._dependency_called(name.rstrip("?"))
                if names_a_version(wanted) and (dependency or not name):
                    yield Mention(place, wanted, dependency, feature)

    def _dependency_called(self, name: str) -> Dependency | None:
        return next((item for item in self.dependencies if item.name == name and not item.is_template), None)


class Mention(NamedTuple):
    place: TomlString
    feature: str
    dependency: Dependency | None
    """None for a feature of the crate itself."""
    inside: str | None = None
    """The feature that forwards to it; None if it stands on the dependency."""


@dataclass(eq=False)
class Dependency:
    user: Crate = field(repr=False)
    keys: tuple[str, ...]
    own: dict[str, Any]
    """What is written here, without what it inherits."""

    @property
    def name(self) -> str:
        """As its user calls it."""
        return self.keys[-1]

    @property
    def is_template(self) -> bool:
        return self.keys[0] == "workspace"

    @property
    def is_normal(self) -> bool:
        return self.keys[-2] == "dependencies" and not self.is_template

    @property
    def is_optional(self) -> bool:
        return self.own.get("optional") is True

    @property
    def is_on_linux(self) -> bool:
        return self.keys[0] != "target" or holds_on_linux(self.keys[1])

    @cached_property
    def template(self) -> Dependency | None:
        """The entry of `[workspace.dependencies]` that it inherits."""
        if self.own.get("workspace") is not True or self.is_template or not self.user.workspace:
            return None
        entries = self.user.workspace.dependencies
        return next((item for item in entries if item.is_template and item.name == self.name), None)

    @property
    def heirs(self) -> list[Dependency]:
        return [item for item in self.user.crates.dependencies if item.template is self]

    @property
    def own_features(self) -> list[str]:
        return _strings(self.own.get("features"))

    @property
    def defaults_key(self) -> str:
        return "default_features" if "default_features" in self.own else "default-features"

    @property
    def uses_defaults(self) -> bool:
        """An heir can turn them on, but not off."""
        own = self.own.get(self.defaults_key)
        if self.template:
            return own is True or self.template.uses_defaults
        return own is not False

    @property
    def requirement(self) -> str:
        return str((self.template or self).own.get("version", "*"))

    @cached_property
    def crate(self) -> Crate:
        if self.template:
            return self.template.crate
        crates = self.user.crates
        package = str(self.own.get("package", self.name))
        entry, holder = self._patched_entry(package)
        if holder.file and "path" in entry:
            local = crates.at(holder.file.path.parent / str(entry["path"]))
            if local:
                return local
        if source := entry.get("path") or entry.get("git") or entry.get("registry") or entry.get("workspace"):
            return Crate(crates, package, numbers(self.requirement), {}, source=str(source))
        return self._chosen_release(package)

    def _patched_entry(self, package: str) -> tuple[dict[str, Any], Crate]:
        """The entry that says where the crate comes from, and the crate in whose manifest that stands."""
        top = self.user.workspace or self.user
        patch = _table(top.manifest, "patch", "crates-io", package)
        if patch and "path" not in self.own and "git" not in self.own:
            return patch, top
        return self.own, self.user

    def _chosen_release(self, package: str) -> Crate:
        """Cargo takes the locked version or else the newest, but passes over those that lack a feature."""
        wanted = set(self.own_features)
        for entries in self.user.features.values():
            wanted.update(entry.replace("?", "").removeprefix(f"{self.name}/") for entry in entries if "/" in entry)
        versions = {name for name in wanted if name.startswith("rocm_")}
        releases = self.candidates(package)
        return next((release for release in releases if versions <= release.features.keys()), releases[0])

    def candidates(self, package: str) -> list[Crate]:
        """The published releases that it allows, in the order in which Cargo tries them."""
        crates, lowest = self.user.crates, (*numbers(self.requirement), 0, 0, 0)[:3]
        known = sorted({lowest, *map(numbers, table("crates").get(package, ()))}, reverse=True)
        allowed = [item for item in (*crates.locked(package, self.user), *known) if satisfies(item, self.requirement)]
        return [crates.published(package, version) for version in allowed or [lowest]]


class Crates:
    def __init__(self, project: Neighbours, near: Path) -> None:
        self.project = project
        self._near = near
        self._local: dict[Path, Crate | None] = {}
        self._published: dict[tuple[str, Version], Crate] = {}

    def at(self, folder: Path) -> Crate | None:
        """None also if its manifest is broken, which is reported when that file is checked."""
        if folder not in self._local:
            path = self.project.tree.locate(os.path.normpath(folder / "Cargo.toml"))
            if path and path.parent != folder:
                self._local[folder] = self.at(path.parent)
            elif path and (data := self._read(path)) is not None:
                file = self.project.file(path)
                assert isinstance(file, CargoFile)
                name = str(file.get("package", "name") or "workspace")
                # It is stored first, since it may be the workspace from which it inherits its version.
                crate = self._local[folder] = Crate(self, name, (), data, file)
                crate.version = numbers(str(crate.package_value("version")))
        return self._local.setdefault(folder, None)

    def _read(self, path: Path) -> dict[str, Any] | None:
        try:
            return self.project.memo(("toml", path), lambda: CargoFile(self.project, path).data)
        except PortfixError:
            return None

    def published(self, package: str, version: Version) -> Crate:
        return self._published.setdefault(
            (package, version), Crate(self, package, version, _known_of(package, version))
        )

    def locked(self, package: str, user: Crate) -> list[Version]:
        top = (user.workspace or user).file
        manifest = top.path if top else self._near
        path = self.project.tree.locate(str(manifest.with_name("Cargo.lock")))
        if not path or package not in table("crates"):
            return []
        entries = _table(self._read(path)).get("package")
        if not isinstance(entries, list):
            return []
        return [numbers(str(entry.get("version"))) for entry in map(_table, entries) if entry.get("name") == package]

    @cached_property
    def local(self) -> list[Crate]:
        paths = self.project.paths(Language.CARGO, self._near)
        return [crate for path in paths if (crate := self.at(path.parent))]

    @cached_property
    def dependencies(self) -> list[Dependency]:
        return [item for crate in self.local for item in crate.dependencies]

    @cached_property
    def concern_rocm(self) -> bool:
        """Most projects do not, and are spared the resolving."""
        words = (b"rocm", *(name.encode() for name in table("crates")))
        manifests = [crate.file.source.text for crate in self.local if crate.file]
        return any(word in manifest for manifest, word in product(manifests, words))


def crate_of(file: CargoFile) -> Crate:
    """Raises `PortfixError` if the manifest is no valid TOML."""
    project, manifest = file.project, file.data
    reads.share("crates")
    crates = project.memo(("crates", project.tree.root(file.path)), lambda: Crates(project, file.path))
    return crates.at(file.path.parent) or Crate(crates, "workspace", (), manifest, file)
