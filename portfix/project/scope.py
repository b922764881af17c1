"""Which of a run's files AMD compiles."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from portfix.core.model import Truth


@dataclass
class Scope:
    """A file that is in neither collection is of unknown state. `is_live` gives the same three states for a branch."""

    compiled: set[Path] = field(default_factory=set)
    """What fails in these is reported, though no ROCm could compile it."""
    not_compiled: dict[Path, str] = field(default_factory=dict)
    """Each with the name of the build file that says so."""
    ported: set[Path] = field(default_factory=set)
    """The tops of the projects, or of their parts, that are taken to build for AMD as they stand."""
    named: set[Path] = field(default_factory=set)
    """The files that the user has asked for by name, of which nothing is left out."""
    trusts_build: bool = True
    """False where the code in question is newer than the last build that is known to have worked."""

    def state(self, path: Path) -> Truth:
        if path in self.compiled:
            return Truth.YES
        return Truth.NO if path in self.not_compiled else Truth.MAYBE

    def is_ported(self, path: Path) -> bool:
        return not self.ported.isdisjoint(path.parents)

    def merge(self, other: Scope) -> None:
        self.compiled |= other.compiled
        self.not_compiled |= other.not_compiled
        self.ported |= other.ported
