"""Takes nvcc's place.

command_line.py resolves the arguments into a request, clang.py turns that into a HIP compiler's options, jobs.py runs
that compiler's jobs with arithmetic.py between their halves, and linking.py links.
"""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from . import answers, command_line, compiling, linking, openmp, processes
from .machine import Toolkit
from .request import Goal, Request, UsageError


def main(folder: Path, program: str, arguments: list[str]) -> int:
    try:
        if program == "host":
            linking.run_for_the_host(arguments[0], arguments[1:], Toolkit(folder))
        elif program == "link":
            processes.run(openmp.with_runtime(arguments, Toolkit(folder)))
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
    _check_inputs(request)
    with tempfile.TemporaryDirectory(prefix="portfix-nvcc-") as scratch:
        _build(request, toolkit, Path(scratch))
    if request.is_on("runs"):
        processes.run([os.path.abspath(request.settings.get("output", "a.out")), *request.for_the_program])


def _check_inputs(request: Request) -> None:
    if not request.inputs:
        raise UsageError("no input files")
    for word in request.inputs:
        if not word.startswith("-") and not os.path.exists(word):
            raise UsageError(f"there is no file `{word}`")


def _build(request: Request, toolkit: Toolkit, scratch: Path) -> None:
    inputs = toolkit.redirected(request.inputs)
    for at, word in enumerate(inputs):
        if compiling.is_source(word, request):
            inputs[at] = str(scratch / f"{at}.o") if request.goal.links else _output_for(word, request)
            compiling.compile_source(word, inputs[at], request, toolkit, scratch)
    if request.goal.links:
        linking.link(request, inputs, toolkit, scratch)


def _output_for(source: str, request: Request) -> str:
    if "output" in request.settings:
        return request.settings["output"]
    if request.goal in (Goal.PREPROCESSED, Goal.DEPENDENCIES) and "suffix" not in request.settings:
        return "-"
    name = Path(source).stem + request.settings.get("suffix", ".o")
    return os.path.join(request.settings.get("folder", "."), name)
