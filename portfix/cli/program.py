"""Runs a command line, and turns whatever goes wrong into a message and an exit status."""

import gc
import io
import os
import sys

from portfix.cli import plain_call
from portfix.cli.commands import COMMANDS, command_named
from portfix.cli.console import FAILED, print_errors
from portfix.cli.parameters import call
from portfix.core.errors import PortfixError


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            _run(sys.argv[1:])
        finally:
            gc.freeze()  # Or Python would take it all apart when it exits.
            sys.stdout.flush()
    except PortfixError as error:
        print_errors([error])
        sys.exit(FAILED)
    except MemoryError:
        print_errors([PortfixError("out of memory; try --jobs 1, or fewer paths")])
        sys.exit(FAILED)
    except OSError as error:
        # Whatever is still buffered would fail again when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            print_errors([PortfixError(str(error) if error.filename else f"cannot write the output: {error.strerror}")])
        sys.exit(FAILED)


def _run(words: list[str]) -> None:
    if words and words[0] in COMMANDS:
        command = command_named(words[0])
        if (values := plain_call.read(command, words[1:])) is not None:
            return call(command, values)
    from portfix.cli.application import application

    application()(prog_name="portfix")
    return None
