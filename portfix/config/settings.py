"""The settings in force for a file, and how they are read from a TOML table."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from portfix.config.limits import Limits
from portfix.config.patterns import Patterns
from portfix.core.errors import PortfixError, did_you_mean
from portfix.core.model import Severity
from portfix.core.prefix import Prefix
from portfix.platforms.target import IN_USE, RocmRange, Target, parse_architecture

DEFAULT_EXCLUDES = frozenset(
    {
        *(".git", ".hg", ".svn", ".venv", "venv", ".tox", ".nox", ".eggs", ".mypy_cache", ".ruff_cache"),
        *("__pycache__", "node_modules", "site-packages", "dist", "_build", "CMakeFiles", "_deps"),
    }
)
_RESERVED = ("std", "cuda", "hip", "cub", "hipcub", "thrust", "at", "c10", "torch")
_LIMITS = {"max-file-megabytes": "megabytes", "max-nesting": "nesting", "max-file-seconds": "seconds"}


@dataclass(frozen=True)
class Option:
    """A setting that a codemod declares for itself. The first choice is the default."""

    key: str
    choices: tuple[str, ...]
    description: str


@dataclass(frozen=True)
class Selection:
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Settings:
    origin: Path | None = None
    """The file that they were read from."""
    selections: tuple[Selection, ...] = ()
    """The settings file's, then the command line's."""
    per_file_ignores: tuple[tuple[Patterns, tuple[str, ...]], ...] = ()
    exclude: Patterns | None = None
    """None for `DEFAULT_EXCLUDES`."""
    extend_exclude: tuple[Patterns, ...] = ()
    respect_gitignore: bool = True
    follow_build: bool = True
    compile_commands: Path | None = None
    unsafe_fixes: bool = False
    fail_on: Severity = Severity.WARNING
    """The least that a finding has to be to fail a run."""
    rocm: RocmRange = RocmRange()  # noqa: RUF009 (immutable)
    is_rocm_chosen: bool = False
    """Whether the user or the project's build has said which releases count."""
    arch: frozenset[str] = frozenset()
    helper_dir: Path | None = None
    helper_prefix: Prefix = Prefix()  # noqa: RUF009 (immutable)
    include_paths: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    undefined_on_amd: tuple[str, ...] = ()
    """The macros that the build gives only to NVIDIA."""
    is_ported: bool = False
    """Whether the project has a build for AMD already."""
    is_for_one_compile: bool = False
    """Whether the fixed text is compiled only with these `defines`, so that it may rest on their values."""
    device_macros: tuple[str, ...] = ()
    limits: Limits = Limits()  # noqa: RUF009 (immutable)
    options: Mapping[str, str] = field(default_factory=dict)
    """The values of the codemods' own options."""

    @property
    def target(self) -> Target:
        return Target(self.rocm, self.arch)

    @property
    def reported_target(self) -> Target:
        """What a problem has to affect to be reported. Its fix still works on all of `target`."""
        if self.is_ported and not self.is_rocm_chosen:
            return Target(IN_USE, self.arch)
        return self.target

    def ignored_in(self, path: Path) -> set[str]:
        """The selectors that `per-file-ignores` gives a file."""
        matching = (names for patterns, names in self.per_file_ignores if patterns.verdict(str(path)))
        return set[str]().union(*matching)


@dataclass(frozen=True)
class SettingsSchema:
    """What may be set, which depends on the codemods that are installed."""

    selectors: frozenset[str]
    options: tuple[Option, ...] = ()

    def updated(self, settings: Settings, table: Mapping[str, object], base: Path) -> Settings:
        """`settings` with the keys of `table` laid over them. Paths in it are relative to `base`."""
        readers = self._readers(base)
        options = {option.key: option for option in self.options}
        changes: dict[str, Any] = {"options": dict(settings.options)}
        for key, value in table.items():
            if key in ("plugin", "plugins"):
                raise PortfixError(f"`{key}`: settings never run code; name the file with --plugin, or install it")
            if key not in readers and key not in options:
                raise PortfixError(f"unknown setting `{key}`{did_you_mean(key, [*readers, *options])}")
            try:
                if key in options:
                    changes["options"][key] = _choice(value, options[key].choices)
                else:
                    changes[key.replace("-", "_")] = readers[key](value)
            except PortfixError as error:
                raise PortfixError(f"`{key}`: {error.cause}") from None
        layer = Selection(**{key: changes.pop(key) for key in ("select", "extend_select", "ignore") if key in changes})
        limits = {name: changes.pop(key.replace("-", "_")) for key, name in _LIMITS.items() if key in table}
        changes["limits"] = replace(settings.limits, **limits)
        changes["is_rocm_chosen"] = settings.is_rocm_chosen or "rocm" in table
        if "extend_exclude" in changes:
            changes["extend_exclude"] = (*settings.extend_exclude, changes["extend_exclude"])
        return replace(settings, selections=(*settings.selections, layer), **changes)

    def _readers(self, base: Path) -> dict[str, Callable[[object], object]]:
        def path(value: object) -> Path:
            return Path(os.path.realpath(base / _string(value)))

        return {
            "select": self._selectors,
            "extend-select": self._selectors,
            "ignore": self._selectors,
            "per-file-ignores": lambda value: self._per_file_ignores(value, base),
            "exclude": lambda value: Patterns.checked(base, _strings(value)),
            "extend-exclude": lambda value: Patterns.checked(base, _strings(value)),
            "respect-gitignore": _boolean,
            "follow-build": _boolean,
            "compile-commands": path,
            "unsafe-fixes": _boolean,
            "fail-on": lambda value: Severity(_choice(value, ("warning", "error"))),
            "rocm": lambda value: RocmRange.parse(_string(value)),
            "arch": lambda value: frozenset(map(parse_architecture, _strings(value))),
            "helper-dir": path,
            "helper-prefix": _prefix,
            "include-paths": lambda value: tuple(map(path, _strings(value))),
            "defines": _strings,
            "undefines": _strings,
            "device-macros": _strings,
            **dict.fromkeys(_LIMITS, _positive),
        }

    def _selectors(self, value: object) -> tuple[str, ...]:
        names = _strings(value)
        for name in names:
            if name not in self.selectors:
                raise PortfixError(f"unknown rule or group `{name}`{did_you_mean(name, self.selectors)}")
        return names

    def _per_file_ignores(self, value: object, base: Path) -> tuple[tuple[Patterns, tuple[str, ...]], ...]:
        if not isinstance(value, dict):
            raise PortfixError('expected a table, such as { "tests/*" = ["device-clamp"] }')
        return tuple((Patterns.checked(base, [pattern]), self._selectors(names)) for pattern, names in value.items())


def _string(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise PortfixError(f"expected a string in quotes, not {value!r}")
    return value


def _prefix(value: object) -> Prefix:
    name = _string(value).rstrip("_").lower()
    if not re.fullmatch(r"[a-z](_?[a-z0-9])*", name):
        raise PortfixError(f"expected a name of letters, digits and single underscores, not {value!r}")
    if name in _RESERVED:
        raise PortfixError(f"`{name}` is taken by C++ or by a vendor; try `{name}_compat`")
    return Prefix(name)


def _strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise PortfixError(f"expected a list of strings, not {value!r}")
    return tuple(map(_string, value))


def _positive(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not value > 0:
        raise PortfixError(f"expected a number above 0, not {value!r}")
    return min(value, 1e12)


def _boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise PortfixError(f"expected true or false, not {value!r}")
    return value


def _choice(value: object, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise PortfixError(f"expected {' or '.join(f'`{choice}`' for choice in choices)}, not {value!r}")
    return str(value)
