"""How a command declares its parameters. Importing typer would take as long as checking a file, so these are ours."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from typing import Any, NamedTuple, get_args

Command = Callable[..., None]


class Argument:
    """Takes what `typer.Argument` does."""

    def __init__(self, *flags: str, **details: Any) -> None:
        self.flags = flags
        self.details = details


class Option(Argument):
    """Takes what `typer.Option` does."""


class Parameter(NamedTuple):
    name: str
    kind: Any
    default: object
    declared: Argument


def parameters_of(command: Command) -> list[Parameter]:
    """A parameter that is a dataclass, such as `Common`, stands for its fields."""
    declared = list(inspect.signature(command).parameters.values())
    groups = [item.annotation for item in reversed(declared) if is_dataclass(item.annotation)]
    own = [item for item in declared if item.annotation not in groups]
    fields = [item for group in groups for item in inspect.signature(group).parameters.values()]  # type: ignore[arg-type]
    return [
        Parameter(item.name, get_args(item.annotation)[0], item.default, get_args(item.annotation)[1])
        for item in own + fields
    ]


def call(command: Command, values: Mapping[str, object]) -> None:
    """What `values` lacks has its default."""
    rest = dict(values)
    for item in inspect.signature(command).parameters.values():
        if is_dataclass(group := item.annotation) and isinstance(group, type):
            rest[item.name] = group(**{name: rest.pop(name) for name in group.__dataclass_fields__ if name in rest})
    command(**rest)
