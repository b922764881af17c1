"""Builds a family's program for AMD, and runs it in the emulator."""

from support.command import portfix
from support.compilers import passing
from support.emulated import emulated
from support.toolkit import stand_in

from . import suite


def with_toolkit(folder, family, cases, compiler, archs):
    """The results on each GPU. The program is built as a user's is: by the stand-in for nvcc."""
    source = suite.write_program(folder, family, cases)
    portfix("migrate", "--external", cwd=folder)
    passing(stand_in(folder, source.name, "-o", "cases", compiler=compiler, archs=archs))
    return {arch: results_of(folder / "cases", arch) for arch in archs}


def results_of(built, arch):
    done = emulated("sh", "-c", '"$0" > "$0.out"', built, arch=arch)
    assert done.returncode == 0, done.stderr
    return list(suite.results_in(built.with_suffix(".out").read_bytes()))
