"""The commands. Only the module of the one that is run gets imported."""

from importlib import import_module

from portfix.cli.parameters import Command

COMMANDS = {
    "check": "checking",
    "apply": "applying",
    "patches": "patches",
    "migrate": "migrating",
    "flags": "migrating",
    "verify": "verifying",
    "rules": "catalogue",
    "explain": "catalogue",
    "doctor": "doctor",
}


def command_named(name: str) -> Command:
    command: Command = getattr(import_module(f"portfix.cli.{COMMANDS[name]}"), name)
    return command
