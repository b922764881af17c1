"""Runs the build's command once, and gathers what the stand-in has noted of it."""

import json
import os
import re
import shlex
import socket
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from portfix.core.processes import run_attached
from portfix.toolkit import scripts
from portfix.toolkit.nvcc import cmake_folders, record, recording, setup
from portfix.toolkit.nvcc.machine import GPUS_VARIABLE
from portfix.toolkit.nvcc.processes import LOGS_VARIABLE
from portfix.toolkit.nvcc.record import Product, Unit
from portfix.toolkit.recipe import Recipe
from portfix.workflows.hints import Hint, hints_in
from portfix.workflows.verify import hip_record

_CHOICE_OF_GPUS = re.compile(r"(?:-DCMAKE_HIP_ARCHITECTURES|HIP_ARCH|PYTORCH_ROCM_ARCH)(?::\w+)?=(.*)")
_SECONDS_BETWEEN_LOOKS = 0.05

Fixer = Callable[[Unit], None]
"""Is given each unit that is about to be compiled. The stand-in waits for it."""


class Failure(NamedTuple):
    directory: Path
    log: str


class Built(NamedTuple):
    status: int
    interruption: int
    """The signal that was meant to stop the build, or 0."""
    failures: list[Failure]
    """Each of the toolkit's commands that failed."""
    products: list[Product]
    """Also those that failed, and those that the build has deleted again."""
    hints: set[Hint]
    own_hip: set[Path]
    """The sources that it compiled as HIP, with no help of the toolkit."""


def toolkit_from(source: Path | None, recipe: Recipe | None = None) -> Path:
    """Lays out a tree's own toolkit, or else portfix's, for this machine."""
    return setup.set_up(source or scripts.installed(recipe), os.environ)


def words_of(command: Sequence[str]) -> list[str]:
    """With those of the script in `sh -c SCRIPT`."""
    words = list(command)
    for option, script in pairwise(command):
        if re.fullmatch(r"-[a-z]*c", option):
            lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            with suppress(ValueError):
                words += lexer
    return words


def gpus_asked_for(command: Sequence[str]) -> list[str]:
    """By the command, or else by HIP_ARCH. None, if the command chooses anew for each of its steps."""
    choices = {found[1] for found in map(_CHOICE_OF_GPUS.fullmatch, words_of(command)) if found}
    choice, *others = choices or [os.environ.get("HIP_ARCH", "")]
    gpus = re.findall(r"[^\s,;]+", choice)
    return gpus if not others and all(gpu.startswith("gfx") for gpu in gpus) else []


def run(command: Sequence[str], toolkit: Path, fixer: Fixer | None) -> Built:
    cmake_folders.prepare(command, toolkit, os.environ)
    with tempfile.TemporaryDirectory(prefix="portfix-build-") as logs, socket.socket(socket.AF_UNIX) as listener:
        variables = setup.environment_for(toolkit, os.environ)
        variables |= {LOGS_VARIABLE: logs, GPUS_VARIABLE: " ".join(gpus_asked_for(command))}
        notes = Path(logs, "clang")
        variables |= hip_record.environment(notes, os.environ)
        serve = None
        if fixer:
            with suppress(OSError):  # Its path may be too long. The fixes are then made between builds.
                listener.bind(os.path.join(logs, recording.FIXER))
                listener.listen(socket.SOMAXCONN)
                serve = partial(_serve, listener, fixer)
        ended = run_attached(command, {**os.environ, **variables}, serve)
        failures = sorted(_failure_in(path) for path in Path(logs).glob("tmp*") if not path.suffix)
        entries = sorted(Path(logs, recording.PRODUCTS).glob("*.json"))
        products = list(filter(None, map(record.read, entries)))
        return Built(ended.status, ended.interruption, failures, products, hints_in(Path(logs)), hip_record.keep(notes))


def _serve(listener: socket.socket, fixer: Fixer, is_running: Callable[[], bool]) -> None:
    listener.settimeout(_SECONDS_BETWEEN_LOOKS)
    with listener:
        while is_running():
            with suppress(TimeoutError), listener.accept()[0] as connection, connection.makefile("rb") as asked:
                line = asked.readline()
                if line.endswith(b"\n"):  # Or the stand-in was killed.
                    fixer(Unit(**json.loads(line)))


def _failure_in(path: Path) -> Failure:
    directory, _, log = os.fsdecode(path.read_bytes()).partition("\n")
    return Failure(Path(directory), log)
