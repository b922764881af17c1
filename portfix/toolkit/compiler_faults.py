"""Tries the known faults of HIP compilers on the user's. It only compiles, so it needs no GPU."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from portfix.core.tables import load_table
from portfix.toolkit.nvcc import finding
from portfix.toolkit.nvcc.cache import cached
from portfix.toolkit.sources import INCLUDE, TABLES

_FOR_EVERY_PROBE = ("-x", "hip", "--offload-arch=gfx942", "-std=c++17", "-O3", "-nogpuinc", "-nogpulib")


class Fault(NamedTuple):
    """A row of tables/compiler_faults.toml."""

    name: str
    effect: str
    options: str
    shows_as: str
    remedy: str = ""

    @property
    def probe(self) -> Path:
        return INCLUDE / "faults" / f"{self.name}.cpp"


class Verdict(NamedTuple):
    present: list[Fault]
    untried: list[Fault]
    """Those whose probe the compiler did not take."""


def known_faults() -> list[Fault]:
    return [Fault(name, **row) for name, row in load_table(TABLES / "compiler_faults.toml").items()]


def chosen_compiler() -> list[str]:
    """The one that the stand-in for nvcc runs."""
    return finding.hip_compiler(os.environ)


def verdict_on(compiler: Sequence[str]) -> Verdict:
    faults = known_faults()
    results = _remembered_results(compiler, faults)
    present = [fault for fault in faults if results[fault.name]]
    return Verdict(present, [fault for fault in faults if results[fault.name] is None])


def reminders() -> list[str]:
    """A line for each fault of the chosen compiler that nothing guards against."""
    unavoidable = [fault for fault in verdict_on(chosen_compiler()).present if not fault.remedy]
    return [f"This HIP compiler has a known fault: {fault.effect}." for fault in unavoidable]


def _remembered_results(compiler: Sequence[str], faults: list[Fault]) -> dict[str, bool | None]:
    def results() -> dict[str, bool | None]:
        return {fault.name: _has(compiler, fault) for fault in faults}

    def fill(draft: Path, _: Path) -> None:
        (draft / "results.json").write_text(json.dumps(results()))

    version = _output([*compiler, "--version"])
    if version is None:
        return dict.fromkeys(fault.name for fault in faults)
    facts = (list(compiler), version, faults, [fault.probe.read_bytes() for fault in faults])
    with suppress(OSError):  # The cache may be read-only.
        return dict(json.loads((cached("compiler-faults", facts, fill) / "results.json").read_text()))
    return results()


def _has(compiler: Sequence[str], fault: Fault) -> bool | None:
    said = _output([*compiler, *_FOR_EVERY_PROBE, *fault.options.split(), str(fault.probe)])
    if not said:
        return None
    return bool(re.search(fault.shows_as, said, re.DOTALL))


def _output(command: list[str]) -> str | None:
    """None if it fails."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    except OSError:
        return None
    return None if done.returncode else done.stdout + done.stderr
