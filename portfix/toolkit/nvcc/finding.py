"""Finds ROCm and the host's programs on this machine."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from . import host

VARIABLES = ("ROCM_PATH", "HIPCC", "HIP_ARCH", "HIPFLAGS", "PORTFIX_CUDA_VERSION", "PORTFIX_CAPABILITY")
_HOST_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++")


class Found(NamedTuple):
    rocm_headers: Path | None
    rocm_libraries: dict[str, Path]
    host_compilers: dict[str, str]
    has_cmake: bool
    openmp_header: Path | None
    openmp_runtime: Path | None
    compiler_dates: list[int]
    """With them an updated compiler makes a new toolkit, which is what ccache and CMake notice."""


def settings_in(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: environment[name] for name in VARIABLES if environment.get(name)}


def hip_compiler(settings: Mapping[str, str]) -> list[str]:
    named = settings.get("HIPCC")
    if named:
        return [named] if shutil.which(named) else shlex.split(named)
    places = ["hipcc", "/opt/rocm/bin/hipcc", "amdclang++"]
    if settings.get("ROCM_PATH"):
        places.insert(0, f"{settings['ROCM_PATH']}/bin/hipcc")
    for place in places:
        found = shutil.which(place)
        if found:
            return [found]
    return ["hipcc"]


def look_around(environment: Mapping[str, str], libraries: Iterable[str]) -> Found:
    """`libraries` are the names of ROCm's that are of use."""
    said = _jobs_of_the_compiler(environment)
    headers, library_folders = _rocm_folders(environment, said)
    host_compilers = _host_compilers(environment)
    compilers = [*host_compilers.values(), *re.findall(r'(?m)^ "([^"]+)" "-cc1"', said)]
    return Found(
        headers,
        _rocm_libraries(libraries, library_folders),
        host_compilers,
        host.real_program("cmake", environment) is not None,
        host.openmp_header(),
        _openmp_runtime(said, headers, library_folders),
        [os.stat(path).st_mtime_ns for path in compilers if os.path.exists(path)],
    )


def _jobs_of_the_compiler(settings: Mapping[str, str]) -> str:
    """They name its folders, also where there is no /opt/rocm."""
    compiler = [*hip_compiler(settings), *shlex.split(settings.get("HIPFLAGS", ""))]
    try:
        asked = [*compiler, "-###", "--offload-arch=gfx90a", "--cuda-host-only", "-x", "hip", os.devnull]
        return subprocess.run(asked, capture_output=True, text=True, errors="replace").stderr
    except OSError:
        return ""


def _rocm_folders(settings: Mapping[str, str], said: str) -> tuple[Path | None, list[Path]]:
    """Where its headers are, and where its libraries may be."""
    root = Path(settings.get("ROCM_PATH") or "/opt/rocm")
    includes = [root / "include", *map(Path, re.findall(r'"-(?:isystem|idirafter|internal-isystem)" "([^"]+)"', said))]
    searched = [*re.findall(r'"-L([^"]+)"', said), *os.environ.get("LIBRARY_PATH", "").split(os.pathsep)]
    libraries = [root / "lib", root / "lib64", *(Path(folder) for folder in searched if folder)]
    return next((folder for folder in includes if (folder / "hip").is_dir()), None), libraries


def _rocm_libraries(names: Iterable[str], folders: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for name in names:
        for folder in folders:
            library = folder / f"lib{name}.so"
            if name and library.exists():
                found.setdefault(name, library.absolute())
    return found


def _openmp_runtime(said: str, rocm_headers: Path | None, library_folders: list[Path]) -> Path | None:
    """The compiler's own comes first, and then ROCm's."""
    folders = []
    for programs in re.findall(r"(?m)^InstalledDir: (.+)", said):
        folders += [Path(programs).parent / "lib", Path(programs).parent / "lib64"]
    if rocm_headers:
        folders += [rocm_headers.parent / "llvm" / "lib", rocm_headers.parent / "lib" / "llvm" / "lib"]
    for folder in (*folders, *library_folders):
        if (folder / "libomp.so").exists():
            return (folder / "libomp.so").resolve()
    return None


def _host_compilers(environment: Mapping[str, str]) -> dict[str, str]:
    found = {name: host.real_program(name, environment) for name in _HOST_COMPILERS}
    return {name: path for name, path in found.items() if path}
