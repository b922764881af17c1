"""The compatibility folder of a migrated tree, as far as an analysis needs to know it."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.source import COMPAT_FOLDER, Files
from portfix.platforms.compat import cuda

AHEAD = "ahead"
"""For the few headers that ROCm has under CUDA's own path, and that have to be found before those."""


def family_header(folder: Path, family: str) -> Path:
    return folder / "portfix" / f"{family}.h"


def forwarding_header(folder: Path, header: str) -> Path:
    return folder / AHEAD / header if header.startswith("thrust/") else folder / header


_MARKER = str(family_header(Path(COMPAT_FOLDER), cuda.IMPLICIT))


class Compat:
    def __init__(self, tree: Files, folder: Path) -> None:
        self._tree = tree
        self.folder = folder
        self._headers: dict[str, bool] = {}

    @classmethod
    def above(cls, tree: Files, place: Path) -> Compat | None:
        """The one in a folder, or in the nearest above it."""
        folder = str(place)
        while not tree.locate(f"{folder.rstrip(os.sep)}{os.sep}{_MARKER}"):
            if folder == (folder := os.path.dirname(folder)):
                return None
        return cls(tree, Path(folder, COMPAT_FOLDER))

    @staticmethod
    def is_part(path: Path) -> bool:
        return COMPAT_FOLDER in path.parts

    def has_header(self, header: str) -> bool:
        if header not in self._headers:
            self._headers[header] = self._tree.locate(str(forwarding_header(self.folder, header))) is not None
        return self._headers[header]

    @cached_property
    def texts(self) -> dict[str, str]:
        """That of each family which is there."""
        texts = {}
        for family in cuda.families():
            path = self._tree.locate(str(family_header(self.folder, family)))
            try:
                if path:
                    texts[family] = self._tree.read(path).text.decode()
            except PortfixError:
                continue  # The compiler will say more of it than a finding could.
        return texts

    @cached_property
    def words(self) -> frozenset[str]:
        """Comments count: an alias that the user has commented out is not wanted back."""
        return frozenset(cuda.WORD.findall("".join(self.texts.values())))

    @cached_property
    def defines(self) -> tuple[str, ...]:
        """The CUDA version that it claims, which decides `#if` tests."""
        found = re.findall(r"(?m)^#define (\w*CUDA\w*_VER\w+) (\d+)", "".join(self.texts.values()))
        return tuple(f"{name}={value}" for name, value in found)

    def options(self) -> list[str]:
        """A system folder is searched after every `-I`, so this one cannot shadow a project's own headers."""
        ahead = [f"-I{self.folder / AHEAD}"] if "thrust" in self.texts else []
        implicit = family_header(self.folder, cuda.IMPLICIT)
        return [*ahead, "-isystem", str(self.folder), "-include", str(implicit)]
