"""Lays out a folder that is shaped like CUDA's, for the ROCm of this machine."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Mapping
from pathlib import Path

from .cache import cached

VARIABLES = ("ROCM_PATH", "HIPCC", "HIP_ARCH", "HIPFLAGS", "PORTFIX_CUDA_VERSION", "PORTFIX_CAPABILITY")
HOST_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++")
_ROCM_FOLDERS = re.compile(r"(hip|roc)[\w-]*|thrust|rccl")


def hip_compiler(settings: Mapping[str, str]) -> list[str]:
    named, rocm = settings.get("HIPCC", ""), settings.get("ROCM_PATH")
    if named:
        return [named] if shutil.which(named) else shlex.split(named)
    places = (f"{rocm}/bin/hipcc" if rocm else "", "hipcc", "/opt/rocm/bin/hipcc", "amdclang++")
    return [next(filter(None, map(shutil.which, places)), "hipcc")]


def _rocm_folders(settings: Mapping[str, str]) -> tuple[list[Path], list[Path]]:
    """Where its headers and its libraries may be. The compiler knows, also where there is no /opt/rocm."""
    options = [*hip_compiler(settings), *shlex.split(settings.get("HIPFLAGS", ""))]
    try:
        asked = [*options, "-###", "--offload-arch=gfx90a", "--cuda-host-only", "-x", "hip", os.devnull]
        said = subprocess.run(asked, capture_output=True, text=True, errors="replace").stderr
    except OSError:
        said = ""
    root = Path(settings.get("ROCM_PATH", "/opt/rocm"))
    includes = [root / "include", *map(Path, re.findall(r'"-(?:isystem|idirafter|internal-isystem)" "([^"]+)"', said))]
    searched = (*re.findall(r'"-L([^"]+)"', said), *os.environ.get("LIBRARY_PATH", "").split(os.pathsep))
    libraries = [root / "lib", root / "lib64", *map(Path, filter(None, searched))]
    return [folder for folder in includes if (folder / "hip").is_dir()][:1], libraries


def _script(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def _lay_out(folder: Path, final: Path, source: Path, settings: Mapping[str, str], found: Mapping[str, str]) -> None:
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "source").symlink_to(source)
    python, home = shlex.quote(sys.executable), shlex.quote(str(final))
    launch = f"#!/bin/sh\nexec {python} -BES {home}/source/portfix_driver {home}"
    _script(folder / "bin" / "nvcc", f'{launch} nvcc "$@"\n')
    _script(folder / "libexec" / "keep-device-code", f'{launch} keep-device-code "$@"\n')
    for name in HOST_COMPILERS:
        if real := found.get(name):
            _script(folder / "host" / name, f'{launch} host {shlex.quote(real)} "$@"\n')
    shell = (source / "portfix_driver" / "shell.sh").read_text().replace("@TOOLKIT@", home)
    _script(folder / "libexec" / "shell", f"#!/bin/sh\n{shell}")

    (include := folder / "include").mkdir()
    ours = (path for path in source.iterdir() if path.suffix in (".h", ".hpp") or path.is_dir())
    theirs = (
        (path for path in Path(found["include"]).iterdir() if _ROCM_FOLDERS.fullmatch(path.name))
        if "include" in found
        else ()
    )
    for path in (*ours, *theirs):
        if not (include / path.name).exists():
            (include / path.name).symlink_to(path)
    version = settings.get("PORTFIX_CUDA_VERSION", "11.7")
    major, minor = [*version.split("."), "0"][:2]
    chosen = {"CUDA_MAJOR": major, "CUDA_MINOR": minor, "CAPABILITY": settings.get("PORTFIX_CAPABILITY", "80")}
    (include / "portfix_settings.h").write_text(
        "".join(f"#define PORTFIX_{name} {value}\n" for name, value in chosen.items())
    )
    (folder / "version.txt").write_text(f"CUDA Version {major}.{minor}.0\n")

    (folder / "nvvm" / "libdevice").mkdir(parents=True)  # CMake knows a toolkit by it.
    (libraries := folder / "lib64").mkdir()
    (folder / "lib").symlink_to("lib64")
    (libraries / "stubs").symlink_to(".")
    for own, amd in _libraries(source).items():
        # Each is a linker script. One for a library that ROCm lacks here names it, so that the link says which.
        text = f'INPUT("{found[amd]}")\n' if amd in found else f"INPUT(-l{amd})\n" if amd else "/* HIP needs none. */\n"
        text += "INPUT(-lstdc++)\n" if own.startswith("cudart") else ""  # Projects link CUDA's objects with gcc.
        for suffix in (".a",) if own.endswith("_static") or not amd else (".so", ".a"):
            (libraries / f"lib{own}{suffix}").write_text(text)
    (folder / "rocm-libraries").mkdir()
    for at, place in enumerate(
        sorted({Path(found[amd]).parent for amd in _libraries(source).values() if amd in found})
    ):
        (folder / "rocm-libraries" / str(at)).symlink_to(place.resolve())


def _libraries(source: Path) -> dict[str, str]:
    return tomllib.loads((source / "portfix_driver" / "libraries.toml").read_text())


def set_up(source: Path, environment: Mapping[str, str]) -> Path:
    """`source` holds the headers and `portfix_driver`. The folder remembers the variables that it was made with."""
    settings = {name: environment[name] for name in VARIABLES if environment.get(name)}
    includes, libraries = _rocm_folders(settings)
    found = {"include": str(includes[0])} if includes else {}
    for amd in set(filter(None, _libraries(source).values())):
        if library := next(filter(Path.exists, (folder / f"lib{amd}.so" for folder in libraries)), None):
            found[amd] = str(library.absolute())
    # Those of an outer build are left out, or they would call one another.
    real = [
        place
        for place in os.get_exec_path(environment)
        if not Path(place).with_name("libexec").joinpath("keep-device-code").exists()
    ]
    found |= {name: path for name in HOST_COMPILERS if (path := shutil.which(name, path=os.pathsep.join(real)))}
    facts = (
        source,
        sorted(os.listdir(source)),
        settings,
        sorted(found.items()),
        sys.executable,
        [(source / "portfix_driver" / name).read_bytes() for name in ("setup.py", "shell.sh", "libraries.toml")],
    )
    return cached("toolkits", facts, lambda draft, final: _lay_out(draft, final, source, settings, found))


def environment_for(toolkit: Path, path: str, make_flags: str) -> dict[str, str]:
    """The variables by which build systems look for CUDA."""
    roots = ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_BIN_PATH", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR")
    return {
        **dict.fromkeys(roots, str(toolkit)),
        **dict.fromkeys(("CUDACXX", "CUDA_NVCC_EXECUTABLE"), f"{toolkit}/bin/nvcc"),
        "MAKEFLAGS": f"{make_flags} SHELL={toolkit}/libexec/shell",
        "PATH": os.pathsep.join((f"{toolkit}/bin", f"{toolkit}/host", path)),
    }
