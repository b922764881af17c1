"""The cases with HIP's names, on ROCm 7.2 and without the toolkit."""

import re

from support.compilers import hipcc
from support.emulated import program

from portfix.toolkit import cuda

from . import on_amd, recording, suite

DIFFERING = suite.HERE / "differ_in_plain_hip.txt"
"""The names of the cases whose results are not CUDA's. `make conformance` writes it."""
_COMPILER = "hipcc-7.2"
_NOT_IN_HIP = re.compile(r"PTX.*|wmma|libcu\+\+|textures")


def has(family):
    return not _NOT_IN_HIP.fullmatch(family)


def differing():
    return set(DIFFERING.read_text().splitlines())


def renamed(text):
    """As hipify would have it, with every name that portfix knows."""
    text = re.sub(r"#include <cooperative_groups/.*", "", text)
    for header in re.findall(r"#include <(.*)>", text):
        text = text.replace(f"<{header}>", f"<{family.hip[0]}>") if (family := cuda.family_of_header(header)) else text
    return re.sub(
        r"\w+", lambda word: ((name := cuda.lookup(word[0])) and name.hip) or word[0], text.replace("cub::", "hipcub::")
    )


def what_compiles(write, folder, family, cases, gpu):
    """The source that `write` makes of the cases that HIP has, and those cases."""
    while True:
        source = write(folder, family, cases)
        for path in (source, *folder.glob("*.h")):
            path.write_text(renamed(path.read_text()))
        compiled = hipcc(_COMPILER, source, "-w", arch=gpu, mode=("--cuda-device-only", "-fsyntax-only"))
        lines = source.read_text().splitlines()
        marks = (re.search(r"// case (\d+)$", lines[number - 1]) for number in compiled.lines_named(source))
        if not (failing := {int(mark[1]) for mark in marks if mark}):
            return source, cases
        cases = [case for at, case in enumerate(cases) if at not in failing]


def verdicts(folder, family, cases):
    """On the cases that HIP has. The GPU is gfx90a, since fp8 stops on gfx942."""
    source, cases = what_compiles(suite.write_program, folder, family, cases, "gfx90a")
    built = program(_COMPILER, source, "-w", archs=["gfx90a"])
    return recording.verdicts(family, cases, on_amd.results_of(built, "gfx90a"))
