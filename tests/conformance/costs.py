"""Ranks the suite's cases by their instructions under the toolkit, over those in plain HIP. In `tests`:

python -m conformance.costs [FAMILY...] [--case PATTERN] [--gpu GPU]
"""

import argparse
import re
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

from support.command import portfix
from support.compilers import hipcc, passing
from support.toolkit import stand_in

from . import plain_hip, suite
from .machine_code import Cost, costs_in

COMPILER = "hipcc-7.2"
# texture_costs.py and benchmarks/tensor_cores.py count what these execute, which is a small part of their code.
_MEASURED_ELSEWHERE = re.compile(r".*(textures|tensor cores|wmma)")


class Row(NamedTuple):
    case: str
    toolkit: Cost
    hip: Cost | None
    hip_is_right: bool

    @property
    def ratio(self):
        return len(self.toolkit.instructions) / len(self.hip.instructions) if self.hip else 0

    def __str__(self):
        ours = f"{len(self.toolkit.instructions):6} {self.toolkit.registers:4} {self.toolkit.on_doubles:5}"
        if not self.hip:
            return f"      {ours} {'':17}   {self.case}"
        theirs = f"{len(self.hip.instructions):6} {self.hip.registers:4} {self.hip.on_doubles:5}"
        return f"{self.ratio:5.2f} {ours} {theirs} {' ' if self.hip_is_right else '*'} {self.case}"


def write_kernels(folder, family, cases):
    """Each case is a kernel, on a line of its own."""
    lines = [*suite.includes(family), '#include "bare_harness.h"']
    for at, case in enumerate(cases):
        body = f"struct Case{at} : Operands {{ __device__ void run(Put put, Shared* shared) {{ {case.code} }} }};"
        head = f'extern "C" __global__ void __launch_bounds__(threads) case_{at}(char* in, char* out, Shared* shared)'
        lines.append(f"{body} {head} {{ Case{at}{{{{in}}}}.run({{out}}, shared); }}  // case {at}")
    return suite.write_source(folder, family, lines)


def _by_case(cases, code_object):
    costs = costs_in(code_object)
    return {case.name: costs[f"case_{at}"] for at, case in enumerate(cases)}


def under_the_toolkit(folder, family, cases, gpu):
    source = write_kernels(folder, family, cases)
    if family.startswith("PTX"):
        portfix("migrate", "--external", cwd=folder)
    options = ("-cubin", "-w", "--no-gpu-bundle-output", "-o", "cases.o")
    passing(stand_in(folder, source.name, *options, compiler=COMPILER, archs=[gpu]))
    return _by_case(cases, folder / "cases.o")


def in_plain_hip(folder, family, cases, gpu):
    if not plain_hip.has(family):
        return {}
    source, cases = plain_hip.what_compiles(write_kernels, folder, family, cases, gpu)
    mode = ("--cuda-device-only", "--no-gpu-bundle-output", "-c", "-o", folder / "cases.o")
    passing(hipcc(COMPILER, source, "-w", "-O3", arch=gpu, mode=mode))
    # Some compile to a kernel that only stops, as CUDA's formats of fp8 do on gfx942.
    return {name: cost for name, cost in _by_case(cases, folder / "cases.o").items() if len(cost.instructions) > 1}


def ranked(family, cases, gpu):
    with tempfile.TemporaryDirectory() as scratch:
        ours = under_the_toolkit(Path(scratch, "toolkit"), family, cases, gpu)
        theirs = in_plain_hip(Path(scratch, "plain"), family, cases, gpu)
    differing = plain_hip.differing()
    rows = [Row(name, cost, theirs.get(name), name not in differing) for name, cost in ours.items()]
    return sorted(rows, key=lambda row: (-row.ratio, -len(row.toolkit.instructions)))


def summary(rows):
    parts = []
    for title, is_right in (("HIP's result is CUDA's", True), ("it differs", False)):
        ratios = [row.ratio for row in rows if row.hip and row.hip_is_right == is_right]
        if ratios:
            parts.append(f"{title} in {len(ratios)}, median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}")
    counts = [len(row.toolkit.instructions) for row in rows if not row.hip]
    if counts:
        parts.append(f"HIP lacks {len(counts)}, median {statistics.median(counts):.0f}, most {max(counts)}")
    return "; ".join(parts)


def main():
    families = {suite.file_name(name): name for name in suite.families() if not _MEASURED_ELSEWHERE.fullmatch(name)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"by default all of {', '.join(families)}")
    parser.add_argument("--case", default="", metavar="PATTERN", help="only cases with this in their names")
    parser.add_argument("--gpu", default="gfx942")
    given = parser.parse_args()
    if unknown := set(given.families) - set(families):
        parser.error(f"there is no family {', '.join(sorted(unknown))}")
    print("Instructions, vector registers, and instructions on doubles. With a *, HIP's result is not CUDA's.")
    for name in given.families or families:
        cases = [case for case in suite.families()[families[name]] if re.search(given.case, case.name)]
        if cases:
            rows = ranked(families[name], cases, given.gpu)
            print(f"\n{families[name]} on {given.gpu}: {summary(rows)}")
            print(f"ratio {'toolkit':>17} {'plain HIP':>17}", *rows, sep="\n", flush=True)


if __name__ == "__main__":
    main()
