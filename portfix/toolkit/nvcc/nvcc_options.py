"""Translates nvcc's arguments for a HIP compiler, whatever kind of file they come from."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

UNKNOWN = "\0"
"""Stands for text that is only known when the build runs: a whole argument, or a part as in `-arch=sm_{UNKNOWN}`."""

TABLE = Path(__file__).with_name("nvcc_options.toml")
HOST_ONLY = "-Xarch_host"
OPTIMIZED_DEVICE = ("-Xarch_device", "-O3")
"""Follows the host's `-O`. nvcc optimizes device code unasked, and hipcc only if it sees no `-O` at all."""

_NAME_AND_VALUE = re.compile(r"(-[^=\s]+)(?:[=\s]\s*(.*))?", re.DOTALL)
_JOINED = re.compile(rf"(-\w)([\d{UNKNOWN}]+)")
_WORD = re.compile(r"""(?:[^\s"']|"[^"]*"|'[^']*')+""")
_FOR_ANOTHER_TOOL = ("-Xlinker", "-Xclang", "-mllvm", "-Xarch_host", "-Xarch_device")
_QUOTED = re.compile(r"""^(["'])((?:(?!\1).)*)\1$""")
_ITEM = re.compile(r"(?:\\,|[^,\s])+")


@dataclass(frozen=True)
class Group:
    """One option, with its value."""

    start: int
    """The index of its first argument."""
    arguments: tuple[str, ...]
    hip: tuple[str, ...] | None
    """What a HIP compiler is given instead, with any `UNKNOWN` carried over. None if that cannot be told."""
    note: str = ""
    """What is lost on the way; or, if `hip` is None, why it is."""
    doubt: str = ""
    """Why `hip` may be wrong, or not enough."""
    is_tolerated: bool = False
    """Whether hipcc only warns of the original."""
    is_architecture: bool = False
    """Such a group is dropped. A build that does not choose AMD's GPUs by itself needs `--offload-arch=`."""

    @property
    def end(self) -> int:
        return self.start + len(self.arguments)

    @property
    def is_portable(self) -> bool:
        return self.hip == self.arguments


def translate(arguments: Sequence[str]) -> list[Group]:
    """Every argument is in exactly one group, in order. What is not known to be nvcc's own is portable."""
    groups: list[Group] = []
    while (start := groups[-1].end if groups else 0) < len(arguments):
        groups.append(replace(_first_group(arguments[start : start + 2]), start=start))
    return groups


def hip_arguments(groups: Iterable[Group]) -> list[str]:
    """A group without a translation stays as it is, for the compiler to complain of."""
    return [argument for group in groups for argument in (group.arguments if group.hip is None else group.hip)]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(TABLE.read_text(encoding="utf-8"))


@cache
def _entries() -> dict[str, dict[str, Any]]:
    return {name: entry for entry in _table()["option"] for name in entry["names"]}


@cache
def host_patterns() -> dict[str, list[str]]:
    return dict(_table()["host"])


def _first_group(arguments: Sequence[str]) -> Group:
    first = arguments[0]
    portable = Group(0, (first,), (first,))
    if first in _FOR_ANOTHER_TOOL:
        return Group(0, tuple(arguments), tuple(arguments))
    if first.lstrip().startswith("-") and (words := _WORD.findall(first)) != [first]:
        return _merged(first, translate(words))
    joined = _JOINED.fullmatch(first)
    found = joined if joined and _entries().get(joined[1], {}).get("joined") else _NAME_AND_VALUE.fullmatch(first)
    if not found or not (entry := _entries().get(found[1])):
        return portable
    name, value, taken = found[1], found[2], portable.arguments
    is_tolerated = value is None and name in entry.get("tolerated", ())
    if "value" in entry and value is None and len(arguments) > 1:
        value, taken = arguments[1], tuple(arguments)
    is_unlisted = entry.get("only_listed_values") and value not in entry["by_value"]
    if is_unlisted or value in entry.get("foreign_values", ()):
        return portable
    if "value" in entry and value is None:
        return Group(0, taken, None, f"the value of `{name}` is not beside it")
    group = Group(0, taken, None, entry.get("note", ""), "", is_tolerated, entry.get("architecture", False))
    if entry.get("for_the_host"):
        return _for_the_host(group, name, value or "")
    return _with_replacement(group, name, entry, value or "")


def _with_replacement(group: Group, name: str, entry: dict[str, Any], value: str) -> Group:
    values, doubt = [value], entry.get("doubt", "")
    if "by_value" in entry:
        if value not in entry["by_value"]:
            return replace(group, note=f"what replaces `{name}` depends on its value, which is not known")
        templates = entry["by_value"][value]
    elif "each" in entry:
        templates, values = entry["each"], items_of(value)
        if UNKNOWN in value:
            doubt = f"the value of `{name}` is taken to hold no commas, at which nvcc would split it"
    else:
        templates = entry.get("hip", ())
    hip = tuple(template.replace("{}", item) for item in values for template in templates)
    return replace(group, hip=hip, doubt=doubt if hip else "")


def items_of(value: str) -> list[str]:
    return [_QUOTED.sub(r"\2", item).replace("\\,", ",") for item in _ITEM.findall(_QUOTED.sub(r"\2", value))]


def _for_the_host(group: Group, name: str, value: str) -> Group:
    hip: list[str] = []
    items = items_of(value)
    for previous, item in pairwise(["", *items]):
        if _is_of_kind(previous, "with_a_value"):
            hip.append(item)
        elif item.startswith("/"):
            group = replace(group, note="the options for Microsoft's compiler are dropped, as hipcc does not run it")
        else:
            hip += [HOST_ONLY, item] if _is_host_only(item) else [item]
            hip += OPTIMIZED_DEVICE if item.startswith("-O") else ()
    # hipcc warns of `-Xcompiler`, and then applies the value to device code too.
    is_tolerated = group.is_tolerated and items == [value] and not _is_of_kind(value, "arithmetic")
    doubt = f"the value of `{name}` is taken to be one option, which device code does not need" * (UNKNOWN in value)
    return replace(group, hip=tuple(hip), doubt=doubt, is_tolerated=is_tolerated)


def _is_host_only(option: str) -> bool:
    may_generate_code = _is_of_kind(option, "code_generation") or option.removeprefix("-").startswith(UNKNOWN)
    return may_generate_code and not _is_of_kind(option, "for_both_passes")


def _is_of_kind(option: str, kind: str) -> bool:
    return any(fnmatchcase(option, pattern) for pattern in host_patterns()[kind])


def _merged(argument: str, groups: list[Group]) -> Group:
    """An argument such as `-Xptxas -v`, which a shell splits later."""
    changed = [group for group in groups if not group.is_portable]
    if not changed:
        return Group(0, (argument,), (argument,))
    return Group(
        0,
        (argument,),
        None if any(group.hip is None for group in changed) else tuple(hip_arguments(groups)),
        "; ".join(group.note for group in changed if group.note),
        "; ".join(group.doubt for group in changed if group.doubt),
        all(group.is_tolerated for group in changed),
        all(group.is_architecture for group in groups),
    )
