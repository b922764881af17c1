"""Measures what a unit of one line costs through the stand-in for nvcc, and through nvcc.

It takes the variables of `portfix build`, such as HIPCC and HIP_ARCH, and needs nvcc on PATH.
"""

import os
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from portfix.toolkit import scripts
from portfix.toolkit.nvcc import setup

UNIT = "__global__ void put(int* p) { *p = 1; }\n"
RUNS = 9


def cpu_seconds(compiler: Path | str, folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([compiler, "-O3", "-c", "unit.cu"], cwd=folder, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def median_seconds(compiler: Path | str, folder: Path) -> float:
    return statistics.median(cpu_seconds(compiler, folder) for _ in range(RUNS))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "unit.cu").write_text(UNIT)
        os.environ["XDG_CACHE_HOME"] = scratch
        stand_in = setup.set_up(scripts.installed(), os.environ) / "bin" / "nvcc"
        print(f"the stand-in, the first time: {cpu_seconds(stand_in, folder):.2f} CPU seconds")
        print(f"the stand-in, from then on: {median_seconds(stand_in, folder):.2f} CPU seconds")
        print(f"nvcc: {median_seconds('nvcc', folder):.2f} CPU seconds")


if __name__ == "__main__":
    main()
