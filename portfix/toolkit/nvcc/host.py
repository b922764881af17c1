"""The host's compiler. nvcc hands it the host code of CUDA sources, so its facts are what such a source expects."""

from __future__ import annotations

import os
import platform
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
    return shutil.which(name, path=path_without_toolkits(environment))


def path_without_toolkits(environment: Mapping[str, str]) -> str:
    """A wrapper such as ccache looks for the compiler on PATH. If it found ours, they would call one another."""
    folders = os.get_exec_path(environment)
    return os.pathsep.join(folder for folder in folders if not os.path.exists(f"{folder}/../libexec/keep-device-code"))


def predefined_macros(request: Request) -> dict[str, str]:
    """With OpenMP turned on. Empty if the compiler does not run."""
    return _macros_of(host_compiler(request))


def usual_standard(request: Request) -> str:
    """The one that applies where no option names any."""
    return _STANDARDS.get(predefined_macros(request).get("__cplusplus", ""), "gnu++17")


def openmp_header() -> Path | None:
    """That of the system's newest GCC."""
    found = Path("/usr/lib/gcc").glob(f"{platform.machine()}*/*/include/omp.h")
    return max(found, key=lambda header: header.parents[1].name.split(".")[0].zfill(3), default=None)


@cache
def _macros_of(compiler: str) -> dict[str, str]:
    program = real_program(compiler, os.environ)
    if program is None:
        return {}
    command = [program, "-fopenmp", "-dM", "-E", "-x", "c++", os.devnull]
    listing = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    return dict(re.findall(r"(?m)^#define (\w+) (.*)", listing))
