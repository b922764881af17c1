"""File patterns in the syntax of `.gitignore`."""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Iterable
from pathlib import Path

from pathspec import GitIgnoreSpec

from portfix.core.errors import PortfixError

_TOO_MANY_STARS = re.compile(r"(?:\*[^*/]+){5}\*")
"""Within one name. A match backtracks at each."""


class Patterns:
    def __init__(self, base: Path, lines: Iterable[str]) -> None:
        """A line that is no valid pattern matches nothing, as in git."""
        self._prefix = os.path.join(base, "")
        self.invalid: list[str] = []
        self._regexes: list[tuple[re.Pattern[str], bool]] = []
        for line in reversed(list(lines)):
            if _TOO_MANY_STARS.search(line):
                self.invalid.append(line)
                continue
            try:
                patterns = GitIgnoreSpec.from_lines([line]).patterns
                self._regexes += [(item.regex, bool(item.include)) for item in patterns if item.regex]
            except (ValueError, IndexError, re.error):  # pathspec lets errors of its own and of `re` through.
                self.invalid.append(line)

    def __repr__(self) -> str:
        return f"Patterns({self._prefix!r}, {[(regex.pattern, include) for regex, include in self._regexes]})"

    @property
    def is_too_starry(self) -> bool:
        return any(map(_TOO_MANY_STARS.search, self.invalid))

    @classmethod
    def checked(cls, base: Path, lines: Iterable[str]) -> Patterns:
        """Patterns that the user gave us. These may also be `./src`, an absolute path, or a path of Windows."""
        anchors = (os.path.join(base, "").replace(os.sep, "/"), "./")
        lines = (line.replace(os.sep, "/") for line in lines)
        anchored = (
            next((f"/{line[len(item) :]}" for item in anchors if line.startswith(item)), line) for line in lines
        )
        patterns = cls(base, anchored)
        if patterns.invalid:
            raise PortfixError(f"`{patterns.invalid[0]}` is no valid file pattern")
        return patterns

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if a path is matched, False if a `!` pattern takes it back, and None if no pattern speaks of it."""
        inside = path[len(self._prefix) :] if path.startswith(self._prefix) else os.path.basename(path)
        relative = inside.replace(os.sep, "/") + ("/" if is_folder else "")
        return next((include for regex, include in self._regexes if regex.search(relative)), None)

    def sparing(self, folder: str) -> Patterns:
        """Without the patterns that match a folder, and so everything in it."""
        if not folder.startswith(self._prefix):
            return self
        relative = folder[len(self._prefix) :].replace(os.sep, "/") + "/"
        spared = copy.copy(self)
        spared._regexes = [entry for entry in self._regexes if not entry[0].search(relative)]
        return spared
