"""The compatibility folder of a migrated tree, as far as an analysis needs to know it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from portfix.core import reads
from portfix.core.errors import PortfixError
from portfix.core.source import COMPAT_FOLDER, Files
from portfix.toolkit import cuda, dialect, hip_macros
from portfix.toolkit.nvcc.request import NEWEST_CAPABILITY, OLDEST_CAPABILITY

T = TypeVar("T")
OWN = "portfix"
"""For the toolkit's own headers, which no source includes."""
AHEAD = "ahead"
"""For the headers that have to be found before ROCm's of the same name."""
ENTRY = f"{OWN}/{cuda.IMPLICIT}.h"
"""Every unit reads it first."""

_MARKER = os.path.join(COMPAT_FOLDER, OWN, f"{cuda.IMPLICIT}.h")
_VERSION_MACRO = re.compile(r"(?m)^#define (\w*CUDA\w*_VER\w+|PORTFIX_CUDA_M\w+) (\w+)")


class Mode(Enum):
    """How a tree's sources are compiled for AMD."""

    CUDA = "as-cuda"
    """They see nvcc's macros, CUDA's functions and a warp of 32 lanes."""
    HIP = "as-hip"
    """They see HIP's macros and HIP's wave, and CUDA's names are aliases."""


def forwarding_name(header: str) -> str:
    """Where the folder has a header that sources include."""
    return f"{AHEAD}/{header}" if dialect.is_wrapped(header) else header


class Compat:
    def __init__(self, tree: Files, folder: Path) -> None:
        self._tree = tree
        self.folder = folder
        self._headers: dict[str, bool] = {}

    def __repr__(self) -> str:
        return f"Compat({self.folder!r})"

    @classmethod
    def above(cls, tree: Files, place: Path) -> Compat | None:
        """The one in a folder, or in the nearest above it."""
        folder = str(place)
        while not tree.locate(os.path.join(folder, _MARKER)):
            parent = os.path.dirname(folder)
            if parent == folder:
                return None
            folder = parent
        return cls(tree, Path(folder, COMPAT_FOLDER))

    @property
    def top(self) -> Path:
        """That of the tree which it serves."""
        return self.folder.parent

    def on_disk(self) -> Path:
        """The folder in which a compiler finds it."""
        return self.folder

    @staticmethod
    def is_part(path: Path) -> bool:
        return COMPAT_FOLDER in path.parts

    def has_file(self, name: str) -> bool:
        return self._for_all_users(lambda: self._tree.locate(str(self.folder / name))) is not None

    def _for_all_users(self, read: Callable[[], T]) -> T:
        """What is read of the folder is kept, so it counts for every file that the folder serves."""
        return reads.as_part_of(reads.SHARED, self.folder, read)

    @cached_property
    def mode(self) -> Mode:
        """The folder stores it in its first header, which enters the dialect or does not."""
        return Mode.CUDA if '#include "enter.h"' in self._read(ENTRY) else Mode.HIP

    @property
    def has_dialect(self) -> bool:
        return self.mode is Mode.CUDA

    @cached_property
    def hides_hip(self) -> bool:
        """Whether CUDA code is kept from HIP's macros. An older folder shows them, and ignores nvcc's `-arch`."""
        return f'#include "{hip_macros.HIDING}.h"' in self._read(ENTRY)

    @property
    def has_own_numbers(self) -> bool:
        """Whether its enums have CUDA's numbers."""
        return "PORTFIX_OWN_NUMBERS" in self.words and self.hides_hip

    @cached_property
    def serves_pytorch(self) -> bool:
        return self.has_file(f"{AHEAD}/c10/macros/Macros.h")

    def has_header(self, header: str) -> bool:
        if header not in self._headers:
            self._headers[header] = self.has_file(forwarding_name(header))
        return self._headers[header]

    def _read(self, name: str) -> str:
        path = self._for_all_users(lambda: self._tree.locate(str(self.folder / name)))
        try:
            return self._for_all_users(lambda: self._tree.read(path)).text.decode() if path else ""
        except PortfixError:
            return ""  # The compiler will say more of it than a finding could.

    @cached_property
    def _text(self) -> str:
        """That of all its families and parts."""
        parts = [*dialect.parts(), "enter"] if self.has_dialect else ["settings"]
        return "".join(self._read(f"{OWN}/{name}.h") for name in (*cuda.families(), *parts))

    @cached_property
    def words(self) -> frozenset[str]:
        """Comments count: an alias that the user has commented out is not wanted back."""
        return frozenset(cuda.WORD.findall(self._text))

    @cached_property
    def defines(self) -> tuple[str, ...]:
        """The CUDA that it claims to be, which decides `#if` tests. A value may be a range, as in `500..890`."""
        macros = dict(_VERSION_MACRO.findall(self._text))
        major, minor = macros.get("PORTFIX_CUDA_MAJOR", ""), macros.get("PORTFIX_CUDA_MINOR", "")
        if major.isdigit() and minor.isdigit():
            macros["PORTFIX_CUDA_VERSION_NUMBER"] = str(int(major) * 1000 + int(minor) * 10)
        defines = [f"{name}={macros.get(value, value)}" for name, value in macros.items()]
        if self.has_dialect:
            defines += ["__CUDACC__=1", "__NVCC__=1"]
        if self.hides_hip:
            defines += [f"{hip_macros.MARK}=1", f"__CUDA_ARCH__={OLDEST_CAPABILITY}0..{NEWEST_CAPABILITY}0"]
        elif self.has_dialect:
            defines.append("__CUDA_ARCH__=800")
        return tuple(defines)

    @property
    def undefines(self) -> tuple[str, ...]:
        return hip_macros.hidden() if self.hides_hip else ()
