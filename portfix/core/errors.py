"""What portfix says when it cannot do its job."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class PortfixError(Exception):
    """A problem that the user can act on. It is shown as one line, and the exit status is 2."""

    def __init__(self, cause: str, path: Path | None = None) -> None:
        super().__init__(cause, path)
        self.cause = cause
        self.path = path

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}" if self.path else self.cause

    @classmethod
    def from_os(cls, action: str, error: OSError, path: Path) -> "PortfixError":
        return cls(f"cannot {action}: {(error.strerror or str(error)).lower()}", path)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause that suggests the nearest known word, or nothing."""
    nearest = get_close_matches(word, sorted(known), n=1)
    return f"; did you mean `{nearest[0]}`?" if nearest else ""
