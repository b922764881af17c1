"""A copy of a tree with some changes made. What has not changed is only linked."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Mapping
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
        # Folders are real, so that `../` stays inside the copy.
        for folder, below, names in os.walk(top):
            self.path(Path(folder)).mkdir(parents=True)
            linked = [name for name in below if name in DEFAULT_EXCLUDES or os.path.islink(Path(folder, name))]
            below[:] = [name for name in below if name not in linked and Path(folder, name) != place.parent]
            for path in (Path(folder, name) for name in (*names, *linked)):
                if is_written_to and (language_of(path) is Language.CPP or path.suffix == ".in"):
                    if path.is_file():
                        shutil.copyfile(path, self.path(path))
                elif path not in changed:
                    self.path(path).symlink_to(self.path(Path(os.path.realpath(path))) if path.is_symlink() else path)
        for path, source in changed.items():
            if not Path(os.path.realpath(self.path(path).parent)).is_relative_to(place):
                continue  # It lies in a folder that is only linked.
            self.path(path).parent.mkdir(parents=True, exist_ok=True)
            self.path(path).write_bytes(source.saved)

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
