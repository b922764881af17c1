"""What becomes of one build file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from portfix.core.model import Edit


@dataclass(frozen=True)
class Build:
    path: Path
    command: str
    """What builds for AMD."""
    edits: tuple[Edit, ...] = ()
    """None if it was migrated before, or could not be."""
    obstacle: str = ""
    snippet: str = ""
    """What the user has to add, where there is an obstacle."""
