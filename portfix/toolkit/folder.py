"""The compatibility folder of a migrated tree, as far as an analysis needs to know it."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.source import COMPAT_FOLDER, Files
from portfix.toolkit import cuda, dialect
from portfix.toolkit.nvcc.nvcc import dialect_options

AHEAD = "ahead"
"""For the headers that have to be found before ROCm's of the same name."""


def family_header(folder: Path, family: str) -> Path:
    return folder / "portfix" / f"{family}.h"


def forwarding_header(folder: Path, header: str) -> Path:
    return folder / AHEAD / header if dialect.is_wrapped(header) else folder / header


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

    @cached_property
    def has_dialect(self) -> bool:
        """Whether the sources are compiled as CUDA. If not, they see HIP's macros and HIP's wave."""
        return self._tree.locate(str(family_header(self.folder, "enter"))) is not None

    def has_header(self, header: str) -> bool:
        if header not in self._headers:
            self._headers[header] = self._tree.locate(str(forwarding_header(self.folder, header))) is not None
        return self._headers[header]

    @cached_property
    def texts(self) -> dict[str, str]:
        """That of each family which is there."""
        texts = {}
        for family in (*cuda.families(), *dialect.parts(), "enter"):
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
        """The CUDA that it claims to be, which decides `#if` tests."""
        text = "".join(self.texts.values())
        found = dict(re.findall(r"(?m)^#define (\w*CUDA\w*_VER\w+|PORTFIX_CUDA_M\w+) (\w+)", text))
        if (major := found.get("PORTFIX_CUDA_MAJOR", "")).isdigit() and (
            minor := found.get("PORTFIX_CUDA_MINOR", "")
        ).isdigit():
            found["PORTFIX_CUDA_VERSION_NUMBER"] = str(int(major) * 1000 + int(minor) * 10)
        versions = (f"{name}={found.get(value, value)}" for name, value in found.items())
        return (*versions, *(dialect.DEFINES if self.has_dialect else ()))

    def options(self) -> list[str]:
        return dialect_options(self.folder)
