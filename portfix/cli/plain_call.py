"""Reads a command line that is plainly right. Help, completion and every mistake are left to typer."""

from collections.abc import Sequence
from enum import Enum
from inspect import Parameter as Signature
from types import UnionType
from typing import get_args

from portfix.cli.parameters import Command, Option, Parameter, parameters_of


def read(command: Command, words: Sequence[str]) -> dict[str, object] | None:
    parameters = parameters_of(command)
    flags = {flag: item for item in parameters if isinstance(item.declared, Option) for flag in _flags(item)}
    positional = next((item for item in parameters if not isinstance(item.declared, Option)), None)
    values: dict[str, object] = {}
    rest = iter(words)
    for word in rest:
        flag, equals, attached = word.partition("=") if word.startswith("--") else (word[:2], word[2:], word[2:])
        parameter = flags.get(flag) if word.startswith("-") else positional
        if parameter is None:
            return None
        kind = get_args(parameter.kind)[0] if isinstance(parameter.kind, UnionType) else parameter.kind
        if kind is bool:
            value: object = None if equals else flag != f"--no-{parameter.name.replace('_', '-')}"
        else:
            text = word if parameter is positional else attached if equals else next(rest, None)
            value = None if text is None else _value(text, kind, parameter, values.get(parameter.name))
        if value is None:
            return None
        values[parameter.name] = value
    return values if all(item.name in values for item in parameters if item.default is Signature.empty) else None


def _flags(option: Parameter) -> Sequence[str]:
    name = option.name.replace("_", "-")
    is_switch = bool in (option.kind, *get_args(option.kind))
    return option.declared.flags or (f"--{name}", *([f"--no-{name}"] if is_switch else []))


def _value(text: str, kind: object, parameter: Parameter, earlier: object) -> object:
    if kind == list[str]:
        return [*earlier, text] if isinstance(earlier, list) else [text]
    if earlier is not None:
        return None
    if kind is int:
        return (
            int(text)
            if text.isascii() and text.isdigit() and int(text[:9]) >= parameter.declared.details["min"]
            else None
        )
    if isinstance(kind, type) and issubclass(kind, Enum):
        return next((member for member in kind if member.value == text), None)
    return text if kind is str else None
