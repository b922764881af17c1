"""Builds with the stand-in for nvcc, as `portfix build` does."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from portfix.toolkit import scripts
from portfix.toolkit.nvcc import setup
from support.compilers import Compiled, tool
from support.emulated import RUNTIME, emulated

BOTH_WAVES = ("gfx942", "gfx1100")


def variables(compiler="hipcc-7.2", archs=BOTH_WAVES):
    """With these, `portfix build` and the hooks of a migrated tree find a ROCm that links."""
    return {
        "HIPCC": tool(compiler),
        "HIP_ARCH": " ".join(archs),
        "LIBRARY_PATH": str(RUNTIME),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }


@cache
def toolkit_for_any_gpu(compiler):
    """It reads HIP_ARCH at each compile. One for each choice of GPUs would have precompiled headers of its own."""
    return setup.set_up(scripts.installed(), os.environ | variables(compiler, archs=()))


def stand_in(folder, *arguments, compiler="hipcc-7.2", archs=BOTH_WAVES):
    """Runs the `nvcc` of portfix's own toolkit. All tests share its precompiled headers."""
    environment = {**os.environ, **variables(compiler, archs)}
    command = [toolkit_for_any_gpu(compiler) / "bin" / "nvcc", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace")
    return Compiled(done.returncode == 0, done.stderr, done.stdout)


def shell(command, folder):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def printed(program, archs=BOTH_WAVES):
    """What a program prints, which has to be the same on each GPU."""
    runs = [emulated(program, arch=arch) for arch in archs]
    assert [(run.returncode, run.stdout) for run in runs] == [(0, runs[0].stdout)] * len(archs), runs
    return runs[0].stdout.strip()
