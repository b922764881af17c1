"""Prints how many wave instructions the emulator executes in a second of CPU time. It needs a HIP compiler."""

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from portfix.emulator.running import environment

GPUS = ("gfx942", "gfx1100")
ROUNDS = 5


def childrens_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def millions_in_a_second(program: Path, variables: dict[str, str]) -> float:
    before = childrens_seconds()
    said = subprocess.run([program], env=variables, capture_output=True, text=True, check=True).stderr
    instructions = int(re.findall(r"(\d+) wave instructions", said)[0])
    return instructions / (childrens_seconds() - before) / 1e6


def main() -> None:
    source = Path(__file__).with_name("matrix_product.cu")
    build = [sys.executable, "-m", "portfix", "build", "--", "nvcc", source.name, "-o", "product"]
    for_all_gpus = {**os.environ, "HIP_ARCH": " ".join(GPUS)}
    with tempfile.TemporaryDirectory(prefix="portfix-benchmark-") as scratch:
        shutil.copy(source, scratch)
        built = subprocess.run(build, cwd=scratch, env=for_all_gpus, capture_output=True, text=True)
        if built.returncode:
            sys.exit(built.stderr)
        for gpu in GPUS:
            variables = environment(gpu) | {"PORTFIX_RUN_STATISTICS": "1"}
            rates = [millions_in_a_second(Path(scratch, "product"), variables) for _ in range(ROUNDS)]
            print(f"{gpu}: {median(rates):.1f} ({min(rates):.1f} to {max(rates):.1f}) million")


if __name__ == "__main__":
    main()
