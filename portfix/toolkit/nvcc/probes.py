"""The small programs with which build systems try a toolkit."""

from __future__ import annotations

import os
import re
from pathlib import Path

from . import answers, processes
from .host import host_compiler
from .machine import Toolkit
from .request import Request

_OF_CMAKE = ("CMakeCUDACompilerId.cu", "CMakeCUDACompilerABI.cu")
_ONE_GPU = """\
#pragma once
enum cudaError_t { cudaSuccess };
struct cudaDeviceProp { int major, minor; };
inline cudaError_t cudaGetDeviceCount(int* count) { *count = 1; return cudaSuccess; }
inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* gpu, int) {
  gpu->major = PORTFIX_CAPABILITY / 10;
  gpu->minor = PORTFIX_CAPABILITY % 10;
  return cudaSuccess;
}
"""
_LIBRARY = re.compile(r"(?:-l|.*/lib)(cu[a-z]+|nvrtc|nccl)(?:Lt|_static)?(?:\.a|\.so)?")
_FUNCTIONS_BEGIN_WITH = {"cudart": "cuda", "cuda": "cu"}
_DECLARED_WITHOUT_A_HEADER = re.compile(r"\bchar\s+(\w+)\s*\(\s*(?:void)?\s*\)\s*;")


def is_of_cmake(source: str) -> bool:
    """Those that tell the compiler's version, its ABI and the `native` GPU."""
    return os.path.basename(source) in _OF_CMAKE


def compile_for_cmake(source: str, output: str, request: Request, toolkit: Toolkit, scratch: Path) -> None:
    """They have no kernel, so the host's compiler does it in a moment. The GPU is the one that the toolkit presents."""
    # A ROCm that is missing or lacks a GPU should still stop the configuration.
    tried = processes.quietly([*toolkit.hip_compiler(), "-###", "-c", "-x", "hip", source])
    if tried.returncode:
        raise processes.CommandError(tried.returncode, tried.stderr)
    (scratch / "cuda_runtime.h").write_text(_ONE_GPU)
    major, minor, build = toolkit.version.split(".")
    macros = {
        "__CUDACC__": 1,
        "__NVCC__": 1,
        "__CUDACC_VER_MAJOR__": major,
        "__CUDACC_VER_MINOR__": minor,
        "__CUDACC_VER_BUILD__": build,
        "PORTFIX_CAPABILITY": answers.capability(request, toolkit),
    }
    options = [*request.host_options, "-w", "-fPIC", *(f"-D{name}={value}" for name, value in macros.items())]
    if request.standard:
        options.append(f"-std={request.standard}")
    files = [f"-I{scratch}", "-c", "-x", "c++", source, "-o", output]
    processes.run([host_compiler(request), *options, *files])


def answers_for_a_link(arguments: list[str], toolkit: Toolkit) -> list[str]:
    """The options with which a link finds a function that it only asks about.

    autoconf, Meson and CMake declare it as `char f()` and link, but never run it. The toolkit's are all in headers.
    """
    libraries = [found[1] for found in map(_LIBRARY.fullmatch, arguments) if found]
    if not libraries or "-c" in arguments:
        return []
    prefixes = "|".join(_FUNCTIONS_BEGIN_WITH.get(name, name) for name in libraries)
    sought = {name for word in arguments for name in _sought_by(word) if re.match(f"({prefixes})[A-Z]", name)}
    if not sought:
        return []
    headers = "".join(path.read_text(errors="replace") for path in toolkit.headers.glob("portfix/*.h"))
    present = [name for name in sorted(sought) if re.search(rf"#define {name}\b|\b{name}\(", headers)]
    return [f"-Wl,--defsym={name}=main" for name in present]


def _sought_by(word: str) -> list[str]:
    if not os.path.isfile(word):
        return []
    if os.path.basename(word).startswith("CheckFunctionExists."):
        return re.findall(r"\w+", Path(word).read_text(encoding="latin-1"))
    if word.endswith((".c", ".cc", ".cpp", ".cu")):
        return _DECLARED_WITHOUT_A_HEADER.findall(Path(word).read_text(encoding="latin-1"))
    return []
