"""The command line."""

import io
import os
import sys
from typing import Annotated

import typer

from portfix import __version__
from portfix.cli import catalogue, checking, doctor, migrating, patches, verifying
from portfix.cli.console import FAILED, print_errors
from portfix.errors import PortfixError

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(checking.check)
app.command()(checking.apply)
app.command()(patches.patches)
app.command()(migrating.migrate)
app.command()(migrating.flags)
app.command()(verifying.verify)
app.command()(catalogue.rules)
app.command()(catalogue.explain)
app.command()(doctor.doctor)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"portfix {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", "-V", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Make GPU code build, and be right, on AMD (ROCm/HIP) as well as NVIDIA."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="portfix")
        finally:
            sys.stdout.flush()
    except PortfixError as error:
        print_errors([error])
        sys.exit(FAILED)
    except OSError as error:
        # Whatever is still buffered would fail again when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            print_errors([PortfixError(str(error))])
        sys.exit(FAILED)
