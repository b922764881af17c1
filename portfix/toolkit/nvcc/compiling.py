"""Compiles one source: a CUDA source with ROCm's compiler, and any other with the host's."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import answers, clang, jobs, layouts, openmp, preprocessing, processes
from .host import host_compiler
from .host_arguments import COMPILED, SOURCE_SUFFIXES
from .machine import Toolkit
from .recording import Recorder, Seen, run_listing_headers
from .request import Goal, Request

_PROBE_OF_CMAKE = re.compile(r"(^|/)(CMakeCUDACompiler\w+\.cu$|CMakeFiles/CMake(Tmp|Scratch)/)")


def is_source(word: str, request: Request) -> bool:
    if word.startswith("-") or COMPILED.fullmatch(word):
        return False
    return "language" in request.settings or word.endswith((".cu", ".hip", *SOURCE_SUFFIXES))


def compile_source(
    source: str, output: str, request: Request, toolkit: Toolkit, scratch: Path, recorder: Recorder
) -> None:
    language = request.settings.get("language")
    is_cuda = language == "cu" or (language is None and source.endswith((".cu", ".hip")))
    is_c = language == "c" or (language is None and source.endswith(".c"))
    options = [*request.host_options, *request.for_both, *request.for_hip, *request.preprocessor]
    if request.standard:
        options.insert(0, f"-std={request.standard}")
    capability = answers.capability(request, toolkit) if is_cuda else 0
    if request.goal in (Goal.DEPENDENCIES, Goal.PREPROCESSED):
        recorder = Recorder(toolkit)  # They make nothing to record.
    with recorder.compiling([source], options, capability) as seen:
        if is_cuda:
            compile_cuda(source, output, request, toolkit, scratch, seen)
        else:
            run_listing_headers(_host_command(source, output, is_c, request, toolkit), seen)


def _step(request: Request) -> str:
    if request.goal is Goal.DEPENDENCIES:
        return request.settings["listing"]
    return "-E" if request.goal is Goal.PREPROCESSED else "-c"


def _host_command(source: str, output: str, is_c: bool, request: Request, toolkit: Toolkit) -> list[str]:
    options = [*request.host_options, *request.for_both, *request.preprocessor, *clang.shared_macros(request)]
    if "standard" in request.settings and not is_c:
        options.insert(0, f"-std={request.settings['standard']}")
    compiler, language = (host_compiler(request, "gcc"), "c") if is_c else (host_compiler(request), "c++")
    return toolkit.host_command(compiler, [*options, "-x", language, _step(request), source, "-o", output])


def compile_cuda(source: str, output: str, request: Request, toolkit: Toolkit, scratch: Path, seen: Seen) -> None:
    for note in clang.notes(request):
        print(f"nvcc warning: {note}", file=sys.stderr)
    command = _hip_command(source, request, toolkit)
    old_standard = clang.standard_before_17(request)
    if request.goal in (Goal.DEPENDENCIES, Goal.PREPROCESSED):
        if old_standard and _preprocessed(command, source, scratch).returncode:
            command.append(clang.LIBRARY_STANDARD)
        if request.goal is Goal.PREPROCESSED:
            compiling = [*command, *_files(source, str(scratch / "unused.o"), request)]
            copies = jobs.copies_of(seen.unit, compiling, toolkit, scratch) if seen.unit else {}
            preprocessing.preprocess(command, source, output, copies, toolkit, scratch)
        else:
            processes.run([*command, "--cuda-host-only", _step(request), "-x", "hip", source, "-o", output])
        return
    try:
        jobs.compile_in_stages([*command, *_files(source, output, request)], toolkit, scratch, seen)
    except processes.CommandError:
        if not old_standard:
            raise
        # Some header may need the newer standard. If the error has another cause, it comes again.
        as_17 = [*command, clang.LIBRARY_STANDARD, *_files(source, output, request)]
        jobs.compile_in_stages(as_17, toolkit, scratch, seen)
        with _deleted_if_refused(output):
            _refuse_other_layouts(command, source, old_standard, toolkit, scratch)
    with _deleted_if_refused(output):
        openmp.require_a_runtime(output, source, toolkit)


@contextmanager
def _deleted_if_refused(output: str) -> Iterator[None]:
    """Or a second build would take it for done."""
    try:
        yield
    except processes.CommandError:
        if os.path.isfile(output):
            os.remove(output)
        raise


def _hip_command(source: str, request: Request, toolkit: Toolkit) -> list[str]:
    options = [*clang.defaults(request), *clang.cuda_options(request, toolkit.headers, toolkit.chosen_capability)]
    command = [*toolkit.hip_compiler(), *toolkit.with_headers(options)]
    if not toolkit.compiles_as_cuda and _PROBE_OF_CMAKE.search(os.path.abspath(source)):
        command += ["-include", str(toolkit.headers / "portfix" / "cmake_probe.h")]
    return command


def _files(source: str, output: str, request: Request) -> list[str]:
    files = ["-c", "-x", "hip", source, "-o", output]
    if request.goal is Goal.CODE_OBJECT:
        return ["-include", str(Path(__file__).with_name("code_object.h")), "--cuda-device-only", *files]
    return files


def _preprocessed(command: list[str], source: str, scratch: Path) -> subprocess.CompletedProcess[bytes]:
    """As the host pass sees it. An `#error` does not stop it, and the build's dependency file is left alone."""
    step = ["--cuda-host-only", "-E", "-ferror-limit=0", "-MF", str(scratch / "unused.d")]
    return subprocess.run([*command, *step, "-x", "hip", source], capture_output=True)


def _refuse_other_layouts(command: list[str], source: str, standard: str, toolkit: Toolkit, scratch: Path) -> None:
    """The project's other sources keep the old standard, and may share any of its types with this one."""
    as_asked = _preprocessed(command, source, scratch).stdout
    as_needed = _preprocessed([*command, clang.LIBRARY_STANDARD], source, scratch).stdout
    changed = layouts.first_difference(os.fsdecode(as_asked), os.fsdecode(as_needed), toolkit.folder)
    if changed:
        message = (
            f"{changed.place}: error: `{changed.name}` is laid out differently in C++17, and {source} "
            f"cannot be compiled as {standard} for AMD, where Thrust, CUB and some other headers need C++17. "
            "Build the whole project as C++17\n"
        )
        processes.report(1, os.fsencode(message))
