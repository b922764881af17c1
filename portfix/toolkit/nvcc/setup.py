"""Lays out a folder that is shaped like CUDA's, for the ROCm of this machine."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from . import host
from .cache import cached

VARIABLES = ("ROCM_PATH", "HIPCC", "HIP_ARCH", "HIPFLAGS", "PORTFIX_CUDA_VERSION", "PORTFIX_CAPABILITY")
USUAL_VERSION, USUAL_CAPABILITY = "12.4", 80
"""include/common/settings.h has the same."""
HOST_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++")
_LAID_OUT_FROM = ("setup.py", "shell.sh", "omp.h", "libraries.toml")
_ROCM_FOLDERS = re.compile(r"(hip|roc)[\w-]*|thrust|rccl")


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


class _Machine(NamedTuple):
    """What was found on it."""

    rocm_headers: Path | None
    rocm_libraries: dict[str, Path]
    host_compilers: dict[str, str]
    openmp_header: Path | None
    openmp_runtime: Path | None


def set_up(source: Path, environment: Mapping[str, str]) -> Path:
    """`source` holds the headers and `portfix_driver`. The folder remembers the variables that it was made with."""
    settings = {name: environment[name] for name in VARIABLES if environment.get(name)}
    said = _jobs_of_the_compiler(settings)
    headers, library_folders = _rocm_folders(settings, said)
    machine = _Machine(
        headers,
        _rocm_libraries(source, library_folders),
        _host_compilers(environment),
        host.openmp_header(),
        _openmp_runtime(said, headers, library_folders),
    )
    own_texts = [(source / "portfix_driver" / name).read_bytes() for name in _LAID_OUT_FROM]
    facts = (source, sorted(os.listdir(source)), own_texts, settings, machine, sys.executable)

    def lay_out(draft: Path, final: Path) -> None:
        (draft / "settings.json").write_text(json.dumps(settings))
        (draft / "source").symlink_to(source)
        (draft / "nvvm" / "libdevice").mkdir(parents=True)  # CMake knows a toolkit by it.
        _lay_out_programs(draft, final, source, machine)
        _lay_out_headers(draft / "include", source, machine)
        _lay_out_wrappers(draft / "wrappers", source)
        _write_settings(draft, final, settings)
        _lay_out_libraries(draft, source, machine)
        _lay_out_openmp(draft, source, machine)

    return cached("toolkits", facts, lay_out)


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
    root = Path(settings.get("ROCM_PATH", "/opt/rocm"))
    includes = [root / "include", *map(Path, re.findall(r'"-(?:isystem|idirafter|internal-isystem)" "([^"]+)"', said))]
    searched = [*re.findall(r'"-L([^"]+)"', said), *os.environ.get("LIBRARY_PATH", "").split(os.pathsep)]
    libraries = [root / "lib", root / "lib64", *(Path(folder) for folder in searched if folder)]
    return next((folder for folder in includes if (folder / "hip").is_dir()), None), libraries


def _library_names(source: Path) -> dict[str, str]:
    """NVIDIA's, each with AMD's. That is empty where HIP needs none."""
    table = (source / "portfix_driver" / "libraries.toml").read_text()
    return dict(re.findall(r'(?m)^(\S+) = "(.*)"$', table))


def _rocm_libraries(source: Path, folders: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for name in _library_names(source).values():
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
    found = {name: host.real_program(name, environment) for name in HOST_COMPILERS}
    return {name: path for name, path in found.items() if path}


def _write_script(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}")
    path.chmod(0o755)


def _lay_out_programs(folder: Path, final: Path, source: Path, machine: _Machine) -> None:
    python, home = shlex.quote(sys.executable), shlex.quote(str(final))
    launch = f"exec {python} -ES -X pycache_prefix={home}/bytecode {home}/source/portfix_driver {home}"
    _write_script(folder / "bin" / "nvcc", f'{launch} nvcc "$@"\n')
    _write_script(folder / "libexec" / "keep-device-code", f'{launch} keep-device-code "$@"\n')
    _write_script(folder / "libexec" / "nvrtc", f'{launch} nvrtc "$@"\n')
    _write_script(folder / "libexec" / "link", f'{launch} link "$@"\n')
    for name, real in machine.host_compilers.items():
        _write_script(folder / "host" / name, f'{launch} host {shlex.quote(real)} "$@"\n')
    shell = (source / "portfix_driver" / "shell.sh").read_text()
    _write_script(folder / "libexec" / "shell", shell.replace("@TOOLKIT@", home))


def _lay_out_headers(include: Path, source: Path, machine: _Machine) -> None:
    include.mkdir()
    targets = [path for path in source.iterdir() if path.suffix in (".h", ".hpp") or path.is_dir()]
    if machine.rocm_headers:
        targets += [path for path in machine.rocm_headers.iterdir() if _ROCM_FOLDERS.fullmatch(path.name)]
    for target in targets:
        if not (include / target.name).exists():
            (include / target.name).symlink_to(target)


def _lay_out_wrappers(wrappers: Path, source: Path) -> None:
    """Those of ROCm's headers, which show them HIP's macros. A host compiler is given none of the others."""
    wrappers.mkdir()
    for target in source.glob("ahead/*"):
        if _ROCM_FOLDERS.fullmatch(target.name):
            (wrappers / target.name).symlink_to(target)


def _write_settings(folder: Path, final: Path, settings: Mapping[str, str]) -> None:
    major, minor, *_ = f"{settings.get('PORTFIX_CUDA_VERSION', USUAL_VERSION)}.0".split(".")
    (folder / "version.txt").write_text(f"CUDA Version {major}.{minor}.0\n")
    lines = [
        f"#define PORTFIX_CUDA_MAJOR {major}",
        f"#define PORTFIX_CUDA_MINOR {minor}",
        f"#define PORTFIX_TOOLKIT_FOR_THE_SHELL {json.dumps(shlex.quote(str(final)), ensure_ascii=False)}",
        "#ifndef PORTFIX_CAPABILITY",
        f"#define PORTFIX_CAPABILITY {settings.get('PORTFIX_CAPABILITY', USUAL_CAPABILITY)}",
        "#endif",
    ]
    (folder / "include" / "portfix_settings.h").write_text("\n".join(lines) + "\n")


def _lay_out_libraries(folder: Path, source: Path, machine: _Machine) -> None:
    libraries = folder / "lib64"
    libraries.mkdir()
    (folder / "lib").symlink_to("lib64")
    (libraries / "stubs").symlink_to(".")
    for own, amd in _library_names(source).items():
        script = _linker_script(own, amd, machine)
        (libraries / f"lib{own}.a").write_text(script)
        if amd and not own.endswith("_static"):
            (libraries / f"lib{own}.so").write_text(script)
    (folder / "rocm-libraries").mkdir()
    places = sorted({library.parent for library in machine.rocm_libraries.values()})
    for number, place in enumerate(places):
        (folder / "rocm-libraries" / str(number)).symlink_to(place.resolve())


def _lay_out_openmp(folder: Path, source: Path, machine: _Machine) -> None:
    if machine.openmp_header:
        text = (source / "portfix_driver" / "omp.h").read_text()
        (folder / "include" / "omp.h").write_text(text.replace("PORTFIX_OMP_H_OF_GCC", f'"{machine.openmp_header}"'))
    if machine.openmp_runtime:
        (folder / "openmp-runtime").symlink_to(machine.openmp_runtime)


def _linker_script(own: str, amd: str, machine: _Machine) -> str:
    if not amd:
        return "/* HIP needs none. */\n"
    if amd in machine.rocm_libraries:
        script = f'INPUT("{machine.rocm_libraries[amd]}")\n'
    else:
        script = f"INPUT(-l{amd})\n"  # The link then says which one ROCm lacks here.
    if own.startswith("cudart"):
        script += "INPUT(-lstdc++)\n"  # Projects link CUDA's objects with gcc.
    return script


def environment_for(toolkit: Path, path: str, make_flags: str) -> dict[str, str]:
    """The variables by which build systems look for CUDA."""
    roots = ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_BIN_PATH", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR")
    return {
        **dict.fromkeys(roots, str(toolkit)),
        **dict.fromkeys(("CUDACXX", "CUDA_NVCC_EXECUTABLE"), f"{toolkit}/bin/nvcc"),
        **dict.fromkeys(("CMAKE_C_LINKER_LAUNCHER", "CMAKE_CXX_LINKER_LAUNCHER"), f"{toolkit}/libexec/link"),
        "MAKEFLAGS": f"{make_flags} SHELL={toolkit}/libexec/shell",
        "PATH": os.pathsep.join((f"{toolkit}/bin", f"{toolkit}/host", path)),
    }
