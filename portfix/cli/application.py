"""All commands as a typer application, for help, completion and the messages about a wrong command line."""

import inspect
from typing import Annotated, Any

import typer

from portfix import __version__
from portfix.cli.commands import COMMANDS, command_named
from portfix.cli.parameters import Command, Option, Parameter, call, parameters_of


def application() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_program)
    for name in COMMANDS:
        app.command(name)(_for_typer(command_named(name)))
    return app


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


def _for_typer(command: Command) -> Command:
    def run(**values: Any) -> None:
        call(command, values)

    parameters = list(map(_translated, parameters_of(command)))
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {item.name: item.annotation for item in parameters}
    run.__doc__ = command.__doc__
    return run


def _translated(parameter: Parameter) -> inspect.Parameter:
    name, kind, default, declared = parameter
    theirs = (typer.Option if isinstance(declared, Option) else typer.Argument)(*declared.flags, **declared.details)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, theirs])
