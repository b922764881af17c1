"""Lays out a folder that is shaped like CUDA's, for the ROCm of this machine."""

from __future__ import annotations

import json
import os
import platform
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from . import c_headers, companions, finding
from .cache import cached
from .finding import Found

USUAL_VERSION, USUAL_CAPABILITY = "12.4", 80
"""include/common/settings.h has the same."""

_HERE = Path(__file__).parent
_FOR_LIBEXEC = ("shell.sh", "shell.mk", "redirect.py", "companions.py")
"""They come from here, also for the copy of a toolkit that an earlier release left in a tree."""
_CMAKE_PACKAGES = ("cccl", "cub", "libcudacxx", "thrust")
_VERSION_MACROS = {"cuda.h": "CUDA_VERSION", "cuda_runtime_api.h": "CUDART_VERSION"}
_ROCM_FOLDERS = re.compile(r"(hip|roc)[\w-]*|thrust|rccl")


def set_up(source: Path, environment: Mapping[str, str]) -> Path:
    """`source` holds the headers and `portfix_driver`. The folder remembers the variables that it was made with."""
    source = source.resolve()
    settings = finding.settings_in(environment)
    found = finding.look_around(environment, _library_names(source).values())
    if "HIP_ARCH" not in settings:
        return _laid_out(source, settings, found, None)
    for_any_gpu = {name: value for name, value in settings.items() if name != "HIP_ARCH"}
    return _laid_out(source, settings, found, _laid_out(source, for_any_gpu, found, None))


def _laid_out(source: Path, settings: Mapping[str, str], found: Found, shared: Path | None) -> Path:
    """Toolkits that differ only in their GPUs compile with the `shared` one, and so with its precompiled headers."""
    own_texts = [(_HERE / name).read_bytes() for name in ("setup.py", "cccl.cmake", *_FOR_LIBEXEC)]
    driver_texts = [path.read_bytes() for path in sorted(source.glob("portfix_driver/*.*"))]
    for_c = c_headers.copies(found.rocm_headers)
    facts = (source, sorted(os.listdir(source)), own_texts, for_c, driver_texts, settings, found, _python())

    def lay_out(draft: Path, final: Path) -> None:
        (draft / "settings.json").write_text(json.dumps(settings))
        (draft / "source").symlink_to(source)
        (draft / "shared").symlink_to(shared or final)
        _lay_out_programs(draft, final, source, found)
        _lay_out_companions(draft, final, settings)
        _lay_out_headers(draft / "include", source, found)
        c_headers.lay_out(draft / "include", for_c)
        _lay_out_wrappers(draft / "wrappers", source)
        _write_settings(draft, final, settings)
        _write_version(draft, source, settings)
        _lay_out_libraries(draft, source, found)
        _lay_out_openmp(draft, source, found)
        _lay_out_landmarks(draft)

    return cached("toolkits", facts, lay_out)


def _python() -> str:
    """Not that of a virtual environment, which may be gone when the toolkit is used."""
    return os.path.realpath(sys.executable)


def _library_names(source: Path) -> dict[str, str]:
    """NVIDIA's, each with AMD's. That is empty where HIP needs none."""
    table = (source / "portfix_driver" / "libraries.toml").read_text()
    return dict(re.findall(r'(?m)^(\S+) = "(.*)"$', table))


def _version(settings: Mapping[str, str]) -> tuple[str, str]:
    major, minor, *_ = f"{settings.get('PORTFIX_CUDA_VERSION', USUAL_VERSION)}.0".split(".")
    return major, minor


def _write_script(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}")
    path.chmod(0o755)


def _lay_out_programs(folder: Path, final: Path, source: Path, found: Found) -> None:
    python, home = shlex.quote(_python()), shlex.quote(str(final))
    launch = f"exec {python} -BES {home}/source/portfix_driver {home}"
    _write_script(folder / "bin" / "nvcc", f'{launch} nvcc "$@"\n')
    for name in ("keep-device-code", "nvrtc", "link", "host", "follow"):
        _write_script(folder / "libexec" / name, f'{launch} {name} "$@"\n')
    for name, real in found.host_compilers.items():
        _write_script(folder / "host" / name, f'{launch} host {shlex.quote(real)} "$@"\n')
    if found.has_cmake and (source / "portfix_driver" / "cmake_folders.py").exists():
        _write_script(folder / "host" / "cmake", f'{launch} cmake "$@"\n')
    for name in _FOR_LIBEXEC:
        text = (_HERE / name).read_text().replace("@TOOLKIT@", str(final)).replace("@PYTHON@", python)
        (folder / "libexec" / name).write_text(text)


def _lay_out_companions(folder: Path, final: Path, settings: Mapping[str, str]) -> None:
    launch = shlex.join([_python(), "-IS", f"{final}/libexec/companions.py"])
    described = [".".join(_version(settings)), settings.get("PORTFIX_CAPABILITY", str(USUAL_CAPABILITY))]
    for name in companions.PROGRAMS:
        _write_script(folder / name, f'exec {launch} {name} {shlex.join(described)} "$@"\n')


def _lay_out_headers(include: Path, source: Path, found: Found) -> None:
    include.mkdir()
    targets = [path for path in source.iterdir() if path.suffix in (".h", ".hpp") or path.is_dir()]
    if found.rocm_headers:
        targets += [path for path in found.rocm_headers.iterdir() if _ROCM_FOLDERS.fullmatch(path.name)]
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
    major, minor = _version(settings)
    lines = [
        f"#define PORTFIX_CUDA_MAJOR {major}",
        f"#define PORTFIX_CUDA_MINOR {minor}",
        f"#define PORTFIX_TOOLKIT_FOR_THE_SHELL {json.dumps(shlex.quote(str(final)), ensure_ascii=False)}",
        "#ifndef PORTFIX_CAPABILITY",
        f"#define PORTFIX_CAPABILITY {settings.get('PORTFIX_CAPABILITY', USUAL_CAPABILITY)}",
        "#endif",
    ]
    (folder / "include" / "portfix_settings.h").write_text("\n".join(lines) + "\n")


def _write_version(folder: Path, source: Path, settings: Mapping[str, str]) -> None:
    """In each place where builds read it."""
    major, minor = _version(settings)
    (folder / "version.txt").write_text(f"CUDA Version {major}.{minor}.0\n")
    parts = {part: {"version": f"{major}.{minor}.0"} for part in ("cuda", "cuda_cudart", "cuda_nvcc")}
    (folder / "version.json").write_text(json.dumps(parts, indent=3, separators=(",", " : ")))
    for name, macro in _VERSION_MACROS.items():
        header = folder / "include" / name
        if header.is_symlink():
            header.unlink()
            for_searches = f"#if 0\n#define {macro} {major}{minor:0>2}0\n#endif\n"
            header.write_text(f'{for_searches}#include "../source/{name}"\n')


def _lay_out_libraries(folder: Path, source: Path, found: Found) -> None:
    libraries = folder / "lib64"
    libraries.mkdir()
    (folder / "lib").symlink_to("lib64")
    (libraries / "stubs").symlink_to(".")
    for own, amd in _library_names(source).items():
        script = _linker_script(own, amd, found)
        (libraries / f"lib{own}.a").write_text(script)
        if amd and "_static" not in own:
            (libraries / f"lib{own}.so").write_text(script)
    (folder / "rocm-libraries").mkdir()
    places = sorted({library.parent for library in found.rocm_libraries.values()})
    for number, place in enumerate(places):
        (folder / "rocm-libraries" / str(number)).symlink_to(place.resolve())


def _linker_script(own: str, amd: str, found: Found) -> str:
    if not amd:
        return "/* HIP needs none. */\n"
    if amd in found.rocm_libraries:
        library = f'"{found.rocm_libraries[amd]}"'
    elif amd == "hipblaslt" and "hipblas" in found.rocm_libraries:
        return "/* ROCm lacks hipBLASLt here, and CMake adds it to each link of cuBLAS. */\n"
    else:
        library = f"-l{amd}"  # The link then says which one ROCm lacks here.
    if own == "cudart_static":
        library = f"AS_NEEDED({library})"  # CMake's probe for `native` has to run where the loader finds no ROCm.
    if own.startswith("cudart"):
        library += " -lstdc++"  # Projects link CUDA's objects with gcc.
    return f"INPUT({library})\n"


def _lay_out_openmp(folder: Path, source: Path, found: Found) -> None:
    if found.openmp_header:
        text = (source / "portfix_driver" / "omp.h").read_text()
        (folder / "include" / "omp.h").write_text(text.replace("PORTFIX_OMP_H_OF_GCC", f'"{found.openmp_header}"'))
    if found.openmp_runtime:
        (folder / "openmp-runtime").symlink_to(found.openmp_runtime)


def _lay_out_landmarks(folder: Path) -> None:
    """What CMake and Meson expect of a toolkit."""
    (folder / "nvvm" / "libdevice").mkdir(parents=True)
    target = folder / "targets" / f"{platform.machine()}-linux"
    target.mkdir(parents=True)
    (target / "include").symlink_to("../../include")
    (target / "lib").symlink_to("../../lib64")
    for name in _CMAKE_PACKAGES:
        package = folder / "lib64" / "cmake" / name
        package.mkdir(parents=True)
        (package / f"{name}-config.cmake").write_text((_HERE / "cccl.cmake").read_text())
        (package / f"{name}-config-version.cmake").write_text("set(PACKAGE_VERSION_COMPATIBLE TRUE)\n")


def environment_for(toolkit: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """The variables by which build systems look for CUDA."""
    roots = ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_BIN_PATH", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR")
    return {
        **dict.fromkeys(roots, str(toolkit)),
        **dict.fromkeys(("CUDACXX", "CUDA_NVCC_EXECUTABLE"), f"{toolkit}/bin/nvcc"),
        **dict.fromkeys(("CMAKE_C_LINKER_LAUNCHER", "CMAKE_CXX_LINKER_LAUNCHER"), f"{toolkit}/libexec/link"),
        "MAKEFILES": f"{environment.get('MAKEFILES', '')} {toolkit}/libexec/shell.mk".lstrip(),
        "PATH": os.pathsep.join((f"{toolkit}/bin", f"{toolkit}/host", environment.get("PATH", ""))),
    }
