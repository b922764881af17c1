"""Builds a family's program for AMD, and runs it in the emulator."""

import shlex

from support.command import portfix
from support.emulated import emulated, program

from . import suite


def with_toolkit(folder, family, cases, compiler, archs, level="-O2"):
    """The results on each GPU."""
    source = suite.write_program(folder, family, cases)
    portfix("migrate", cwd=folder)
    options = (*shlex.split(portfix("flags", cwd=folder).out), "-w", "-fgpu-defer-diag", level, "-Xarch_host", "-O0")
    built = program(compiler, source, *options, archs=archs)
    return {arch: results_of(built, arch) for arch in archs}


def results_of(built, arch):
    done = emulated("sh", "-c", '"$0" > "$0.out"', built, arch=arch)
    assert done.returncode == 0, done.stderr
    return list(suite.results_in(built.with_suffix(".out").read_bytes()))
