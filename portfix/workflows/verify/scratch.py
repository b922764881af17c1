"""A copy of a tree with some changes made. What has not changed is only linked."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from portfix.config.settings import DEFAULT_EXCLUDES
from portfix.core.language import Language, language_of
from portfix.core.source import Source


class Scratch:
    def __init__(self, top: Path, place: Path, changed: Mapping[Path, Source], is_written_to: bool = False) -> None:
        """Where a tool will write sources, none is linked: it would write through the link, into the user's tree."""
        self.compiled_as: dict[Path, Path] = {}
        self._top = top
        self._place = place
        for path in self._make_folders():
            if is_written_to and (language_of(path) is Language.CPP or path.suffix == ".in"):
                if path.is_file():
                    shutil.copyfile(path, self.path(path))
            elif path not in changed:
                self._link(path)
        for path, source in changed.items():
            self._write(path, source)

    def _make_folders(self) -> Iterator[Path]:
        """Folders are real, so that `../` stays inside the copy. Gives the files, and the folders to be linked."""
        for folder, below, names in os.walk(self._top):
            self.path(Path(folder)).mkdir(parents=True)
            linked = [name for name in below if name in DEFAULT_EXCLUDES or os.path.islink(Path(folder, name))]
            below[:] = [name for name in below if name not in linked and Path(folder, name) != self._place.parent]
            for name in (*names, *linked):
                yield Path(folder, name)

    def _link(self, original: Path) -> None:
        target = self.path(Path(os.path.realpath(original))) if original.is_symlink() else original
        self.path(original).symlink_to(target)

    def _write(self, original: Path, source: Source) -> None:
        copy = self.path(original)
        if not Path(os.path.realpath(copy.parent)).is_relative_to(self._place):
            return  # It lies in a folder that is only linked.
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.saved)

    def path(self, original: Path) -> Path:
        return self._place / original.relative_to(self._top) if original.is_relative_to(self._top) else original

    def source(self, original: Path) -> Path:
        return self.compiled_as.get(self.path(original), self.path(original))

    def option(self, option: str) -> str:
        return re.sub(
            rf"^(-[\w-]+=?)?{re.escape(str(self._top))}(?=/|$)", lambda found: f"{found[1] or ''}{self._place}", option
        )

    def original_text(self, text: str) -> str:
        return text.replace(str(self._place), str(self._top))
