"""`portfix run`."""

import sys
from typing import Annotated

from typer import Argument, Option

from portfix.cli import windows
from portfix.cli.console import note
from portfix.platforms.target import parse_architecture

_PROGRESS_SECONDS = 10


def run(
    command: Annotated[list[str], Argument(metavar="-- PROGRAM [ARG...]", show_default=False)],
    arch: Annotated[
        str | None,
        Option(metavar="GPU", help="The GPU to emulate. By default, the first that the program has code for."),
    ] = None,
    progress: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            min=0,
            help="How often to say on stderr which kernel is running, and how far it is; 0 for never. "
            f"By default, every {_PROGRESS_SECONDS} seconds if stderr is a terminal.",
        ),
    ] = None,
) -> None:
    """Run a program that was built for AMD, with its kernels on the CPU. Exits with 125 if the emulator stops it."""
    windows.refuse("portfix run")
    from portfix.emulator import running  # No other command is to wait for it.

    running.refuse_nvidias(command[0])
    variables = running.environment(
        parse_architecture(arch) if arch else None, lambda: note("Compiling the emulator. This is done only once.")
    )
    if progress is None:
        progress = _PROGRESS_SECONDS if sys.stderr.isatty() else 0
    ran = running.run(command, variables, progress, lambda text: note(f"portfix run: {text}"))
    for text in ran.notes:
        note(f"portfix run: {text}.")
    if ran.notes:
        note("  Each such byte is 0xcd here. New memory is often zero on NVIDIA, and need not be on AMD.")
    sys.exit(ran.status)
