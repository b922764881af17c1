"""The real compilers. A test that needs a missing one is skipped."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import precompiled
from support.windows import need_linux

TOOLCHAINS = Path(os.environ.get("PORTFIX_TOOLCHAINS") or Path.home() / ".cache/portfix-toolchains/bin")
ROCM = ("hipcc-5.7", "hipcc-6.4", "hipcc-7.2")
NOT_INSTALLED = " is not installed"

forbidden = False  # True while a test with the marker `no_compiler` runs.


def tool(name):
    """Tests that call this, however indirectly, are those that need a compiler."""
    if forbidden:
        pytest.fail(f"a test with the marker no_compiler asks for {name}; call tool() in the test itself")
    need_linux("the compilers")
    found = shutil.which(name, path=f"{TOOLCHAINS}{os.pathsep}{os.environ['PATH']}")
    if found is None:
        pytest.skip(name + NOT_INSTALLED)
    return found


@dataclass
class Compiled:
    ok: bool
    log: str
    output: str

    def lines_named(self, path):
        """The lines of a file at which the log has an error, or a note that leads to one."""
        pattern = rf"{re.escape(Path(path).name)}[:(](\d+)(?::\d+|\)): (?:fatal )?(?:error|note)"
        return {int(number) for number in re.findall(pattern, self.log)}


def _run(*command):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, errors="replace")
    return Compiled(done.returncode == 0, done.stderr, done.stdout)


def hipcc(name, path, *options, arch="gfx90a", mode=("-c", "-o", os.devnull)):
    """By default both passes and the assembler."""
    command = (tool(name), "-std=c++17", "-O2", "-ferror-limit=0", f"--offload-arch={arch}")
    shortcut = precompiled.options_for(command, (*mode, *options), path)
    return _run(*command, *shortcut, *mode, *options, path)


def amd_assembly(name, path, *options, arch="gfx90a"):
    return passing(hipcc(name, path, *options, arch=arch, mode=("--cuda-device-only", "-S", "-o", "-"))).output


def hiprtc(path, *options):
    return _run(tool("hiprtc-6.3"), path, "-std=c++17", f"-I{Path(path).parent}", *options)


def nvrtc(path, *options):
    return _run(tool("nvrtc"), path, "-std=c++17", "-arch=compute_80", *options)


def nvcc(path, *options, arch="sm_80"):
    """The output is the PTX."""
    flags = ("-std=c++17", f"-arch={arch}", "--expt-relaxed-constexpr", "--extended-lambda")
    return _run(tool("nvcc"), *flags, "-x", "cu", "-ptx", "-o", "-", *options, path)


def host_compiler(path, *options):
    return _run(tool("g++"), "-std=c++17", *options, path)


def passing(compiled):
    assert compiled.ok, compiled.log
    return compiled
