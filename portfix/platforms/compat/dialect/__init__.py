"""The headers that show a source what nvcc shows it, and that hide all this from ROCm's own headers."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from portfix.core.model import StandIn
from portfix.core.tables import load_table

HERE = Path(__file__).parent
GROUP_HEADERS = (
    "cooperative_groups.h",
    *(f"cooperative_groups/{name}.h" for name in ("reduce", "scan", "memcpy_async")),
)
PARTS = {
    "implicit": ("language", "warp", "numbers", "device"),
    "half": ("half_numbers",),
    "cub": ("cub_warps",),
    "cooperative_groups": ("groups",),
}
"""Those that come with each family. A rule adds to one with a `StandIn` that has the part as its family."""
DEFINES = ("__CUDACC__=1", "__NVCC__=1", "__CUDA_ARCH__=800")


def _expanded(names: str) -> list[str]:
    return list(dict.fromkeys(name.replace("*", to) for name in names.split() for to in ("rn", "ru", "rd", "rz")))


@cache
def _names(kind: str) -> list[str]:
    table = load_table(HERE / "names.toml")
    return _expanded(table.get(kind) or table["replaced"].get(kind, ""))


@cache
def is_wrapped(header: str) -> bool:
    return bool(re.fullmatch(load_table(HERE / "names.toml")["wrapped"], header))


def well_known_headers() -> list[str]:
    """For a toolkit that serves any tree."""
    return (HERE / "headers.txt").read_text(encoding="utf-8").split()


def as_rocms(lines: str, folder: str = "") -> str:
    """Has some lines read without the dialect."""
    return f'#include "{folder}enter.h"\n{lines}#include "{folder}leave.h"\n'


def wrapper(header: str, folder: str) -> str:
    line = f"#include_next <{header}>\n"
    return f"#pragma clang system_header\n#ifdef PORTFIX_IN_CUDA_CODE\n{as_rocms(line, folder)}#else\n{line}#endif\n"


def texts(families: Iterable[str], stand_ins: Sequence[StandIn]) -> dict[str, str]:
    """Those of the files in `portfix/`, by name."""
    found, hidden = {"before.h": (HERE / "before.h").read_text(encoding="utf-8")}, [*_names("hidden")]
    for part in sorted(part for family in families for part in PARTS.get(family, ())):
        own = [item for item in stand_ins if item.family == part]
        replaced = [*_names(part), *(word for item in own for word in item.words if word.startswith("__"))]
        helpers = "".join(dict.fromkeys(f'#include "{item.helper.name}"\n' for item in own if item.helper))
        opening = (helpers and as_rocms(helpers)) + "".join(f"#define {name} portfix_{name}\n" for name in replaced)
        text = (HERE / f"{part}.h").read_text(encoding="utf-8").replace("#pragma once\n", f"#pragma once\n{opening}")
        found[f"{part}.h"] = text + "".join(item.text for item in own)
        hidden += replaced
    every = [*hidden, *_names("moved")]
    found["enter.h"] = "// Hides the dialect, and moves HIP's names aside, until leave.h.\n" + "".join(
        (
            *(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in every),
            *(f"#define {name} portfix_hip_{name}\n" for name in _names("moved")),
        )
    )
    found["leave.h"] = "".join(f'#undef {name}\n#pragma pop_macro("{name}")\n' for name in every)
    return found
