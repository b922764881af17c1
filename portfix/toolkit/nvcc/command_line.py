"""Reads nvcc's command line and its variables into a `Request`. nvcc_options.toml says what each option does."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from . import nvcc_options
from .request import Goal, Request, UsageError

_DEEPEST_RESPONSE_FILE = 20
_FOR_THE_LINKER = ("-Wl,", "-rdynamic", "-static", "-pie", "-no-pie")
# nvcc would refuse these. A build that knows that it has ROCm's compiler may give them.
_FOR_CLANG = ("-fgpu-", "-fno-gpu-", "-fhip-", "-fno-hip-", "--offload-", "--rocm-", "-munsafe-fp-atomics")
_FOR_CLANG_WITH_A_VALUE = ("-Xclang", "-mllvm", "-Xarch_host", "-Xarch_device")
_LIST_ITEM = re.compile(r'(?:\\.|"[^"]*"|[^,])+')


class _Option(NamedTuple):
    name: str
    value: str | None = None
    row: Mapping[str, Any] | None = None
    """None for a file, and for what nvcc does not know."""


def read(arguments: list[str], environment: Mapping[str, str]) -> Request:
    request = Request()
    if environment.get("NVCC_CCBIN"):
        request.settings["host_compiler"] = environment["NVCC_CCBIN"]
    before = _words(environment.get("NVCC_PREPEND_FLAGS", ""), "NVCC_PREPEND_FLAGS")
    after = _words(environment.get("NVCC_APPEND_FLAGS", ""), "NVCC_APPEND_FLAGS")
    for option in _options([*before, *arguments, *after]):
        if option.row is None:
            _add_unknown(option, request)
        else:
            _add(option, option.row, request)
    return request


def _words(text: str, origin: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"{origin}: {str(error).lower()}") from None


def _options(arguments: list[str], depth: int = 0) -> Iterator[_Option]:
    """Each with its value. Response files are read."""
    if depth > _DEEPEST_RESPONSE_FILE:
        raise UsageError("response files include one another")
    rest = list(reversed(arguments))
    while rest:
        option = _next_option(rest)
        if option.row and option.row.get("reads_options"):
            for name in _items(option.value or ""):
                text = Path(name).read_text(errors="surrogateescape")
                yield from _options(_words(text, name), depth + 1)
        else:
            yield option


def _next_option(rest: list[str]) -> _Option:
    """Takes it from the end of `rest`."""
    argument, rows = rest.pop(), nvcc_options.rows()
    if argument.startswith("@"):
        return _Option("-optf", argument[1:], rows["-optf"])
    if argument in _FOR_CLANG_WITH_A_VALUE and rest:
        return _Option(argument, rest.pop())
    name, value = _name_and_value(argument)
    row = rows.get(name)
    if row is None:
        return _Option(argument)
    if row.get("only_listed_values"):
        given = value or "".join(rest[-1:])
        if not given or not set(_items(given)) <= set(row["by_value"]):
            return _Option(argument)
    if "value" in row and value is None:
        if not rest:
            raise UsageError(f"`{argument}` needs a value")
        value = rest.pop()
    return _Option(name, value, row)


def _name_and_value(argument: str) -> tuple[str, str | None]:
    rows = nvcc_options.rows()
    found = nvcc_options.NAME_AND_VALUE.fullmatch(argument)
    if found and found[1] in rows:
        return found[1], found[2]
    joined = rows.get(argument[:2], {}).get("joined")
    if joined and re.fullmatch(joined, argument[2:], re.DOTALL):
        return argument[:2], argument[2:]
    return argument, None


def _items(value: str) -> list[str]:
    """nvcc splits a list at each comma that is neither escaped nor in double quotes."""
    return [item.replace("\\,", ",") for item in _LIST_ITEM.findall(value)]


def _add_unknown(option: _Option, request: Request) -> None:
    if option.value is not None:
        request.for_hip += [option.name, option.value]
    elif not option.name.startswith("-") or option.name.startswith(_FOR_THE_LINKER):
        request.inputs.append(option.name)
    elif option.name == "-fgpu-rdc":
        request.settings["relocatable"] = "true"
    elif option.name.startswith(_FOR_CLANG):
        request.for_hip.append(option.name)
    else:
        request.for_host.append(option.name)


def _add(option: _Option, row: Mapping[str, Any], request: Request) -> None:
    value = option.value or ""
    if "refused" in row:
        raise UsageError(f"`{option.name}` cannot be translated: {row['refused']}")
    if "note" in row:
        request.notes.append(f"`{option.name}`: {row['note']}")
    if "defines" in row:
        request.macros.append(row["defines"])
    if "goal" in row:
        request.goals.add(Goal(row["goal"]))
    if "by_value" in row and not set(_items(value)) <= set(row["by_value"]):
        raise UsageError(f"`{option.name}` takes {' or '.join(row['by_value'])}, and not `{value}`")
    request.settings.update(nvcc_options.settings_of(row, value))
    if row.get("for_the_host"):
        request.for_host += nvcc_options.items_of(value)
    elif "adds_to" in row:
        getattr(request, row["adds_to"]).extend(_replacement(row, value))
    elif "sets" not in row:
        request.for_both += _replacement(row, value)


def _replacement(row: Mapping[str, Any], value: str) -> list[str]:
    if "by_value" in row:
        return [word for item in _items(value) for word in row["by_value"][item]]
    if "each" in row:
        items = nvcc_options.items_of(value) if row.get("splits_at_spaces") else _items(value)
        return [template.replace("{}", item) for item in items for template in row["each"]]
    return [template.replace("{}", value) for template in row.get("hip", ())]
