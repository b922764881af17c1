"""Runs the suite with several releases and GPUs, and writes docs/conformance.md. It is `make conformance`."""

import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from support.command import REPOSITORY
from support.compilers import hipcc
from support.emulated import GPUS, program

from portfix.toolkit import cuda

from . import declared, on_amd, recording, suite

RELEASES = ("hipcc-6.4", "hipcc-7.2")
PAGE = REPOSITORY / "docs" / "conformance.md"
# The test compilers have no hipRAND for 6.4.
_ONLY_NEWEST = ("cuRAND",)
_NOT_IN_HIP = re.compile(r"PTX.*|wmma|libcu\+\+|textures")


def renamed(text):
    """As hipify would have it, with every name that portfix knows."""
    text = re.sub(r"#include <cooperative_groups/.*", "", text)
    for header in re.findall(r"#include <(.*)>", text):
        text = text.replace(f"<{header}>", f"<{family.hip[0]}>") if (family := cuda.family_of_header(header)) else text
    return re.sub(
        r"\w+", lambda word: ((name := cuda.lookup(word[0])) and name.hip) or word[0], text.replace("cub::", "hipcub::")
    )


def in_plain_hip(folder, family, cases):
    """The verdicts on what compiles with HIP's names, with ROCm 7.2. The GPU is gfx90a, since fp8 stops on gfx942."""
    while True:
        source = suite.write_program(folder, family, cases)
        for path in (source, *folder.glob("*.h")):
            path.write_text(renamed(path.read_text()))
        lines = hipcc(RELEASES[-1], source, "-w", mode=("-fsyntax-only",)).lines_named(source)
        marks = (
            re.search(r"// case (\d+)$", line)
            for at, line in enumerate(source.read_text().splitlines(), 1)
            if at in lines
        )
        if not (failing := {int(mark[1]) for mark in marks if mark}):
            break
        cases = [case for at, case in enumerate(cases) if at not in failing]
    built = program(RELEASES[-1], source, "-w", archs=["gfx90a"])
    return recording.verdicts(family, cases, on_amd.results_of(built, "gfx90a"))


def under_the_toolkit(folder, family, cases):
    """The verdicts for each release and GPU."""
    seen = {}
    for compiler in RELEASES[-1:] if family in _ONLY_NEWEST else RELEASES:
        for arch, results in on_amd.with_toolkit(folder / compiler, family, cases, compiler, GPUS).items():
            seen[compiler, arch] = recording.verdicts(family, cases, results)
    return seen


def not_right(verdicts):
    return {name: text for name, text in verdicts.items() if text not in recording.RIGHT}


def measure(family):
    """The family's row of the table, the cases that are wrong, and those that differ in plain HIP."""
    cases = suite.families()[family]
    of_hip, differing = "all | ", []
    with tempfile.TemporaryDirectory() as scratch:
        seen = under_the_toolkit(Path(scratch), family, cases)
        if not _NOT_IN_HIP.fullmatch(family):
            plain = in_plain_hip(Path(scratch, "plain"), family, cases)
            differing = list(not_right(plain))
            of_hip = f"{len(cases) - len(plain)} | {len(differing)}"
    wrong = [(*where, *item) for where, verdicts in seen.items() for item in not_right(verdicts).items()]
    exact = sum(all(verdicts[case.name] == "exact" for verdicts in seen.values()) for case in cases)
    refused = Counter(item.family for item in declared.functions() if suite.is_refused(item))[family]
    return f"| {family} | {len(cases)} | {exact} | {len(cases) - exact} | {refused} | {of_hip} |\n", wrong, differing


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        rows, wrong, differing = zip(*pool.map(measure, suite.families()), strict=True)
    print("Differ in plain HIP:", *(name for names in differing for name in names), sep="\n  ")
    if failures := [" ".join(item) for items in wrong for item in items]:
        sys.exit("\n".join(failures))
    PAGE.write_text(re.sub(r"(\|---.*\n)(\|.*\n)*", lambda found: found[1] + "".join(rows), PAGE.read_text(), count=1))
