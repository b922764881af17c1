"""Finds the files of a unit that the rules may fix, before the unit is compiled."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from . import fixes, precompiled, processes, record, recording, store
from .clang import SYSTEM_FOLDER_OPTIONS
from .machine import Toolkit
from .record import Unit
from .recording import Seen

_DEVICE_CODE = re.compile(rb"__device__|__global__")
_INSTALLED = re.compile(r"^/(usr|opt)/|/(site|dist)-packages/")
_SEARCHED = ("-I", "-iquote", *SYSTEM_FOLDER_OPTIONS)


class Inputs:
    """Preprocessing costs as much as a small compile, so its result is kept for as long as no file changes."""

    def __init__(self, unit: Unit, front_ends: list[list[str]], toolkit: Toolkit) -> None:
        """`front_ends` are the commands of its passes, without their actions and files."""
        self._front_ends = front_ends
        self._toolkit = toolkit
        self._facts = (unit, toolkit.hip_compiler(), str(toolkit.folder))
        self._read: set[str] = set()
        self.unit = unit
        """With the files that may be fixed, and the macros that they find undefined."""

    def find(self, listing: Path) -> None:
        try:
            entry = store.find(self._facts)
            if fixes.are_current(entry["stamps"]):
                self._read, self.unit = set(entry["stamps"]), Unit(**entry["unit"])
                return
        except LookupError:
            pass
        self.add([self.unit.source, *self._preprocessed(listing)])

    def add(self, files: Iterable[str]) -> bool:
        """Whether any is new. A compile reads more where a fix has let it go on, or a header now hides another."""
        new = {path for path in set(files) - self._read if os.path.isfile(path)}
        if not new:
            return False
        self._read |= new
        chosen = self._those_to_fix()
        macros = Seen()
        for words in self._front_ends:
            macros.note_options(words)
        undefined = recording.undefined_in(chosen, self._read, self.unit, macros)
        self.unit = self.unit._replace(files=dict.fromkeys(chosen, ""), undefined=undefined)
        stamps = {path: record.stamp_of(path) for path in self._read}
        store.keep(self._facts, {"stamps": stamps, "unit": self.unit._asdict()})
        return True

    def _preprocessed(self, listing: Path) -> list[str]:
        """An error is left for the compile to report."""
        listing.write_bytes(b"")
        step = ["-Eonly", "-w", "-ferror-limit", "0", "-header-include-file", str(listing), "-sys-header-deps"]
        for words in self._front_ends:
            quiet = precompiled.without(words, ("-dependency-file",))
            processes.quietly([*quiet, *step, "-x", "hip", self.unit.source])
        return recording.files_listed_in(listing)

    def _those_to_fix(self) -> list[str]:
        """The project's own, and of the libraries those that have device code."""
        words = self._front_ends[0]
        of_the_compiler = recording.real_folders(precompiled.values_of(words, ["-resource-dir"]))
        never = recording.folders_of_cuda(self._toolkit) + of_the_compiler
        searched = sorted(recording.real_folders(precompiled.values_of(words, _SEARCHED)), key=len, reverse=True)
        of_the_project = {f"{folder}/" for folder in self.unit.folders("-I", "-iquote")}
        source = os.path.realpath(self.unit.source)
        chosen = {source}
        libraries: dict[str, list[str]] = defaultdict(list)
        for path in {os.path.realpath(path) for path in self._read} - chosen:
            folder = next((folder for folder in searched if path.startswith(folder)), "")
            name = path.removeprefix(folder).partition("/")[0]
            if f"{path}/".startswith(never) or self._is_wrapped(name) or _is_boost(folder, name):
                continue
            is_installed = bool(_INSTALLED.search(folder)) and not source.startswith(folder)
            if folder and (is_installed or folder not in of_the_project):
                libraries[folder + name].append(path)
            else:
                chosen.add(path)
        return sorted(chosen.union(*filter(_has_device_code, libraries.values())))

    def _is_wrapped(self, library: str) -> bool:
        """The toolkit has such a one, as Eigen or PyTorch, read as HIP."""
        return bool(library) and (self._toolkit.headers / "ahead" / library).is_dir()


def _has_device_code(library: list[str]) -> bool:
    return any(_DEVICE_CODE.search(Path(path).read_bytes()) for path in library)


def _is_boost(folder: str, library: str) -> bool:
    """One macro of it names `__device__`. It is written for clang too, and the rules would need minutes for it."""
    return library == "boost" and os.path.isfile(f"{folder}boost/version.hpp")
