"""Lets commands share options, which typer has no way to do."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """typer sees a parameter that is a dataclass, such as `Common`, as its fields. The command gets an instance."""
    declared = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {name: item.annotation for name, item in declared.items() if is_dataclass(item.annotation)}
    parameters = [item for name, item in declared.items() if name not in groups]
    for group in reversed(groups.values()):
        parameters += inspect.signature(group, eval_str=True).parameters.values()

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    vars(run)["__signature__"] = inspect.Signature([item.replace(kind=item.KEYWORD_ONLY) for item in parameters])
    run.__annotations__ = {item.name: item.annotation for item in parameters}
    return run
