"""Counts the instructions that a kernel with one read of a texture executes. In `tests`:

python -m conformance.texture_costs [--gpu GPU]
"""

import argparse
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from support.compilers import passing
from support.emulated import emulated
from support.toolkit import stand_in

from . import suite
from .machine_code import costs_in


class Read(NamedTuple):
    call: str
    texture: str


def _read(call, texel, shape, filters, mode="Clamp"):
    part = {"float": "float", "uchar": "unsigned char", "__half": "__half"}[texel.rstrip("124")]
    arguments = (shape, f"cudaAddressMode{mode}", filters, int(mode == "Wrap"), int(texel.startswith("uchar")))
    return Read(call, f"texture_of<{texel}, {part}>({', '.join(map(str, arguments))})")


_IN_A_PLANE = "tex2D<float>(handle, x, y)"
READS = {
    "fetch of float4": _read("tex1Dfetch<float4>(handle, threadIdx.x)", "float4", "linear", 0),
    "point, float": _read(_IN_A_PLANE, "float", "array2", 0),
    "point, uchar4 as floats": _read("tex2D<float4>(handle, x, y)", "uchar4", "array2", 0),
    "bilinear, float": _read(_IN_A_PLANE, "float", "array2", 1),
    "bilinear, float, wrapped": _read(_IN_A_PLANE, "float", "array2", 1, "Wrap"),
    "bilinear, float4": _read("tex2D<float4>(handle, x, y)", "float4", "array2", 1),
    "bilinear, uchar4 as floats": _read("tex2D<float4>(handle, x, y)", "uchar4", "array2", 1),
    "trilinear, float": _read("tex3D<float>(handle, x, y, z)", "float", "array3", 1),
    "bilinear, float, with a border": _read(_IN_A_PLANE, "float", "array2", 1, "Border"),
    "bilinear, half": _read(_IN_A_PLANE, "__half", "array2", 1),
}


def _program():
    """Its argument chooses the read. One wave runs it."""
    calls = list(dict.fromkeys(read.call for read in READS.values()))
    lines = ['#include "harness.h"', '#include "textures.h"']
    for at, call in enumerate(calls):
        head = f'extern "C" __global__ void read_{at}(u64 handle, void* out, float y, float z)'
        body = f"const float x = threadIdx.x * 0.7f; ((decltype({call})*)out)[threadIdx.x] = {call};"
        lines.append(f"{head} {{ {body} }}")
    lines.append("int main(int, char** given) { void* out; check(cudaMalloc(&out, 512));")
    kernels = [f"read_{calls.index(read.call)}" for read in READS.values()]
    for at, (kernel, read) in enumerate(zip(kernels, READS.values(), strict=True)):
        lines.append(f"if (atoi(given[1]) == {at}) {kernel}<<<1, 32>>>({read.texture}, out, 2.3f, 1.1f);")
    return [*lines, "check(cudaDeviceSynchronize()); }"], kernels


def measured(folder, gpu):
    """For each read, the executed instructions and the kernel's vector registers."""
    lines, kernels = _program()
    source = suite.write_source(folder, "reads", lines)
    passing(stand_in(folder, source.name, "-w", "-o", "reads", archs=[gpu]))
    passing(stand_in(folder, source.name, "-w", "-cubin", "--no-gpu-bundle-output", "-o", "reads.o", archs=[gpu]))
    costs, figures = costs_in(folder / "reads.o"), {}
    for at, (name, kernel) in enumerate(zip(READS, kernels, strict=True)):
        done = emulated("env", "PORTFIX_RUN_STATISTICS=1", folder / "reads", at, arch=gpu)
        assert done.returncode == 0, done.stderr
        figures[name] = int(re.findall(r"(\d+) wave instructions", done.stderr)[0]), costs[kernel].registers
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gpu", default="gfx942")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (instructions, registers) in measured(Path(scratch), parser.parse_args().gpu).items():
            print(f"{name}: {instructions} instructions, {registers} vector registers")
