"""Gives CUDA's numbers to the enums that HIP numbers otherwise, and converts them at each call."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from portfix.core.tables import load_table
from portfix.toolkit import cuda
from portfix.toolkit.cuda import Name
from portfix.toolkit.header_text import Conversions
from portfix.toolkit.sources import TABLES, filled_in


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
    """Their types, as CUDA spells them."""

    @property
    def since(self) -> str:
        """The first release that has all of its types."""
        words = re.findall(r"\w+", " ".join((self.result, *self.parameters)))
        return max((cuda.names()[word].since for word in words if word in cuda.names()), default="")

    @property
    def written(self) -> tuple[int, str] | None:
        """The place and the tag of an enum that it writes through a pointer."""
        for place, kind in enumerate(self.parameters):
            if kind.endswith(" *") and kind.removesuffix(" *") in _tags():
                return place, _tags()[kind.removesuffix(" *")]
        return None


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
    return [_Function(cuda.names()[name], result, parameters) for name, result, *parameters in rows]


@cache
def _tags() -> dict[str, str]:
    """By each name of a converted enum."""
    return {spelling.cuda: item.tag.cuda for item in _enums() for spelling in item.spellings}


def is_converted(enum: str) -> bool:
    return enum in _tags()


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
        for_cpp=_for_cpp([item for item in functions if item.name.cuda not in cuda.adapted()]),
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
    return f"{_if_rocm_is(tag.since)}{text}#else\n{aliases}#endif\n"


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
    return f"{_if_rocm_is(constant.since)}{line}#endif\n"


def _if_rocm_is(release: str) -> str:
    major, minor = map(int, release.split("."))
    return f"#if HIP_VERSION >= {(major * 100 + minor) * 100_000}\n"


def _for_cpp(functions: Sequence[_Function]) -> str:
    """Where ROCm may lack a type of its parameters, a function is a macro, which fails only if it is used."""
    text = "".join(_definition(item) for item in functions if item.since <= cuda.RELEASES[0])
    for release in cuda.RELEASES[1:]:
        later = [item for item in functions if item.since == release]
        if later:
            definitions, macros = "".join(map(_definition, later)), "".join(map(_macro, later))
            text += f"{_if_rocm_is(release)}{definitions}#else\n{macros}#endif\n"
    return text


def _definition(function: _Function) -> str:
    parameters = ", ".join(f"{kind} a{place}" for place, kind in enumerate(function.parameters))
    first, *others = _arguments(function)
    call = _call(function, [f"PORTFIX_LATE({first})", *others])
    return f"PORTFIX_PLAIN_CALL({function.result}, {function.name.cuda}, ({parameters}), {call})\n"


def _macro(function: _Function) -> str:
    macro = "PORTFIX_CONVERTING_FOR_DRIVER" if function.name.family == "driver" else "PORTFIX_CONVERTING"
    return f"#define {function.name.cuda} {macro}({function.name.hip})\n"


def _for_c(function: _Function) -> str:
    """Only the parameters up to the last enum are named, since a macro may stand for several of the others."""
    arguments = _arguments(function)
    while arguments and arguments[-1].isidentifier():
        arguments.pop()
    parameters = [*(f"a{place}" for place in range(len(arguments))), "..."]
    call = _call(function, [*arguments, "##__VA_ARGS__" if arguments else "__VA_ARGS__"])
    return f"#define {function.name.cuda}({', '.join(parameters)}) {call}\n"


def _arguments(function: _Function) -> list[str]:
    arguments = []
    for place, kind in enumerate(function.parameters):
        tag = _tags().get(kind.removeprefix("const "))
        arguments.append(f"portfix_to_hip_{tag}(a{place})" if tag else f"a{place}")
    if function.written:
        place, tag = function.written
        arguments[place] = f"PORTFIX_WRITTEN({tag}, a{place})"
    return arguments


def _call(function: _Function, arguments: Sequence[str]) -> str:
    call = f"{function.name.hip}({', '.join(arguments)})"
    if function.result in _tags():
        call = f"portfix_from_hip_{_tags()[function.result]}({call})"
    if function.written:
        place, tag = function.written
        call = f"PORTFIX_WRITING({function.result}, {tag}, a{place}, {call})"
    return call
