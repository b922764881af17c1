"""Compiles an extension's units as the installed PyTorch would: with its options, and for AMD after its hipify."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from portfix import toolkit
from portfix.core.errors import PortfixError
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.platforms.target import Vendor
from portfix.workflows.verify.scratch import Scratch
from portfix.workflows.verify.units import Unit

_PROGRAM = Path(__file__).with_name("in_pytorch.py")
_ADDED_INCLUDE = b'#include "hip/hip_runtime.h"'


@dataclass(frozen=True)
class PyTorch:
    python: str
    flags: dict[str, list[str]]

    def options(self, unit: Unit, script: PythonFile, vendor: Vendor) -> list[str]:
        """PyTorch's own, and the macros that the script sets for a vendor. The script is read, and not run."""
        is_amd, is_gpu = vendor is Vendor.AMD, unit.language == "gpu"
        strings = (node for node in script.nodes(cst.SimpleString) if script.is_live(node, vendor))
        macros = [node.raw_value for node in strings if re.fullmatch(r"-[DU]\w+(=\w+)?", node.raw_value)]
        renamed = [re.sub(r"^([^=]*?)CUDA", r"\1HIP", item) for item in macros] if is_amd and is_gpu else macros
        return [*self.own_options(unit, vendor), *renamed]

    def own_options(self, unit: Unit, vendor: Vendor) -> list[str]:
        """Its language standard yields to one that the unit has."""
        is_amd = vendor is Vendor.AMD
        for_gpu = self.flags["hipcc" if is_amd else "nvcc"] if unit.language == "gpu" else []
        options = [*self.flags["common"], *(self.flags["rocm"] if is_amd else [])]
        options += [item for item in for_gpu if item.startswith(("-D", "--expt"))]
        has_standard = unit.loaded and any(item.startswith("-std=") for item in unit.arguments)
        return [item for item in options if not (has_standard and item.startswith("-std="))]

    def hipify_for_load(self, source: Path, unit: Unit, build_folder: Path, scratch: Scratch) -> Path:
        """The copy that is compiled. hipify writes beside the headers, so it sees only those of the scratch copy."""
        given = (Path(item.removeprefix("-I")) for item in unit.arguments if item.startswith("-I"))
        folders = [str(scratch.path(folder)) for folder in given if scratch.path(folder) != folder]
        results = _ask(self.python, "hipified_for_load", str(build_folder), folders, [str(source)])
        if source.is_relative_to(build_folder):
            return Path(results.get(str(source), source))
        for original, renamed in results.items():
            _point_back(Path(renamed), Path(original))
        return Path(results.get(str(source), source))

    def hipify(self, script: Path, units: Sequence[Unit], scratch: Scratch) -> None:
        given = (scratch.option(item) for unit in units for item in unit.arguments if item.startswith("-I"))
        folders = [option.removeprefix("-I") for option in dict.fromkeys(given)]
        sources = [str(scratch.path(unit.path)) for unit in units]
        results = _ask(self.python, "hipified", str(scratch.path(script.parent)), folders, sources)
        for original, renamed in results.items():
            scratch.compiled_as[Path(original)] = Path(renamed)
            _point_back(Path(renamed), Path(original))


@cache
def installed() -> PyTorch | None:
    """That of the Python on `PATH`, or else of ours."""
    for python in dict.fromkeys(filter(None, (shutil.which("python3"), sys.executable))):
        try:
            return PyTorch(python, _ask(python, "described", str(Path(toolkit.__file__).parent)))
        except PortfixError:
            continue
    return None


def _ask(python: str, *call: object) -> Any:
    with tempfile.TemporaryDirectory(prefix="portfix-") as empty:  # Python would import from the current folder.
        command = [python, "-c", _PROGRAM.read_text(encoding="utf-8"), json.dumps(call)]
        done = subprocess.run(command, cwd=empty, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise PortfixError(f"PyTorch's hipify failed: {''.join(done.stderr.splitlines()[-1:])}")
    return json.loads(done.stdout.splitlines()[-1])


def _point_back(renamed: Path, original: Path) -> None:
    """Has the compiler name the user's file and lines. hipify puts a remark at the top, and may add an include."""
    lines = renamed.read_bytes().splitlines(keepends=True)
    is_added = b"".join(lines[1:2]).startswith(_ADDED_INCLUDE) and _ADDED_INCLUDE not in original.read_bytes()[:40]
    lines.insert(1 + is_added, f"#line 1 {json.dumps(str(original), ensure_ascii=False)}\n".encode())
    renamed.write_bytes(b"".join(lines))
