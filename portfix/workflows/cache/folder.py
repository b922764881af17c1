"""The files of the cache. None is ever changed, and each is named after its contents, so runs need no lock.

They lie in the user's cache, since a project could bring along a folder with findings and fixes of its choice.
"""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from portfix.engine.reuse.answers import digest
from portfix.toolkit.nvcc.cache import cache_folder

MOST_BYTES = 256 << 20
MOST_FILES = 2000
_MOST_VERSIONS = 3
_MARKS = {".gitignore": "*\n", "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n"}


class _Entry(NamedTuple):
    last_use: int
    size: int
    name: str


class CacheFolder:
    """Whatever goes wrong here costs only time."""

    def __init__(self) -> None:
        """Raises `OSError` if the user has no place for a cache."""
        self._folder = cache_folder() / "findings"

    def names(self, prefix: str) -> list[str]:
        """The one that was used last comes first."""
        return [entry.name for entry in self._entries(prefix)]

    def read(self, name: str) -> bytes | None:
        with suppress(OSError):
            data = (self._folder / name).read_bytes()
            if name.endswith(f"-{digest(data)}"):
                return data
            (self._folder / name).unlink()
        return None

    def note_use(self, name: str) -> None:
        with suppress(OSError):
            os.utime(self._folder / name)

    def write(self, prefix: str, data: bytes) -> None:
        """Of the files with one prefix, only the latest few stay."""
        with suppress(OSError):
            self._make()
            # On Windows, `tempfile` would try name after name in a folder that it may not write to.
            draft = self._folder / f"draft-{os.urandom(12).hex()}"
            draft.write_bytes(data)
            os.replace(draft, self._folder / f"{prefix}-{digest(data)}")
        for entry in self._entries(prefix)[_MOST_VERSIONS:]:
            self._remove(entry)
        self._prune()

    def _make(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, text in _MARKS.items():
            if not (self._folder / name).exists():
                (self._folder / name).write_text(text, encoding="ascii")

    def _prune(self) -> None:
        """Drafts that a killed run has left count too."""
        total = 0
        for number, entry in enumerate(self._entries(""), 1):
            total += entry.size
            if total > MOST_BYTES or number > MOST_FILES:
                self._remove(entry)

    def _remove(self, entry: _Entry) -> None:
        with suppress(OSError):
            (self._folder / entry.name).unlink()

    def _entries(self, prefix: str) -> list[_Entry]:
        entries = []
        with suppress(OSError), os.scandir(self._folder) as listing:
            for item in listing:
                if item.name.startswith(prefix) and item.name not in _MARKS:
                    with suppress(OSError):
                        status = item.stat()
                        entries.append(_Entry(status.st_mtime_ns, status.st_size, item.name))
        return sorted(entries, reverse=True)
