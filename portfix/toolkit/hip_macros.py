"""The headers that hide HIP's macros from CUDA code, and that show them again to the headers that need them.

hidden_macros.h notes which are defined, and undefines them. It cannot push them on the preprocessor's stack, which a
precompiled header does not keep. Between show_hip.h and hide_hip.h they are defined anew from those notes. A helper
that lies in the user's tree tests the note beside the macro: `defined(__GFX9__) || defined(__HIDDEN__GFX9__)`.
"""

from functools import cache

from portfix.core.tables import load_table
from portfix.toolkit.sources import TABLES, filled_in

HIDING = "hidden_macros"
MARK = "PORTFIX_TOOLKIT"
"""Defined wherever they are hidden. A project can tell by it that its warp has 32 lanes."""


@cache
def _listed(kind: str) -> list[str]:
    return str(load_table(TABLES / "dialect.toml")["of_hip"][kind]).split()


def _values() -> dict[str, tuple[int, ...]]:
    """Those that the compiler defines, each with the values that it may have."""
    flags = [*_listed("flags"), *(f"__{gpu}__" for gpu in _listed("gpus"))]
    values: dict[str, tuple[int, ...]] = dict.fromkeys(flags, (1,))
    return values | dict.fromkeys(_listed("wave_sizes"), (32, 64))


@cache
def hidden() -> tuple[str, ...]:
    return (*_values(), *_listed("versions"))


def headers() -> dict[str, str]:
    """By their names, less the `.h`."""
    pushes = "".join(f'#pragma push_macro("{name}")\n' for name in hidden())
    pops = "".join(f'#pragma pop_macro("{name}")\n' for name in hidden())
    removals = "".join(f"#undef {name}\n" for name in hidden())
    notes = "".join(_note(name, values) for name, values in _values().items())
    definitions = "".join(map(_definition, _values()))
    return {
        HIDING: filled_in("hidden_macros.h", notes=notes, removals=removals),
        "show_hip": filled_in("show_hip.h", pushes=pushes, definitions=definitions),
        "hide_hip": filled_in("hide_hip.h", pops=pops),
    }


def shown_to(text: str, folder: str) -> str:
    """`folder` leads from the text's header to these."""
    return f'#include "{folder}/show_hip.h"\n{text}#include "{folder}/hide_hip.h"\n'


def _note(name: str, values: tuple[int, ...]) -> str:
    if len(values) == 1:
        return f"#ifdef {name}\n#define __HIDDEN{name} {values[0]}\n#endif\n"
    return "".join(f"#if {name} == {value}\n#define __HIDDEN{name} {value}\n#endif\n" for value in values)


def _definition(name: str) -> str:
    return f"#if defined(__HIDDEN{name}) && !defined({name})\n#define {name} __HIDDEN{name}\n#endif\n"
