"""The host's compiler. nvcc hands it the host code of CUDA sources, so its facts are what such a source expects."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from .request import Request

_STANDARDS = {"201402L": "gnu++14", "201703L": "gnu++17", "202002L": "gnu++20"}


def host_compiler(request: Request, usual: str = "g++") -> str:
    named = request.settings.get("host_compiler")
    if named and os.path.isdir(named):
        return os.path.join(named, usual)
    return named or usual


def real_program(name: str, environment: Mapping[str, str]) -> str | None:
    """The programs of a toolkit on PATH are left out, or they would call one another."""
    folders = [Path(folder) for folder in os.get_exec_path(environment)]
    real = [str(folder) for folder in folders if not (folder.parent / "libexec" / "keep-device-code").exists()]
    return shutil.which(name, path=os.pathsep.join(real))


def predefined_macros(request: Request) -> dict[str, str]:
    """With OpenMP turned on. Empty if the compiler does not run."""
    return _macros_of(host_compiler(request))


def usual_standard(request: Request) -> str:
    """The one that applies where no option names any."""
    return _STANDARDS.get(predefined_macros(request).get("__cplusplus", ""), "gnu++17")


@cache
def _macros_of(compiler: str) -> dict[str, str]:
    listing = _answer(compiler, "-fopenmp", "-dM", "-E", "-x", "c++", os.devnull)
    return dict(re.findall(r"(?m)^#define (\w+) (.*)", listing))


def own_file(compiler: str, name: str) -> Path | None:
    """One of the files that come with a compiler, such as `include/omp.h`."""
    found = Path(_answer(compiler, f"-print-file-name={name}").strip())
    return found if found.is_absolute() else None


def _answer(compiler: str, *question: str) -> str:
    program = real_program(compiler, os.environ)
    if program is None:
        return ""
    return subprocess.run([program, *question], capture_output=True, text=True, errors="replace").stdout
