"""Runs a program, and its children, with the stand-in in the place of HIP's runtime."""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.core.processes import run_attached
from portfix.emulator import library, llvm
from portfix.toolkit import binaries

GPUS = (
    *("gfx908", "gfx90a", "gfx942", "gfx950"),
    *("gfx1030", "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1200", "gfx1201"),
)
STOPPED = 125
_MOST_NOTES = 3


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


class Ran(NamedTuple):
    status: int
    """The program's own, or `STOPPED` if the emulator stopped it or any of its children."""
    notes: list[str]


def refuse_nvidias(name: str) -> None:
    """The emulator itself stops a child process of that kind, once it asks for NVIDIA's driver."""
    program = shutil.which(name)
    if program and binaries.is_nvidias(Path(program)):
        raise PortfixError("it holds only NVIDIA's code; delete it, and build again for AMD", Path(program).absolute())


def run(
    command: Sequence[str], variables: dict[str, str], interval: float, show_progress: Callable[[str], None]
) -> Ran:
    """Each process that runs kernels reports its progress every `interval` seconds, unless that is 0."""
    with tempfile.TemporaryDirectory(prefix="portfix-run-") as scratch:
        marker, notes, progress = Path(scratch, "stopped"), Path(scratch, "notes"), Path(scratch, "progress")
        notes.touch()
        own = {
            "PORTFIX_RUN_STOPPED": str(marker),
            "PORTFIX_RUN_NOTES": str(notes),
            "PORTFIX_RUN_PROGRESS": str(progress),
            "PORTFIX_RUN_PROGRESS_NANOSECONDS": f"{interval * 1e9:.0f}",
        }
        with _listening(progress, show_progress):
            ended = run_attached(command, variables | own)
        if marker.exists():
            return Ran(STOPPED, [])
        return Ran(ended.status, _worth_showing(notes.read_text(), has_failed=ended.status != 0))


@contextmanager
def _listening(path: Path, show: Callable[[str], None]) -> Iterator[None]:
    """Makes a named pipe, and shows each line as it comes."""

    def listen() -> None:
        for line in pipe:
            show(line.rstrip())

    os.mkfifo(path)
    # A pipe ends when its last writer has closed it, so we are one of them.
    with path.open("r+b", buffering=0) as writer, path.open(errors="replace") as pipe:
        listener = threading.Thread(target=listen)
        listener.start()
        try:
            yield
        finally:
            writer.close()
            listener.join()


def _worth_showing(notes: str, has_failed: bool) -> list[str]:
    """A doubt has a harmless explanation too, such as padding."""
    lines = [line.partition(" ") for line in notes.splitlines()]
    sure = [text for kind, _, text in lines if kind == "note"]
    doubts = [text for kind, _, text in lines if kind == "doubt" and has_failed]
    return list(dict.fromkeys([*sure, *doubts]))[:_MOST_NOTES]
