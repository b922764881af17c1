"""The `portfix` program. To add a command, write a typer function in a module of its own and list it in `COMMANDS`."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from portfix import __version__
from portfix.cli import (
    applying,
    building,
    catalogue,
    checking,
    doctor,
    migrating,
    patches,
    running,
    serving,
    verifying,
    windows,
)
from portfix.cli.console import FAILED, print_errors
from portfix.cli.option_groups import with_option_groups
from portfix.core.errors import PortfixError
from portfix.toolkit.nvcc.cache import CacheError

COMMANDS: list[Callable[..., None]] = [
    checking.check,
    applying.apply,
    patches.patches,
    migrating.migrate,
    building.build,
    building.toolkit,
    migrating.flags,
    verifying.verify,
    running.run,
    serving.server,
    catalogue.rules,
    catalogue.explain,
    doctor.doctor,
]


def run() -> None:
    windows.prepare()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with _failures_as_messages():
        application()(prog_name="portfix", windows_expand_args=False)  # It would expand those of --exclude too.


def application() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_program)
    for command in COMMANDS:
        app.command(cls=_Command)(with_option_groups(command))
    return app


class _Command(TyperCommand):
    def invoke(self, ctx: Any) -> None:
        with _failures_as_messages():  # typer would answer a closed pipe with 1, which means "there are findings".
            super().invoke(ctx)

    def get_help(self, ctx: Any) -> str:
        """typer has no setting that hides an argument's Python type."""
        return re.sub(r"<(str|list\[\w+\])>", lambda found: " " * len(found[0]), super().get_help(ctx))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"portfix {__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", "-V", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Make GPU code build, and be right, on AMD (ROCm/HIP) as well as NVIDIA."""


@contextmanager
def _failures_as_messages() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except PortfixError as error:
        print_errors([error])
        sys.exit(FAILED)
    except MemoryError:
        print_errors([PortfixError("out of memory; try --jobs 1, or fewer paths")])
        sys.exit(FAILED)
    except CacheError as error:
        print_errors([PortfixError(str(error))])
        sys.exit(FAILED)
    except OSError as error:
        # Whatever is still buffered would fail again when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not (isinstance(error, BrokenPipeError) or windows.is_a_closed_pipe(error)):
            print_errors([PortfixError(str(error) if error.filename else f"cannot write the output: {error.strerror}")])
        sys.exit(FAILED)
