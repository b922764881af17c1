"""Records what NVIDIA computes. On a machine with a GPU of capability 9.0, in `tests`: python -m conformance.record"""

import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import recording, suite


def output_on_nvidia(source):
    options = ("-std=c++17", "-arch=sm_90", "--expt-relaxed-constexpr", "-w")
    subprocess.run(["nvcc", *options, source, "-o", source.with_suffix("")], check=True)
    return subprocess.check_output(source.with_suffix(""))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        sources = [suite.write_program(Path(scratch), family, cases) for family, cases in suite.families().items()]
        for (family, cases), output in zip(suite.families().items(), pool.map(output_on_nvidia, sources), strict=True):
            recording.write(family, cases, suite.results_in(output))
