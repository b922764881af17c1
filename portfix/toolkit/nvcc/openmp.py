"""Gives a program one runtime for OpenMP.

clang's code calls LLVM's libomp, and GCC's calls libgomp. libomp has the functions of both, so it goes ahead of libgomp
in each link that holds clang's code.
"""

from __future__ import annotations

import mmap
import os
import re

from . import processes
from .host_arguments import HostArguments
from .machine import Toolkit

_CALL_OF_LIBOMP = b"__kmpc_"
_ASKS_FOR_OPENMP = re.compile(r"-fopenmp|-lgomp|(.*/)?libgomp\.(a|so[.\d]*)")


def require_a_runtime(compiled: str, source: str, toolkit: Toolkit) -> None:
    if toolkit.openmp_runtime is None and _calls_libomp(compiled):
        message = (
            f"{source}: error: OpenMP in a CUDA source needs LLVM's libomp.so, and none was found. "
            "Install ROCm's `openmp-extras` or your system's libomp, or name its folder in LIBRARY_PATH\n"
        )
        processes.report(1, os.fsencode(message))


def with_runtime(command: list[str], toolkit: Toolkit) -> list[str]:
    """Any command that is not such a link stays as it is."""
    runtime = toolkit.openmp_runtime
    if runtime is None or not _links_code_of_clang(HostArguments(command[1:])):
        return command
    # Ahead of every object, a linker would drop it as not needed.
    first = f"-Wl,--push-state,--no-as-needed,{runtime},--pop-state"
    return [command[0], first, *command[1:], f"-Wl,-rpath,{runtime.parent}"]


def _links_code_of_clang(arguments: HostArguments) -> bool:
    if not arguments.links or not any(map(_ASKS_FOR_OPENMP.fullmatch, arguments.words)):
        return False
    return any(map(_calls_libomp, arguments.linked_files))


def _calls_libomp(path: str) -> bool:
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(_CALL_OF_LIBOMP) >= 0
