"""Runs the compilers, and passes on what they say."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .request import UsageError

LOGS_VARIABLE = "PORTFIX_BUILD_LOGS"
"""`portfix build` names a folder in it, where the messages of each command that fails are kept."""
EDIT_SUFFIX = ".edit"
"""Of the file in that folder for each word that a source lacked, as JSON."""

_LACKING = re.compile(
    rb"(?m)error: (?:use of undeclared identifier|unknown type name) '(?:cu[a-z]*[A-Z]|CU|nv[a-z]*[A-Z]).*"
)
_WHY_LACKING = b"if that is a name of CUDA's, HIP has no equivalent; `portfix check` says what to use"


class CommandError(Exception):
    """A command has failed. Its messages have not been shown yet, since the caller may try another way."""

    def __init__(self, status: int, messages: bytes) -> None:
        self.status = status
        self.messages = messages


def quietly(command: list[str], environment: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[bytes]:
    if not shutil.which(command[0]):
        raise UsageError(f"`{command[0]}` was not found; install ROCm, and set ROCM_PATH or HIPCC")
    return subprocess.run(command, stderr=subprocess.PIPE, env=environment)


def run(command: list[str], environment: Mapping[str, str] | None = None) -> None:
    done = quietly(command, environment)
    report(done.returncode, done.stderr)


def folder_of_the_build() -> Path | None:
    """That of the `portfix build` that runs this command, if one does."""
    named = os.environ.get(LOGS_VARIABLE, "")
    return Path(named) if os.path.isdir(named) else None


def note_edit(path: str, line: int, before: str, word: str) -> None:
    if os.environ.get(LOGS_VARIABLE):
        with tempfile.NamedTemporaryFile("w", dir=os.environ[LOGS_VARIABLE], suffix=EDIT_SUFFIX, delete=False) as note:
            json.dump([path, line, before, word], note)


def report(status: int, messages: bytes) -> None:
    """Raises if a command has failed, and otherwise prints its messages."""
    if status:
        raise CommandError(status, messages)
    _show(messages)


def give_up(error: CommandError) -> int:
    """Shows a failure, and gives the status to exit with."""
    _show(error.messages)
    running = folder_of_the_build()
    if running:
        with tempfile.NamedTemporaryFile(dir=running, delete=False) as log:
            log.write(os.getcwdb() + b"\n" + error.messages)
    if error.status < 0:
        print(f"nvcc fatal: the compiler was stopped by signal {-error.status}", file=sys.stderr)
    return max(error.status, 1)


def _show(messages: bytes) -> None:
    """In one piece, so that parallel jobs do not mix them."""
    shown = _LACKING.sub(rb"\g<0>\nnote: " + _WHY_LACKING, messages)
    sys.stderr.flush()
    sys.stderr.buffer.write(shown)
    sys.stderr.flush()
