"""The programs beside nvcc that builds look for. It is copied into a toolkit's `libexec/`.

Those that describe a GPU describe the one that the toolkit presents, so a build needs none.
"""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path
from typing import NamedTuple

_FOR_NVIDIAS_CODE = ("ptxas", "nvlink", "fatbinary", "cuobjdump", "nvdisasm", "nvprune")
PROGRAMS = (
    *(f"bin/{name}" for name in ("nvidia-smi", "__nvcc_device_query", "bin2c", "cu++filt", *_FOR_NVIDIAS_CODE)),
    "extras/demo_suite/deviceQuery",
)
_GPU = "AMD GPU through portfix"
_ELEMENTS = {"char": ("char", 1), "short": ("short", 2), "int": ("int", 4), "longlong": ("long long", 8)}


class _Cuda(NamedTuple):
    version: str
    capability: str
    """As in 8.0."""


def _nvidia_smi(arguments: list[str], cuda: _Cuda) -> str:
    parser = argparse.ArgumentParser("nvidia-smi")
    parser.add_argument("--query-gpu")
    parser.add_argument("--format", default="")
    parser.add_argument("--list-gpus", "-L", action="store_true")
    asked, _ = parser.parse_known_args(arguments)
    if asked.list_gpus:
        return f"GPU 0: {_GPU}"
    if not asked.query_gpu:
        return f"NVIDIA-SMI stand-in, from portfix. It describes no real GPU.  CUDA Version: {cuda.version}"
    known = {"compute_cap": cuda.capability, "name": _GPU, "gpu_name": _GPU, "index": "0", "count": "1"}
    fields = [field.strip() for field in asked.query_gpu.split(",")]
    values = ", ".join(known.get(field, "[N/A]") for field in fields)
    return values if "noheader" in asked.format else f"{', '.join(fields)}\n{values}"


def _bin2c(arguments: list[str]) -> str:
    parser = argparse.ArgumentParser("bin2c")
    for names in (("--const", "-c"), ("--static", "-st"), ("--length", "-l"), ("--stdint", "-stdint")):
        parser.add_argument(*names, action="store_true")
    parser.add_argument("--name", "-n", default="imageBytes")
    parser.add_argument("--type", "-t", default="char", choices=_ELEMENTS)
    parser.add_argument("--padd", "-p", default="")
    parser.add_argument("--section", "-s")
    parser.add_argument("--alignment", "-a", type=int)
    parser.add_argument("file", type=Path)
    asked = parser.parse_args(arguments)
    content = asked.file.read_bytes() + bytes(int(byte, 0) for byte in asked.padd.split(",") if byte)
    element, size = _ELEMENTS[asked.type]
    numbers = [int.from_bytes(content[at : at + size], "little") for at in range(0, len(content), size)]
    words = [word for word in ("static", "const") if getattr(asked, word)]
    words.append(f"unsigned {element} {asked.name}[]")
    if asked.section:
        words.append(f"__attribute__((section({asked.section})))")
    if asked.alignment:
        words.append(f"__attribute__((aligned({asked.alignment})))")
    rows = [",".join(map(hex, numbers[at : at + 16])) for at in range(0, len(numbers), 16)]
    lines = [f"{' '.join(words)} = {{", ",\n".join(rows), "};"]
    if asked.length:
        lines.append(f"uint32_t {asked.name}Length = {len(numbers)};")
    opening = ["#include <stdint.h>", "#ifdef __cplusplus", 'extern "C" {', "#endif"]
    return "\n".join([*opening, *lines, "#ifdef __cplusplus", "}", "#endif"])


def _answer(program: str, arguments: list[str], cuda: _Cuda) -> str:
    if program == "nvidia-smi":
        return _nvidia_smi(arguments, cuda)
    if program == "__nvcc_device_query":
        return cuda.capability.replace(".", "")
    if program == "deviceQuery":
        return f'Device 0: "{_GPU}"\n  CUDA Capability Major/Minor version number:    {cuda.capability}'
    if arguments in (["--version"], ["-V"]):
        return f"{program}: a stand-in, from portfix\nCuda compilation tools, release {cuda.version}, V{cuda.version}.0"
    if program == "bin2c":
        return _bin2c(arguments)
    if program == "cu++filt":
        os.execvp("c++filt", ["c++filt", *arguments])
    sys.exit(f"{program}: it works on NVIDIA's code, and a build for AMD has none. Leave this step out")


if __name__ == "__main__":
    path, version, capability, *given = sys.argv[1:]
    try:
        print(_answer(Path(path).name, given, _Cuda(version, f"{capability[:-1]}.{capability[-1]}")))
    except (OSError, ValueError) as error:
        sys.exit(f"{Path(path).name}: {error}")
