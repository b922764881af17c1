"""Records what NVIDIA computes. On a machine with a GPU of capability 9.0, in `tests`:

python -m conformance.record [FAMILY...]
"""

import subprocess
import sys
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
        chosen = [item for item in suite.families().items() if suite.file_name(item[0]) in sys.argv or not sys.argv[1:]]
        sources = [suite.write_program(Path(scratch), family, cases) for family, cases in chosen]
        for (family, cases), output in zip(chosen, pool.map(output_on_nvidia, sources), strict=True):
            recording.write(family, cases, suite.results_in(output))
