"""Runs portfix as a user does."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.main import get_command

from portfix.cli.application import application
from support.fork_server import ForkServer
from support.windows import ON_WINDOWS, need_linux

REPOSITORY = Path(__file__).parents[2]
CASES = REPOSITORY / "tests" / "cases"
PROGRAM = get_command(application())
_FORKS = ForkServer()

ALIGNAS = "__global__ void k() { __shared__ alignas(16) float s[4]; }\n"
ALIGNAS_FIXED = "__global__ void k() { alignas(16) __shared__ float s[4]; }\n"
NEEDS_HELPER = "__device__ int f(int* p) { return std::clamp(*p, 0, 9); }\n"


@dataclass
class Result:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


def portfix(*arguments, cwd, env=None, input=b"", **options):
    """In a fork of a loaded portfix, unless the environment or an option of `subprocess.run` needs a new Python."""
    environment = os.environ if env is None else env
    if ON_WINDOWS and not (options or env or input):  # It has no fork.
        return _in_this_process(list(map(str, arguments)), cwd)
    if options or ON_WINDOWS or not _FORKS.suits(environment):
        return in_a_fresh_process(*arguments, cwd=cwd, env=env, input=input or None, **options)
    return _result_of(_FORKS.run(list(map(str, arguments)), cwd, environment, input))


def after_a_prelude(prelude, *arguments, cwd):
    """In a fork that first runs some Python, which may set a limit or a trap."""
    need_linux("fork")
    return _result_of(_FORKS.run(list(map(str, arguments)), cwd, os.environ, b"", prelude))


def in_a_fresh_process(*arguments, cwd, **options):
    """For tests of start-up and imports."""
    command = [sys.executable, "-m", "portfix", *map(str, arguments)]
    return _result_of(subprocess.run(command, cwd=cwd, capture_output=True, **options))


def _result_of(done):
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return Result(done.returncode, done.stdout, done.stderr.decode())


def on_a_terminal(*arguments, cwd, typed=""):
    """Both outputs are in `out`."""
    need_linux("a pseudo-terminal")
    ours, theirs = os.openpty()
    environment = {**{key: value for key, value in os.environ.items() if key != "NO_COLOR"}, "TERM": "xterm"}
    command = [sys.executable, "-m", "portfix", *map(str, arguments)]
    process = subprocess.Popen(command, cwd=cwd, env=environment, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, typed.encode())
    output = b""
    with contextlib.suppress(OSError):  # The end of a terminal's output is an error.
        while chunk := os.read(ours, 65536):
            output += chunk
    os.close(ours)
    assert b"Traceback" not in output, output.decode()
    return Result(process.wait(), output, "")


def in_this_process(*arguments, cwd):
    """For the many tests of rules, where starting Python would take longer than the work."""
    name, *words = map(str, arguments)
    return _in_this_process([name, "--jobs=1", *words], cwd)


def _in_this_process(words, cwd):
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="\n", write_through=True) for _ in range(2))
    with (
        contextlib.chdir(cwd),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        PROGRAM(words, prog_name="portfix")
    return Result(stop.value.code, out.buffer.getvalue(), err.buffer.getvalue().decode())


def findings(folder, *arguments):
    result = in_this_process("check", "--output-format", "json", *arguments, cwd=folder)
    assert result.status in (0, 1), result.err
    return json.loads(result.out)


def apply_all(folder, *arguments):
    """Makes every fix, and sees that none is left and that a second run changes nothing."""
    result = in_this_process("apply", "--unsafe-fixes", *arguments, cwd=folder)
    assert result.status == 0, result.out + result.err
    again = in_this_process("apply", "--unsafe-fixes", "--dry-run", *arguments, cwd=folder)
    assert (again.status, again.raw) == (0, b"")


def make_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def copy_case(name, folder):
    return Path(shutil.copy(CASES / name, folder))


def marked_lines(path, mark="// reported"):
    return {number for number, line in enumerate(path.read_text().splitlines(), 1) if mark in line}
