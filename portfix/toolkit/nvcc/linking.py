"""Links as nvcc does: device code by ROCm's compiler, and then everything by the host's."""

from __future__ import annotations

import os
from pathlib import Path

from . import openmp, processes
from .host import host_compiler
from .machine import Toolkit
from .request import Goal, Request

_DEVICE_CODE = b"__CLANG_OFFLOAD_BUNDLE__hip"
_RUNTIME = ("-lcudart", "-lpthread", "-ldl")
_USUAL_OUTPUTS = {Goal.LIBRARY: "a.a", Goal.DEVICE_LINK: "a_dlink.o", Goal.PROGRAM: "a.out"}


def output_of(request: Request) -> str:
    return request.settings.get("output") or _USUAL_OUTPUTS[request.goal]


def link(request: Request, inputs: list[str], toolkit: Toolkit, scratch: Path) -> None:
    """`inputs` has objects in the place of the sources."""
    output = output_of(request)
    files = [word for word in inputs if not word.startswith("-")]
    if request.goal is Goal.LIBRARY:
        processes.run([request.settings.get("archiver", "ar"), "rcs", output, *files])
        return
    if request.goal is Goal.DEVICE_LINK:
        _link_device_code(request, inputs, output, toolkit, scratch)
        return
    if not request.is_on("no_device_link"):
        files.insert(0, str(scratch / "device.o"))
        _link_device_code(request, inputs, files[0], toolkit, scratch)
    # Files come before libraries, and all in one group, so that their order does not matter.
    libraries = [word for word in inputs if word.startswith("-")]
    group = ["-Wl,--start-group", *files, *libraries, *_RUNTIME, "-Wl,--end-group"]
    options = [*request.host_options, *request.for_both]
    command = toolkit.host_command(host_compiler(request), [*options, *group, "-o", output])
    processes.run(openmp.with_runtime(command, toolkit))


def _link_device_code(request: Request, inputs: list[str], output: str, toolkit: Toolkit, scratch: Path) -> None:
    relocatable = [os.path.abspath(path) for path in _object_files(inputs) if _DEVICE_CODE in Path(path).read_bytes()]
    if not relocatable:
        processes.run([host_compiler(request), "-c", "-x", "c", os.devnull, "-o", output])
        return
    command = toolkit.hip_compiler()
    if all(path.endswith(".a") for path in relocatable):
        command += ["-nogpuinc", "-x", "hip", os.devnull]  # clang links no device code if it is given only archives.
    command += ["-fgpu-rdc", "--hip-link", "--no-offload-new-driver", "-O3", "-w"]
    command += [f"--ld-path={toolkit.folder}/libexec/keep-device-code", "-x", "none", *relocatable, "-o", output]
    processes.run(command, {**os.environ, "TMPDIR": str(scratch)})


def _object_files(inputs: list[str]) -> list[str]:
    """With the archives that `-l` names."""
    folders = [word.removeprefix("-L") for word in inputs if word.startswith("-L")]
    libraries = [word.removeprefix("-l") for word in inputs if word.startswith("-l")]
    named = [*inputs, *(f"{folder}/lib{library}.a" for library in libraries for folder in folders)]
    return [path for path in dict.fromkeys(named) if path.endswith((".o", ".obj", ".a")) and os.path.isfile(path)]


def keep_device_code(arguments: list[str]) -> None:
    """Stands in for the linker at a device link, and keeps the one object that holds the linked kernels."""
    objects = [Path(word) for word in arguments if word.startswith(os.environ["TMPDIR"]) and word.endswith(".o")]
    linked = [path for path in objects if path.is_file() and b".hip_fatbin\0" in path.read_bytes()]
    # A library and the program that uses it may each be given the same kernels.
    processes.run(["objcopy", "--weaken", str(linked[-1]), arguments[arguments.index("-o") + 1]])
