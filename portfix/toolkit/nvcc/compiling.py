"""Compiles one source: a CUDA source with ROCm's compiler, and any other with the host's."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from . import clang, jobs, processes
from .machine import Toolkit, host_compiler
from .request import Goal, Request

_HOST_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C")
_COMPILED = re.compile(r".*\.(o|obj|a|so[.\d]*)")
_PROBE_OF_CMAKE = re.compile(r"(^|/)(CMakeCUDACompiler\w+\.cu$|CMakeFiles/CMake(Tmp|Scratch)/)")


def is_source(word: str, request: Request) -> bool:
    if word.startswith("-") or _COMPILED.fullmatch(word):
        return False
    return "language" in request.settings or word.endswith((".cu", ".hip", *_HOST_SOURCES))


def compile_source(source: str, output: str, request: Request, toolkit: Toolkit, scratch: Path) -> None:
    language = request.settings.get("language")
    if language == "cu" or (language is None and source.endswith((".cu", ".hip"))):
        _compile_cuda(source, output, request, toolkit, scratch)
    else:
        is_c = language == "c" or (language is None and source.endswith(".c"))
        _compile_for_the_host(source, output, is_c, request, toolkit)


def _step(request: Request) -> str:
    if request.goal is Goal.DEPENDENCIES:
        return request.settings["listing"]
    return "-E" if request.goal is Goal.PREPROCESSED else "-c"


def _compile_for_the_host(source: str, output: str, is_c: bool, request: Request, toolkit: Toolkit) -> None:
    options = [*request.host_options, *request.for_both, *request.preprocessor, *clang.shared_macros(request)]
    if "standard" in request.settings and not is_c:
        options.insert(0, f"-std={request.settings['standard']}")
    compiler, language = (host_compiler(request, "gcc"), "c") if is_c else (host_compiler(request), "c++")
    processes.run(toolkit.host_command(compiler, [*options, "-x", language, _step(request), source, "-o", output]))


def _compile_cuda(source: str, output: str, request: Request, toolkit: Toolkit, scratch: Path) -> None:
    for note in clang.notes(request):
        print(f"nvcc warning: {note}", file=sys.stderr)
    options = [*clang.DEFAULTS, *clang.cuda_options(request, toolkit.headers, toolkit.chosen_capability)]
    command = [*toolkit.hip_compiler(), "-isystem", f"{toolkit.folder}/include", *toolkit.redirected(options)]
    if not toolkit.compiles_as_cuda and _PROBE_OF_CMAKE.search(os.path.abspath(source)):
        command += ["-include", str(toolkit.headers / "portfix" / "cmake_probe.h")]
    if processes.LOGS_VARIABLE in os.environ:
        command.append("-fdiagnostics-parseable-fixits")
    files = [_step(request), "-x", "hip", source, "-o", output]
    if request.goal in (Goal.DEPENDENCIES, Goal.PREPROCESSED):
        processes.run([*command, "--cuda-host-only", *files])
    elif request.goal is Goal.CODE_OBJECT:
        command += ["-include", str(Path(__file__).with_name("code_object.h"))]
        jobs.compile_in_stages([*command, "--cuda-device-only", *files], scratch)
    else:
        jobs.compile_in_stages([*command, *files], scratch)
