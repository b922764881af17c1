"""Runs a program, and its children, with the stand-in in the place of HIP's runtime."""

import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.processes import run_attached
from portfix.emulator import library, llvm

GPUS = ("gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1101", "gfx1102", "gfx1103")
STOPPED = 125


def environment(arch: str | None, before_building: Callable[[], None] = lambda: None) -> dict[str, str]:
    """Any program that is started with it is emulated."""
    if sys.platform != "linux":
        raise PortfixError("`portfix run` works only on Linux")
    if arch and arch not in GPUS:
        raise PortfixError(f"{arch} is not emulated; choose among {', '.join(GPUS)}")
    compiler, disassembler = llvm.require("clang++", "clang"), llvm.require("llvm-objdump", "llvm")
    redirect = library.folder_for(compiler, before_building) / "redirect.so"
    own = {
        "LD_AUDIT": ":".join(filter(None, (str(redirect), os.environ.get("LD_AUDIT")))),
        "PORTFIX_RUN_OBJDUMP": disassembler,
        "PORTFIX_RUN_SYMBOLIZER": llvm.find("llvm-symbolizer"),
        "PORTFIX_RUN_ARCH": arch,
    }
    return {**os.environ, **{name: str(value) for name, value in own.items() if value}}


def run(command: Sequence[str], variables: dict[str, str]) -> int:
    """The program's exit status, or `STOPPED` if the emulator stopped it or any of its children."""
    with tempfile.TemporaryDirectory(prefix="portfix-run-") as scratch:
        marker = Path(scratch, "stopped")
        status = run_attached(command, variables | {"PORTFIX_RUN_STOPPED": str(marker)})
        return STOPPED if marker.exists() else status
