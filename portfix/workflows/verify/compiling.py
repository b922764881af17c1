"""Compiles one unit for one architecture: both passes and the assembler."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.platforms.target import Vendor
from portfix.workflows.verify.compilers import Compiler
from portfix.workflows.verify.scratch import Scratch
from portfix.workflows.verify.units import Unit

# nvcc derives the names of anonymous namespaces and static symbols from the file's path and contents.
_PTX_NOISE = re.compile(
    r"(?m)^\s*(//|\.file|\.loc).*\n|(?<=_GLOBAL__N__)\w+?_cu_\w{8}(_\d+)?|(?<=_INTERNAL_)\w+?_cu_\w{8}(_\d+)?"
)
_NEEDS_OTHER_UNITS = re.compile(r"undefined (hidden|protected) symbol|Unresolved extern|requires separate compilation")
_SEPARATELY = {Vendor.AMD: "-fgpu-rdc", Vendor.NVIDIA: "-rdc=true"}


class Job(NamedTuple):
    unit: Unit
    compiler: Compiler
    arch: str
    """Empty for a unit without device code."""

    @property
    def label(self) -> str:
        return f"{self.compiler.name} {self.arch}".strip()


@dataclass(frozen=True)
class Compiled:
    ok: bool
    log: str
    ptx: str | None = None
    timed_out: bool = False


class Processes:
    """Each compiler gets a process group, so that a time-out or Ctrl-C also ends what it has started."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._running: set[subprocess.Popen[bytes]] = set()

    def compile(self, job: Job, scratch: Scratch, source: Path, options: Sequence[str]) -> Compiled:
        compiled = self._compile(job, scratch, source, options)
        if not (job.unit.written_for or job.unit.loaded or compiled.ok) and _NEEDS_OTHER_UNITS.search(compiled.log):
            # Without the build's own options, only this shows that it uses separate compilation.
            return self._compile(job, scratch, source, (*options, _SEPARATELY[job.compiler.vendor]))
        return compiled

    def _compile(self, job: Job, scratch: Scratch, file: Path, options: Sequence[str]) -> Compiled:
        directory = scratch.path(job.unit.directory)
        with tempfile.TemporaryDirectory(prefix="portfix-") as outputs:
            # With a relative name, `__FILE__` is the same before and after.
            source = os.path.join(".", os.path.relpath(file, directory))
            command = [*job.compiler.command, *map(scratch.option, options), *_mode(job, outputs), source]
            status, log = self._run(command, directory, outputs)
            ptx = "".join(path.read_text(errors="replace") for path in sorted(Path(outputs).glob("*.ptx")))
        if status is None:
            return Compiled(False, f"timed out after {self._timeout:g} s; --timeout allows more", timed_out=True)
        return Compiled(status == 0, scratch.original_text(log), _PTX_NOISE.sub("", ptx) or None)

    def _run(self, command: list[str], directory: Path, outputs: str) -> tuple[int | None, str]:
        try:
            process = subprocess.Popen(
                command,
                cwd=directory,
                env={**os.environ, "TMPDIR": outputs, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise PortfixError.from_os("run a compiler", error, Path(error.filename or command[0])) from None
        self._running.add(process)
        try:
            output, _ = process.communicate(timeout=self._timeout)
            return process.returncode, output.decode(errors="replace")
        except subprocess.TimeoutExpired:
            _kill(process)
            process.wait()
            return None, ""
        finally:
            self._running.discard(process)

    def stop(self) -> None:
        for process in list(self._running):
            _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def _mode(job: Job, outputs: str) -> list[str]:
    output = ["-c", "-o", os.path.join(outputs, "unit.o")]
    if job.compiler.vendor is Vendor.NVIDIA:
        return [*output, f"-arch={job.arch}", "--keep", "--keep-dir", outputs, "-x", "cu"] if job.arch else output
    if job.arch:
        return [*output, f"--offload-arch={job.arch}", "-x", "hip"]
    return [*output, "-D__HIP_PLATFORM_AMD__", "-Wno-unused-command-line-argument", "-x", job.unit.language]
