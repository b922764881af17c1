"""Prints how many wave instructions `portfix run` executes in a second on each core. It needs a HIP compiler."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

PORTFIX = (sys.executable, "-m", "portfix")
GPUS = ("gfx942", "gfx1100")
ROUNDS = 5


def main() -> None:
    source = Path(__file__).with_name("matrix_product.cu").absolute()
    environment = {**os.environ, "HIP_ARCH": " ".join(GPUS), "PORTFIX_RUN_STATISTICS": "1"}
    with tempfile.TemporaryDirectory(prefix="portfix-benchmark-") as scratch:

        def said_by(*command: str | Path) -> str:
            done = subprocess.run([*PORTFIX, *command], cwd=scratch, env=environment, capture_output=True, text=True)
            if done.returncode:
                sys.exit(done.stderr)
            return done.stderr

        said_by("build", "--", "nvcc", source, "-o", "product")
        for gpu in GPUS:
            said = "".join(said_by("run", "--arch", gpu, "--", "./product") for _ in range(ROUNDS))
            rates = [1e3 * int(steps) / int(time) for steps, time in re.findall(r"(\d+) wave instr\w+ in (\d+)", said)]
            print(f"{gpu}: {median(rates):.1f} ({min(rates):.1f} to {max(rates):.1f}) million")


if __name__ == "__main__":
    main()
