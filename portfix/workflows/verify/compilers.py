"""The compilers that are installed, or that the user has named."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from portfix.core.errors import PortfixError
from portfix.platforms.rocm import Installation, ask
from portfix.platforms.target import Vendor

_NAME = re.compile(r"(hipcc|amdclang\+\+|nvcc)(-[\w.-]+|\.exe|\.bat)?")


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    vendor: Vendor
    version: str

    @property
    def name(self) -> str:
        return os.path.basename(self.command[0])


def installed(rocm: Installation | None) -> dict[str, str]:
    """The path of each by its name."""
    found: dict[str, str] = {}
    folders = os.get_exec_path()
    if rocm:
        folders.append(str(rocm.root / "bin"))
    for folder in folders:
        if not (os.path.isdir(folder) and os.access(folder, os.R_OK)):
            continue
        for name in sorted(filter(_NAME.fullmatch, os.listdir(folder))):
            if path := shutil.which(name, path=folder):
                found.setdefault(name, path)
    return found


def identify(command: Sequence[str]) -> Compiler | None:
    """None if it does not run."""
    output = ask(*command, "--version")
    if output is None:
        return None
    version = next((line.strip() for line in output.splitlines() if re.search(r"(version|release):? \d", line)), "")
    is_nvcc = "NVIDIA" in output or "nvcc" in os.path.basename(command[0])
    return Compiler(tuple(command), Vendor.NVIDIA if is_nvcc else Vendor.AMD, version or "version unknown")


def named(text: str) -> Compiler:
    try:
        first, *options = [text] if shutil.which(text) else shlex.split(text)
    except ValueError:
        raise PortfixError(f"--compiler: `{text}` is no command") from None
    path = shutil.which(first)
    if path is None:
        raise PortfixError(f"--compiler: `{first}` was not found")
    command = (os.path.abspath(path), *options)
    if compiler := identify(command):
        return compiler
    raise PortfixError(f"--compiler: `{text} --version` fails")


def usual(rocm: Installation | None) -> list[Compiler]:
    """For each vendor the plainly named one, or else all that are there."""
    found = installed(rocm)
    chosen = []
    plain: tuple[str, ...]
    for plain in (("hipcc", "amdclang++"), ("nvcc",)):
        names = [name for name in plain if name in found][:1] or [name for name in found if name.startswith(plain)]
        chosen += [compiler for name in names if (compiler := identify([found[name]]))]
    if not chosen:
        raise PortfixError("no compiler was found: put hipcc, amdclang++ or nvcc on PATH, or name one with --compiler")
    return chosen
