"""Takes nvcc's place.

command_line.py resolves the arguments into a request, clang.py turns that into a HIP compiler's options, jobs.py runs
that compiler's jobs with arithmetic.py between their halves, and linking.py links. recording.py notes what was made.
"""

from __future__ import annotations

import os
import signal
import sys
import tempfile
from pathlib import Path

from . import (
    answers,
    cmake_folders,
    command_line,
    compiling,
    host,
    host_commands,
    linking,
    probes,
    processes,
    recording,
)
from .host_arguments import HostArguments
from .machine import Toolkit
from .request import Goal, Request, UsageError


def main(folder: Path, program: str, arguments: list[str]) -> int:
    try:
        if program == "host":
            host_commands.run(arguments[0], arguments[1:], Toolkit(folder))
        elif program == "link":
            host_commands.launch_link(arguments, Toolkit(folder))
        elif program == "cmake":
            _cmake(arguments, folder)
        elif program == "follow":
            cmake_folders.follow(Path(arguments[0]), folder)
        elif program == "keep-device-code":
            linking.keep_device_code(arguments)
        elif program == "nvrtc":
            from . import nvrtc  # A copy of the toolkit has it only if the tree uses NVRTC.

            nvrtc.answer(Toolkit(folder), *map(int, arguments))
        else:
            _nvcc(command_line.read(arguments, os.environ), Toolkit(folder))
    except processes.CommandError as error:
        return processes.give_up(error)
    except (UsageError, OSError) as error:
        print(f"nvcc fatal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _cmake(arguments: list[str], toolkit: Path) -> None:
    cmake_folders.prepare(arguments, toolkit, os.environ)
    cmake = host.real_program("cmake", os.environ)
    if cmake is None:
        raise UsageError("`cmake` was not found")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the build would inherit that.
    os.execv(cmake, [cmake, *arguments])


def _nvcc(request: Request, toolkit: Toolkit) -> None:
    for note in request.notes:
        print(f"nvcc warning: {note}", file=sys.stderr)
    answer = answers.answer(request, toolkit)
    if answer:
        print(answer)
        return
    if request.is_on("verbose") or request.is_on("dry_run"):
        print(answers.description(request, toolkit), file=sys.stderr)
    if request.is_on("dry_run"):
        return
    os.environ["PATH"] = host.path_without_toolkits(os.environ)
    program = _program_to_run(request)
    if program:
        processes.run([program, *request.for_the_program])
        return
    _check_inputs(request)
    with tempfile.TemporaryDirectory(prefix="portfix-nvcc-") as scratch:
        _build(request, toolkit, Path(scratch))
    if request.is_on("runs"):
        processes.run([os.path.abspath(request.settings.get("output", "a.out")), *request.for_the_program])


def _program_to_run(request: Request) -> str | None:
    """`--run` also takes one that is built already. Meson puts it in quotes, which nvcc leaves to a shell."""
    if not request.is_on("runs") or len(request.inputs) != 1:
        return None
    path = os.path.abspath(request.inputs[0].strip('"'))
    return path if os.access(path, os.X_OK) and Path(path).suffix in ("", ".exe", ".out") else None


def _check_inputs(request: Request) -> None:
    if not request.inputs:
        raise UsageError("no input files")
    for word in request.inputs:
        if not word.startswith("-") and not os.path.exists(word):
            raise UsageError(f"there is no file `{word}`")


def _build(request: Request, toolkit: Toolkit, scratch: Path) -> None:
    inputs = toolkit.redirected(request.inputs)
    sources = {at: word for at, word in enumerate(inputs) if compiling.is_source(word, request)}

    def compile_source(source: str, output: str, recorder: recording.Recorder) -> None:
        if probes.is_of_cmake(source):
            probes.compile_for_cmake(source, output, request, toolkit, scratch)
        else:
            compiling.compile_source(source, output, request, toolkit, scratch, recorder)

    if not request.goal.links:
        for source in sources.values():
            output = _output_for(source, request)
            with recording.making(output, toolkit) as recorder:
                compile_source(source, output, recorder)
        return
    with recording.making(linking.output_of(request), toolkit) as recorder:
        recorder.link(HostArguments(toolkit.host_command("c++", inputs)[1:]).linked_files)
        for at, source in sources.items():
            inputs[at] = str(scratch / f"{at}.o")
            compile_source(source, inputs[at], recorder)
        linking.link(request, [*inputs, *probes.answers_for_a_link(request.inputs, toolkit)], toolkit, scratch)


def _output_for(source: str, request: Request) -> str:
    if "output" in request.settings:
        return request.settings["output"]
    if request.goal in (Goal.PREPROCESSED, Goal.DEPENDENCIES) and "suffix" not in request.settings:
        return "-"
    name = Path(source).stem + request.settings.get("suffix", ".o")
    return os.path.join(request.settings.get("folder", "."), name)
