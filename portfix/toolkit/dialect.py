"""The headers that show a source what nvcc shows it, and that hide all this from ROCm's own headers."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from portfix.core.model import StandIn
from portfix.core.tables import load_table
from portfix.toolkit import cuda
from portfix.toolkit.sources import INCLUDE, TABLES, assembled

_FOLDERS = ("dialect", "libraries", "textures", "types")
GROUP_HEADERS = (
    "cooperative_groups.h",
    *(f"cooperative_groups/{name}.h" for name in ("reduce", "scan", "memcpy_async")),
)
DEFINES = ("__CUDACC__=1", "__NVCC__=1", "__CUDA_ARCH__=800")
REFUSAL = "textures lie in plain memory on AMD, and this call cannot work on them"
_TORCH_MACROS = ("c10/macros/Macros.h", "torch/headeronly/macros/Macros.h")
# With `__CUDA_ARCH__`, PyTorch declares a function as only nvcc takes it.
_ROUND_TORCH_MACROS = """#pragma GCC system_header
#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
#include_next <{}>
#pragma pop_macro("__CUDA_ARCH__")
#if defined(__HIP__) && __has_include(<cuda_bf16.h>)
#include <cuda_bf16.h>  // PyTorch brings it only on NVIDIA.
#endif
""" + "".join(
    f"#undef C10_WARP_SIZE{end}\n#define C10_WARP_SIZE{end} 32\n" for end in ("", "_LOWER_BOUND", "_UPPER_BOUND")
)
_FOR_READERS = {
    "any": "{}",
    "cpp": '#ifdef __cplusplus\nextern "C++" {{\n{}}}\n#endif\n',
    "cpp17": "#if __cplusplus >= 201703L\n{}#endif\n",
    "hip": "#ifdef __HIP__\n{}#endif\n",
}


@cache
def _table() -> dict[str, Any]:
    return load_table(TABLES / "dialect.toml")


def _expanded(names: str) -> list[str]:
    return list(dict.fromkeys(name.replace("*", to) for name in names.split() for to in ("rn", "ru", "rd", "rz")))


@cache
def parts() -> dict[str, Path]:
    """In the folder they all lie in `portfix/`."""
    return {path.stem: path for folder in _FOLDERS for path in sorted((INCLUDE / folder).glob("*.h"))}


def is_own(family: str) -> bool:
    return family in _table()["own"].split()


def is_moved(name: str) -> bool:
    """Whether HIP's function of this name is out of the project's way."""
    return name in _table()["moved"].split()


@cache
def is_wrapped(header: str) -> bool:
    return bool(re.fullmatch(_table()["wrapped"], header))


def is_refused(word: str) -> bool:
    name = cuda.lookup(word)
    return bool(name and name.hip and name.kind == "function" and re.fullmatch(_table()["refused"], word))


def well_known_headers() -> list[str]:
    """For a toolkit that serves any tree."""
    return (TABLES / "rocm_headers.txt").read_text(encoding="utf-8").split()


def displaced_headers() -> list[str]:
    return list(_table()["instead"])


def as_rocms(lines: str, folder: str = "") -> str:
    """Has some lines read without the dialect."""
    return f'#include "{folder}enter.h"\n{lines}#include "{folder}leave.h"\n'


def wrapper(header: str, folder: str) -> str:
    if (own := _table()["instead"].get(header)) is not None:
        return "// The toolkit has its own.\n" + (own and _includes(f"settings {own}", folder))
    line = f"#include_next <{header}>\n"
    return f"#pragma clang system_header\n#ifdef PORTFIX_IN_CUDA_CODE\n{as_rocms(line, folder)}#else\n{line}#endif\n"


def for_pytorch(included: Iterable[str]) -> dict[str, str]:
    """Wrappers that give PyTorch's macros the logical warp, however the tree is built."""
    is_used = any(name.startswith(("c10/", "ATen/", "torch/")) for name in included)
    return {name: _ROUND_TORCH_MACROS.format(name) for name in _TORCH_MACROS if is_used}


def _includes(names: str, folder: str = "") -> str:
    return "".join(f'#include "{folder}{name}.h"\n' for name in names.split())


def includes_for(family: str) -> str:
    """The lines that bring a family's parts, each to the compilers that can read it."""
    listed = ((readers, entry.get(family)) for readers, entry in _table()["parts"].items())
    text = "".join(_FOR_READERS[readers].format(_includes(names)) for readers, names in listed if names)
    refused = (name.cuda for name in cuda.names().values() if name.family == family and is_refused(name.cuda))
    return text + "".join(
        f'#undef {word}\n#define {word} _Pragma("GCC error \\"{word}: {REFUSAL}\\"") {word}\n' for word in refused
    )


def texts(families: Iterable[str], stand_ins: Sequence[StandIn]) -> dict[str, str]:
    """Those of the files in `portfix/`, by name."""
    listed = (entry.get(family, "") for family in sorted(families) for entry in _table()["parts"].values())
    waiting = " ".join(("before vectors", *_table()["instead"].values(), *listed)).split()
    found, hidden = dict[str, str](), _expanded(_table()["hidden"])
    for part in waiting:
        if f"{part}.h" not in found:
            found[f"{part}.h"], replaced = _part(part, [item for item in stand_ins if item.family == part])
            hidden += (name for name in replaced if name.startswith("__"))
            waiting += parts().keys() & re.findall(r'#include "(\w+)\.h"', found[f"{part}.h"])
    moved = _expanded(_table()["moved"])
    found["enter.h"] = "// Hides the dialect, and moves HIP's names aside, until leave.h.\n" + "".join(
        (
            *(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in (*hidden, *moved)),
            *(f"#define {name} portfix_hip_{name}\n" for name in moved),
        )
    )
    found["leave.h"] = "".join(f'#undef {name}\n#pragma pop_macro("{name}")\n' for name in (*hidden, *moved))
    return found


def _part(name: str, stand_ins: Sequence[StandIn]) -> tuple[str, list[str]]:
    """Its text, and the names that a macro leads to it."""
    text = assembled(parts()[name])
    functions = dict.fromkeys(re.findall(r"hipError_t (cu(?:da)?[A-Z]\w+)\(", text))
    replaced = [*_expanded(_table()["replaced"].get(name, "")), *functions]
    helpers = "".join(dict.fromkeys(f'#include "{item.helper.name}"\n' for item in stand_ins if item.helper))
    macros = "".join(f"#undef {word}\n" * (word[0] != "_") + f"#define {word} portfix_{word}\n" for word in replaced)
    opening = f"#pragma once\n{helpers and as_rocms(helpers)}{macros}"
    return text.replace("#pragma once\n", opening) + "".join(item.text for item in stand_ins), replaced
