"""Runs the suite with several releases and GPUs, and writes docs/conformance.md. It is `make conformance`."""

import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from support.command import REPOSITORY
from support.emulated import GPUS

from . import declared, on_amd, plain_hip, recording, suite

RELEASES = ("hipcc-6.4", "hipcc-7.2")
PAGE = REPOSITORY / "docs" / "conformance.md"
# The test compilers have no hipRAND for 6.4.
_ONLY_NEWEST = ("cuRAND",)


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
        if plain_hip.has(family):
            plain = plain_hip.verdicts(Path(scratch, "plain"), family, cases)
            differing = list(not_right(plain))
            of_hip = f"{len(cases) - len(plain)} | {len(differing)}"
    wrong = [(*where, *item) for where, verdicts in seen.items() for item in not_right(verdicts).items()]
    exact = sum(all(verdicts[case.name] == "exact" for verdicts in seen.values()) for case in cases)
    refused = Counter(item.family for item in declared.functions() if suite.is_refused(item))[family]
    return f"| {family} | {len(cases)} | {exact} | {len(cases) - exact} | {refused} | {of_hip} |\n", wrong, differing


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        rows, wrong, differing = zip(*pool.map(measure, suite.families()), strict=True)
    plain_hip.DIFFERING.write_text("".join(f"{name}\n" for names in differing for name in names))
    if failures := [" ".join(item) for items in wrong for item in items]:
        sys.exit("\n".join(failures))
    PAGE.write_text(re.sub(r"(\|---.*\n)(\|.*\n)*", lambda found: found[1] + "".join(rows), PAGE.read_text(), count=1))
