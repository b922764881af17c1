"""The families of cases, the program for each, and what it prints."""

import re
import struct
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from . import declared, library_cases, matrix_cases, ptx_cases, ptx_image_cases

HERE = Path(__file__).parent
TABLE = tomllib.loads((HERE / "bounds.toml").read_text())
THREADS, CASES_PER_KERNEL = 256, 16
_HEADERS = {
    "fp8": "cuda_fp8.h",
    "complex": "cuComplex.h",
    "cooperative groups": "cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h",
    "CUB": "cub/cub.cuh",
    "cuRAND": "curand_kernel.h",
    "libcu++": "cuda/atomic cuda/barrier cuda/pipeline cuda/cmath cuda_pipeline.h cooperative_groups.h"
    " cooperative_groups/memcpy_async.h cuda/std/array cuda/std/span cuda/std/tuple cuda/std/optional cuda/std/complex"
    " cuda/std/bit cuda/std/cmath cuda/std/limits",
    "wmma": "mma.h",
}


class Result(NamedTuple):
    types: str
    values: list[tuple[int, ...]]
    """For each type, the bits of each thread."""


def reason_to_leave_out(function):
    return next((why for why, names in TABLE["left-out"].items() if re.fullmatch(names, str(function), re.X)), None)


def is_refused(function):
    return (reason_to_leave_out(function) or "").startswith("Refused")


@cache
def families(nvcc="nvcc"):
    found = {}
    for function in declared.functions(nvcc):
        if not reason_to_leave_out(function) and (case := declared.case_for(function)):
            found.setdefault(function.family, []).append(case)
    found["half"] += library_cases.small_float_operators("__half")
    found["bfloat16"] += library_cases.small_float_operators("__nv_bfloat16")
    found["fp8"] += library_cases.fp8_types()
    found["vectors"] += library_cases.vectors()
    return found | {
        "operators and casts": list(library_cases.language()),
        "cooperative groups": list(library_cases.groups()),
        "CUB": list(library_cases.cub()),
        "cuRAND": list(library_cases.curand()),
        "libcu++": list(library_cases.libcudacxx()),
        "textures": list(library_cases.textures()),
        "PTX integers": [*ptx_cases.integers(), *ptx_cases.video()],
        "PTX floats": [*ptx_cases.reals(), *ptx_cases.conversions()],
        "PTX memory and control": [*ptx_cases.memory(), *ptx_cases.control()],
        "PTX tensor cores": list(matrix_cases.instructions()),
        "PTX textures": ptx_image_cases.instructions(),
        "wmma": [*matrix_cases.fragments(), *matrix_cases.fragment_instructions()],
    }


def file_name(family):
    return re.sub(r"\W+", "_", family.lower())


def includes(family):
    return [f"#include <{name}>" for name in _HEADERS.get(family, "").split()]


def write_source(folder, family, lines):
    folder.mkdir(parents=True, exist_ok=True)
    for header in HERE.glob("*.h"):
        (folder / header.name).write_text(header.read_text())
    (path := folder / f"{file_name(family)}.cu").write_text("".join(f"{line}\n" for line in lines))
    return path


def write_program(folder, family, cases):
    """Each case has a line of its own."""
    lines = [*includes(family), '#include "harness.h"']
    lines += ['#include "textures.h"'] * family.endswith("textures")
    runs = []
    for start in range(0, len(cases), CASES_PER_KERNEL):
        some = cases[start : start + CASES_PER_KERNEL]
        lines.append(f"__global__ void __launch_bounds__(threads) from_{start}(Shared* shared) {{")
        for at, case in enumerate(some):
            handle = f"u64 handle = shared->handles[{at}]; " * (case.handle != "0")
            lines.append(f"  {{ Put put{{shared->results + {at}}}; {handle}{case.code} }}  // case {start + at}")
        lines.append("}")
        runs.append(f"  run(from_{start}, {{{', '.join(case.handle for case in some)}}});")
    return write_source(folder, family, [*lines, "int main() {", *runs, "}"])


def results_in(output):
    at = 0
    while at < len(output):
        (count,) = struct.unpack_from("<Q", output, at)
        types = "".join(map(chr, struct.unpack_from(f"<{count}Q", output, at + 8)))
        at += 8 + 8 * count
        yield Result(types, [struct.unpack_from(f"<{THREADS}Q", output, at + 8 * THREADS * n) for n in range(count)])
        at += 8 * THREADS * count
