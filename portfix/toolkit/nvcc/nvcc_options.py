"""Translates nvcc's arguments for a HIP compiler, whatever kind of file they come from."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

UNKNOWN = "\0"
"""Stands for text that is only known when the build runs: a whole argument, or a part as in `-arch=sm_{UNKNOWN}`."""

TABLE = Path(__file__).with_name("nvcc_options.toml")
TABLE_AS_LITERAL = TABLE.with_suffix(".literal")
"""A toolkit has this in the place of the table, since Python 3.9 reads no TOML."""
HOST_ONLY = "-Xarch_host"
OPTIMIZED_DEVICE = ("-Xarch_device", "-O3")
"""Follows the host's `-O`. nvcc optimizes device code unasked, and hipcc only if it sees no `-O` at all."""

NAME_AND_VALUE = re.compile(r"(-[^=\s]+)(?:[=\s]\s*(.*))?", re.DOTALL)
_FLUSHING = "-fgpu-flush-denormals-to-zero"
_APPROXIMATING = "-fno-hip-fp32-correctly-rounded-divide-sqrt"
_NOT_FUSING = "-ffp-contract=off"
_JOINED = re.compile(rf"(-\w)([\d{UNKNOWN}]+)")
_WORD = re.compile(r"""(?:[^\s"']|"[^"]*"|'[^']*')+""")
_FOR_ANOTHER_TOOL = ("-Xlinker", "-Xclang", "-mllvm", "-Xarch_host", "-Xarch_device")
_QUOTED = re.compile(r"""^(["'])((?:(?!\1).)*)\1$""")
_ITEM = re.compile(r"(?:\\,|[^,\s])+")


class Arithmetic(NamedTuple):
    """The modes of floating-point arithmetic in device code."""

    flushes_denormals: bool
    divides_precisely: bool
    takes_roots_precisely: bool
    fuses: bool
    has_fast_functions: bool

    @classmethod
    def of(cls, settings: Mapping[str, str]) -> Arithmetic:
        """`--use_fast_math` changes the defaults. An option that names a mode wins, wherever it stands."""
        is_fast = settings.get("fast_math") == "true"

        def mode(name: str, default: bool) -> bool:
            return settings[name] == "true" if name in settings else default

        is_optimized = mode("ptxas_optimizes", "device_debug" not in settings or "device_optimized" in settings)
        fuses = mode("fmad", True) and mode("ptxas_fmad", True) and is_optimized
        return cls(mode("ftz", is_fast), mode("prec_div", not is_fast), mode("prec_sqrt", not is_fast), fuses, is_fast)

    def hip_options(self) -> list[str]:
        """Never -ffast-math: it deletes isnan(x) and x == -INFINITY, which nvcc keeps."""
        options = []
        if self.flushes_denormals:
            options.append(_FLUSHING)
        # clang has one switch for both, and a precise result is a good approximation too.
        if not self.divides_precisely and not self.takes_roots_precisely:
            options.append(_APPROXIMATING)
        if self.has_fast_functions:
            options.append("-fgpu-approx-transcendentals")
        if not self.fuses:
            options.append(_NOT_FUSING)
        return options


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
    settings: tuple[tuple[str, str], ...] = ()
    """What it says about the state of nvcc."""

    @property
    def end(self) -> int:
        return self.start + len(self.arguments)

    @property
    def is_portable(self) -> bool:
        return self.hip == self.arguments


def translate(arguments: Sequence[str]) -> list[Group]:
    """Every argument is in exactly one group, in order. What is not known to be nvcc's own is portable."""
    groups: list[Group] = []
    start = 0
    while start < len(arguments):
        groups.append(replace(_first_group(arguments[start : start + 2]), start=start))
        start = groups[-1].end
    arithmetic = Arithmetic.of(dict(setting for group in groups for setting in group.settings))
    overruled = {_FLUSHING, _APPROXIMATING, _NOT_FUSING}.difference(arithmetic.hip_options())
    return [_without(group, overruled) for group in groups]


def _without(group: Group, options: set[str]) -> Group:
    """With clang the last option wins, so one that nvcc would overrule has to go."""
    if not group.settings or not group.hip:
        return group
    return replace(group, hip=tuple(option for option in group.hip if option not in options))


def hip_arguments(groups: Iterable[Group]) -> list[str]:
    """A group without a translation stays as it is, for the compiler to complain of."""
    return [argument for group in groups for argument in (group.arguments if group.hip is None else group.hip)]


@cache
def _table() -> dict[str, Any]:
    if TABLE_AS_LITERAL.exists():
        return dict(ast.literal_eval(TABLE_AS_LITERAL.read_text(encoding="utf-8")))
    import tomllib

    return tomllib.loads(TABLE.read_text(encoding="utf-8"))


@cache
def _entries() -> dict[str, dict[str, Any]]:
    """The rows of the options that a HIP compiler does not take."""
    return {name: row for row in _table()["option"] for name in row["names"]}


@cache
def rows() -> dict[str, dict[str, Any]]:
    """Every option of nvcc's, by each of its names."""
    return _entries() | {name: row for row in _table()["stand_in"] for name in row["names"]}


def settings_of(row: Mapping[str, Any], value: str) -> dict[str, str]:
    """What an option says about the state of nvcc."""
    if row.get("for_ptxas"):
        return _settings_of_ptxas(" ".join(items_of(value)))
    return {name: template.replace("{}", value) for name, template in row.get("sets", {}).items()}


def _settings_of_ptxas(options: str) -> dict[str, str]:
    """It fuses products and sums unless it is told not to, or does not optimize."""
    settings = {"limits_registers": "true"} if "maxrregcount" in options else {}
    for mode in re.findall(r"(?<!\S)--?fmad[= ](true|false)", options):
        settings["ptxas_fmad"] = mode
    for level in re.findall(r"(?<!\S)(?:-O|--opt-level)[= ]?(\d)", options):
        settings["ptxas_optimizes"] = "false" if level == "0" else "true"
    if {"-g", "--device-debug"}.intersection(options.split()):
        settings["ptxas_optimizes"] = "false"
    return settings


@cache
def host_patterns() -> dict[str, list[str]]:
    return dict(_table()["host"])


def _first_group(arguments: Sequence[str]) -> Group:
    first = arguments[0]
    portable = Group(0, (first,), (first,))
    if first in _FOR_ANOTHER_TOOL:
        return Group(0, tuple(arguments), tuple(arguments))
    words = _WORD.findall(first)
    if first.lstrip().startswith("-") and words != [first]:
        return _merged(first, translate(words))
    name, value = _name_and_value(first)
    if name not in _entries():
        return portable
    entry, taken = _entries()[name], portable.arguments
    is_tolerated = value is None and name in entry.get("tolerated", ())
    if "value" in entry and value is None and len(arguments) > 1:
        value, taken = arguments[1], tuple(arguments)
    if _is_another_compilers(entry, value):
        return portable
    if "value" in entry and value is None:
        return Group(0, taken, None, f"the value of `{name}` is not beside it")
    group = Group(0, taken, None, entry.get("note", ""), "", is_tolerated, entry.get("architecture", False))
    return _translated(group, name, entry, value or "")


def _name_and_value(argument: str) -> tuple[str, str | None]:
    joined = _JOINED.fullmatch(argument)
    if joined and _entries().get(joined[1], {}).get("joined"):
        return joined[1], joined[2]
    found = NAME_AND_VALUE.fullmatch(argument)
    return (found[1], found[2]) if found else (argument, None)


def _is_another_compilers(entry: dict[str, Any], value: str | None) -> bool:
    """Its value shows that an option only shares its name with nvcc's."""
    if entry.get("only_listed_values"):
        return value not in entry["by_value"]
    return value in entry.get("foreign_values", ())


def _translated(group: Group, name: str, entry: dict[str, Any], value: str) -> Group:
    settings = settings_of(entry, value)
    group = replace(group, settings=tuple(settings.items()))
    if entry.get("for_the_host"):
        return _for_the_host(group, name, value)
    if entry.get("for_ptxas") and not Arithmetic.of(settings).fuses:
        return replace(group, hip=(_NOT_FUSING,))
    return _with_replacement(group, name, entry, value)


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


def for_the_host_pass(options: Sequence[str]) -> list[str]:
    """The host compiler's options, kept from device code where they would change it."""
    hip: list[str] = []
    for previous, option in zip(["", *options], options):
        if _is_of_kind(previous, "with_a_value"):
            hip.append(option)
        elif not option.startswith("/"):  # Microsoft's compiler has those.
            hip += [HOST_ONLY, option] if _is_host_only(option) else [option]
            if option.startswith("-O"):
                hip += OPTIMIZED_DEVICE
    return hip


def _for_the_host(group: Group, name: str, value: str) -> Group:
    items = items_of(value)
    hip = for_the_host_pass(items)
    if not set(items) <= set(hip):
        group = replace(group, note="the options for Microsoft's compiler are dropped, as hipcc does not run it")
    if UNKNOWN in value:
        group = replace(
            group, doubt=f"the value of `{name}` is taken to be one option, which device code does not need"
        )
    # hipcc warns of `-Xcompiler`, and then applies the value to device code too.
    is_tolerated = group.is_tolerated and items == [value] and not _is_of_kind(value, "arithmetic")
    return replace(group, hip=tuple(hip), is_tolerated=is_tolerated)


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
        tuple(setting for group in groups for setting in group.settings),
    )
