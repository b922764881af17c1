"""Which fix made which edit. With it, the result of a run can be taken apart again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from portfix.core.model import Edit, Fix, Helper
from portfix.core.source import Located


@dataclass(eq=False)
class Made:
    """A fix that was made."""

    fix: Fix
    findings: list[Located]
    """At their places in the files as they were read."""
    pass_number: int

    @property
    def rule(self) -> str:
        return self.findings[0].finding.rule


@dataclass(eq=False)
class Need:
    """The fixes for whose sake one file gets one helper."""

    fixes: list[Made] = field(default_factory=list)


class Entry(NamedTuple):
    """Edits that were applied to one file at once."""

    path: Path
    edits: Sequence[tuple[Edit, Made | Need]]


@dataclass
class Journal:
    made: list[Made] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    needs: dict[tuple[Path, Helper], Need] = field(default_factory=lambda: defaultdict(Need))
    headers: dict[Path, list[Need]] = field(default_factory=lambda: defaultdict(list))
    """For each helper header that is written."""
