"""The kernels whose results on an NVIDIA GPU are recorded."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from support.command import REPOSITORY
from support.compilers import tool

RECORDED = REPOSITORY / "tests" / "recorded"
KERNELS = sorted((RECORDED / "kernels").glob("*.cu"))


def renamed(kernel):
    """Its text after `hipify-perl`."""
    return _all_renamed()[kernel.name]


@cache
def _all_renamed():
    """In one run, since the script takes far longer to start than to rename a kernel."""
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(shutil.copy(kernel, folder)) for kernel in KERNELS]
        subprocess.run([tool("hipify-perl"), "-quiet-warnings", "-inplace", *copies], capture_output=True, check=True)
        return {copy.name: copy.read_bytes() for copy in copies}
