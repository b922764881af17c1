"""What a run of nvcc is asked to do. The command line and nvcc's variables are resolved into this one state."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from .nvcc_options import Arithmetic

OLDEST_CAPABILITY, NEWEST_CAPABILITY = 50, 89
"""CUDA 12 builds for none that is older. Newer ones have clusters and instructions that AMD lacks."""

_ARCHITECTURE = re.compile(r"(?:sm|compute|lto)_(\d+)([af]?)")


class UsageError(Exception):
    """The user can act on its message."""


class Goal(Enum):
    """nvcc goes as far as the earliest one that is asked for."""

    DEPENDENCIES = "dependencies"
    PREPROCESSED = "preprocessed"
    CODE_OBJECT = "code object"
    OBJECT = "object"
    DEVICE_LINK = "device link"
    LIBRARY = "library"
    PROGRAM = "program"

    @property
    def links(self) -> bool:
        return self in (Goal.DEVICE_LINK, Goal.LIBRARY, Goal.PROGRAM)


class Architecture(NamedTuple):
    capability: int
    variant: str = ""
    """`a` for the features of one GPU, as in sm_90a, and `f` for those of its family."""


@dataclass
class Request:
    inputs: list[str] = field(default_factory=list)
    """Files, and the linker's options."""
    goals: set[Goal] = field(default_factory=lambda: {Goal.PROGRAM})
    preprocessor: list[str] = field(default_factory=list)
    """Definitions, folders and dependency files, as every compiler spells them."""
    macros: list[str] = field(default_factory=list)
    """Those that nvcc defines because of an option."""
    for_host: list[str] = field(default_factory=list)
    """The host compiler's own options."""
    for_both: list[str] = field(default_factory=list)
    for_hip: list[str] = field(default_factory=list)
    for_the_program: list[str] = field(default_factory=list)
    generated_codes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    """The last value of each option that has a `sets` in nvcc_options.toml."""

    def is_on(self, setting: str) -> bool:
        return self.settings.get(setting) == "true"

    @property
    def goal(self) -> Goal:
        return next(goal for goal in Goal if goal in self.goals)

    @property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic.of(self.settings)

    @property
    def is_relocatable(self) -> bool:
        return self.is_on("relocatable") or self.is_on("optimizes_at_the_link") or self.goal is Goal.DEVICE_LINK

    @property
    def standard(self) -> str | None:
        """The host compiler's own option comes last on its command line, and so counts."""
        of_the_host = [option.removeprefix("-std=") for option in self.for_host if option.startswith("-std=")]
        return of_the_host[-1] if of_the_host else self.settings.get("standard")

    @property
    def host_options(self) -> list[str]:
        """nvcc's `-O` is the host compiler's alone, and wins over one behind `-Xcompiler`."""
        if "level" in self.settings:
            return [*self.for_host, f"-O{self.settings['level']}"]
        return self.for_host

    @property
    def architecture(self) -> Architecture | None:
        """The highest that we support. If all are too new it is the lowest, so that no kernel is left empty."""
        named = [self.settings.get("architecture", "")]
        for code in self.generated_codes:
            named += re.findall(r"arch=\W*(\w+)", code)
        found = [_ARCHITECTURE.fullmatch(name) for name in named]
        asked = sorted(Architecture(int(name[1]), name[2]) for name in found if name)
        supported = [item for item in asked if item.capability <= NEWEST_CAPABILITY]
        if supported:
            return max(supported[-1], Architecture(OLDEST_CAPABILITY))
        return asked[0] if asked else None
