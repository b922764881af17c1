"""The record of a project's own HIP build.

hipcc, amdclang++ and CMake's HIP language all end in clang's driver, which notes each compile itself when a variable
asks it to. So nothing stands between such a build and its compiler, by whatever path it is called.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.platforms.target import Vendor
from portfix.toolkit.nvcc.cache import cache_folder
from portfix.workflows.verify.database import Entry, entry_of
from portfix.workspace.writing import write_whole

_VARIABLE = "CCC_OVERRIDE_OPTIONS"
_PROBE = re.compile(r"/(CMakeFiles/(CMakeTmp|CMakeScratch|[\d.]+(-\w+)?)/|meson-private/|conftest\.\w+$)|^/dev/")
_OF_THIS_COMPILER = re.compile(r"--(target|driver-mode|rocm-path|hip-path|(rocm|hip)-device-lib-path)=|-Qunused-arg")


def environment(notes: Path, given: Mapping[str, str]) -> dict[str, str]:
    """Has clang write into a folder. It would call the option unused in a link, and it splits the value at spaces."""
    if " " in str(notes):
        return {}
    return {_VARIABLE: f"{given.get(_VARIABLE) or '#'} +-Qunused-arguments +-gen-cdb-fragment-path +{notes}"}


def keep(notes: Path) -> set[Path]:
    """Records what clang has noted as HIP, apart from the toolkit's own compiles. Gives the sources."""
    sources = set()
    for note in notes.glob("*.json"):
        with suppress(OSError, ValueError, KeyError, PortfixError):
            item = json.loads(note.read_text(errors="surrogateescape").rstrip().removesuffix(","))
            entry, line = entry_of(item, notes), " ".join(item["arguments"])
            is_ours = f"{cache_folder()}/" in line or "portfix_compat" in line or _PROBE.search(str(entry.source))
            if entry.vendor is Vendor.AMD and "--target=amdgcn" not in line and not is_ours:
                item["arguments"] = [word for word in item["arguments"] if not _OF_THIS_COMPILER.match(word)]
                write_whole(_place_for(entry, item.get("output", "")), json.dumps(item).encode())
                sources.add(entry.source)
    return sources


def under(root: Path) -> Iterator[tuple[Entry, float]]:
    """Each with the time at which it was compiled. A build whose folder is gone no longer counts."""
    for note in sorted(_mirror_of(root).rglob("*.json")):
        with suppress(OSError, ValueError, KeyError, TypeError, PortfixError):
            entry = entry_of(json.loads(note.read_text()), note.parent)
            if entry.directory.is_dir() and entry.source.is_file():
                yield entry, note.stat().st_mtime


def _mirror_of(folder: Path) -> Path:
    return cache_folder() / "hip-builds" / folder.relative_to(folder.anchor)


def _place_for(entry: Entry, output: str) -> Path:
    """One for each object. That of a command which also links has a name of chance, and lies elsewhere."""
    made = entry.directory / output if "-c" in entry.arguments else entry.directory
    name = sha256(os.fsencode(f"{entry.source}\0{made}")).hexdigest()[:16]
    return _mirror_of(entry.source.parent) / f"{name}.json"
