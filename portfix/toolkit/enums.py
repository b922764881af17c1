"""Gives CUDA's numbers to the enums that HIP numbers otherwise, and converts them at each call."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from portfix.core.tables import load_table
from portfix.toolkit import cuda
from portfix.toolkit.cuda import Name
from portfix.toolkit.header_text import Conversions
from portfix.toolkit.sources import TABLES, filled_in

_OTHER_TYPE = "-"


class _Enum(NamedTuple):
    spellings: list[Name]
    """Its tag, and then its typedefs."""
    numbers: dict[Name, int]

    @property
    def tag(self) -> Name:
        return self.spellings[0]


class _Function(NamedTuple):
    name: Name
    result: str
    parameters: list[str]
    """The tag of each one's enum, up to the last that has one."""


@cache
def _enums() -> list[_Enum]:
    kept = load_table(TABLES / "dialect.toml")["kept_enums"].split()
    names = cuda.names()
    found = []
    for spellings, constants in cuda.renumbered_enums():
        if spellings[0] not in kept:
            numbers = {names[constant.name]: constant.number for constant in constants}
            found.append(_Enum([names[spelling] for spelling in spellings], numbers))
    return found


@cache
def _functions() -> list[_Function]:
    rows = cuda.rows("conversions.tsv")
    return [_Function(cuda.names()[name], result, "".join(rest).split()) for name, result, *rest in rows]


def is_converted(enum: str) -> bool:
    return any(spelling.cuda == enum for item in _enums() for spelling in item.spellings)


def conversions_of(family: str) -> Conversions:
    enums = [item for item in _enums() if item.tag.family == family]
    functions = [item for item in _functions() if item.name.family == family]
    if not functions:
        return Conversions()
    names = [function.name for function in functions]
    for enum in enums:
        names += [*enum.spellings, *enum.numbers]
    text = filled_in(
        "conversions.h",
        enums="\n".join(map(_enum_text, enums)),
        for_cpp="".join(_for_cpp(item) for item in functions if item.name.cuda not in cuda.adapted()),
        for_c="".join(map(_for_c, functions)),
    )
    return Conversions(text, frozenset(name.cuda for name in names))


def _enum_text(enum: _Enum) -> str:
    tag = enum.tag
    text = filled_in(
        "enum.h",
        own=tag.cuda,
        hip=enum.spellings[-1].hip,
        typedefs=", ".join(name.cuda for name in enum.spellings),
        constants="".join(_constants(enum)),
        to_hip="".join(_cases(enum, is_to_hip=True)),
        from_hip="".join(_cases(enum, is_to_hip=False)),
        is_of_driver=str(tag.family == "driver").lower(),
    )
    if tag.since == cuda.RELEASES[0]:
        return text
    # Which of its constants an earlier ROCm has is not known, so there each is an alias that fails only if it is used.
    aliases = "".join(f"#define {name.cuda} {name.hip}\n" for name in (*enum.spellings, *enum.numbers))
    aliases += f"#define portfix_to_hip_{tag.cuda}(value) (value)\n"
    return f"{_if_rocm_has(tag)}{text}#else\n{aliases}#endif\n"


def _constants(enum: _Enum) -> Iterator[str]:
    """A status may be named even where HIP never reports it."""
    for name, number in enum.numbers.items():
        line = f"  {name.cuda} = {number},\n"
        yield line if name.kind == "status" else _where_hip_has(name, enum, line)


def _cases(enum: _Enum, is_to_hip: bool) -> Iterator[str]:
    """Not a `switch`, since several constants may have one number."""
    for name in enum.numbers:
        given, wanted = (name.cuda, name.hip) if is_to_hip else (name.hip, name.cuda)
        yield _where_hip_has(name, enum, f"  if (value == {given}) return {wanted};\n")


def _where_hip_has(constant: Name, enum: _Enum, line: str) -> str:
    if constant.since == enum.tag.since:
        return line
    return f"{_if_rocm_has(constant)}{line}#endif\n"


def _if_rocm_has(name: Name) -> str:
    major, minor = map(int, name.since.split("."))
    return f"#if HIP_VERSION >= {(major * 100 + minor) * 100_000}\n"


def _for_cpp(function: _Function) -> str:
    macro = "PORTFIX_CONVERTING_FOR_DRIVER" if function.name.family == "driver" else "PORTFIX_CONVERTING"
    return f"#define {function.name.cuda} {macro}({function.name.hip})\n"


def _for_c(function: _Function) -> str:
    name = function.name
    if any("*" in enum for enum in function.parameters):
        return f'#define {name.cuda} _Pragma("GCC error \\"{name.cuda} can be called only from C++ on AMD\\"") 0\n'
    parameters = [f"a{place}" for place in range(len(function.parameters))]
    arguments = []
    for parameter, enum in zip(parameters, function.parameters, strict=True):
        arguments.append(parameter if enum == _OTHER_TYPE else f"portfix_to_hip_{enum}({parameter})")
    arguments.append("##__VA_ARGS__" if parameters else "__VA_ARGS__")
    call = f"{name.hip}({', '.join(arguments)})"
    if function.result != _OTHER_TYPE:
        call = f"portfix_from_hip_{function.result}({call})"
    return f"#define {name.cuda}({', '.join([*parameters, '...'])}) {call}\n"
