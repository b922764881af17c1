"""Runs AMD's machine code under `portfix run`."""

import os
import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

from portfix.emulator.running import environment
from support.compilers import TOOLCHAINS, hipcc, passing, tool

GPUS = ("gfx90a", "gfx942", "gfx1100", "gfx1201")
RUNTIME = TOOLCHAINS.parent / "hiprtc-6.3" / "lib"
LINK = (f"-L{RUNTIME}", f"-Wl,-rpath,{RUNTIME}", "-lamdhip64", "--rtlib=libgcc")
_LAUNCHER = Path(__file__).with_name("launch_probe.py")


def _environment(arch):
    return {**os.environ, **_variables_of_the_emulator(arch)}


@cache
def _variables_of_the_emulator(arch):
    """A test may have named a ROCm that has only libraries, and not LLVM's tools."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ROCM_PATH", raising=False)
        return dict(environment(arch).items() - os.environ.items())


def emulated(*command, arch=None, **options):
    """As `portfix run`, without the time that it takes to start."""
    tool("llvm-objdump-22")
    words = list(map(str, command))
    return subprocess.run(words, env=_environment(arch), capture_output=True, text=True, timeout=600, **options)


def program(compiler, source, *options, archs=("gfx942",)):
    """Compiled, and linked against the real runtime."""
    others = (f"--offload-arch={arch}" for arch in archs[1:])
    built = Path(source).with_suffix("")
    passing(hipcc(compiler, source, *others, *options, *LINK, arch=archs[0], mode=("-o", built)))
    return built


def launch(code_object, arch, kernel="probe", block=(128, 1)):
    """What a kernel writes into 512 zeroed words, in hex, 32 to a line."""
    return launch_all(code_object, arch, {kernel: block})[kernel]


def launch_all(code_object, arch, blocks):
    """The same for several kernels, in one process. `blocks` has the shape of the block for each kernel's name."""
    arguments = []
    for kernel, block in blocks.items():
        arguments += [kernel, *block]
    done = emulated(sys.executable, "-S", _LAUNCHER, code_object, *arguments, arch=arch)
    assert done.returncode == 0, done.stderr
    outputs = re.findall(r"(?s)(.*?\n)\n", done.stdout)
    return dict(zip(blocks, outputs, strict=True))


def block_of(source):
    shape = re.search(r"// block: (\d+) (\d+)", Path(source).read_text(errors="replace"))
    return shape.groups() if shape else (128, 1)


def probe(compiler, arch, source, *options):
    """Runs `extern "C" __global__ void probe(unsigned* out)` as one block. A line `// block: 16 8` gives its shape."""
    with tempfile.NamedTemporaryFile() as code:
        passing(hipcc(compiler, source, *options, arch=arch, mode=("--cuda-device-only", "-c", "-o", code.name)))
        return launch(code.name, arch, block=block_of(source))
