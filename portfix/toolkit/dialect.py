"""The headers that show a source what nvcc shows it, and that hide all this from ROCm's own headers."""

import posixpath
import re
import textwrap
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from portfix.core.tables import load_table
from portfix.toolkit import cuda, handles, hip_macros, nvml, users_macros
from portfix.toolkit.header_text import Header, defining
from portfix.toolkit.sources import INCLUDE, TABLES, assembled, filled_in

REFUSAL = "textures lie in plain memory on AMD, and this call cannot work on them"

_FOLDERS = ("common", "dialect", "libraries", "runtime", "textures", "types")
_TORCH_MACROS = ("c10/macros/Macros.h", "torch/headeronly/macros/Macros.h")
_TORCH_CHECKS = ("ATen/cuda/Exceptions.h", "ATen/hip/Exceptions.h")
_FIRST_OF_THRUST = "thrust/detail/config.h"
"""Each header of Thrust includes it before any other."""
_LACKS_SWAP = "thrust/detail/reference.h"
"""rocThrust's uses `thrust::swap`, and does not include it."""
_IN_ROCM = "PORTFIX_IN_ROCM_HEADER"
_ROUNDINGS = ("rn", "ru", "rd", "rz")
_RUNTIME_FUNCTION = re.compile(r"(?:hipError_t|hiprtcResult|cublasStatus_t)\s+((?:cu|cuda|cublas|nvrtc)[A-Z]\w+)\(")
_FOR_READERS = {
    "any": "{}",
    "cpp": '#ifdef __cplusplus\nextern "C++" {{\n{}}}\n#endif\n',
    "cpp17": "#if __cplusplus >= 201703L\n{}#endif\n",
    "hip": "#ifdef __HIP__\n{}#endif\n",
}


@cache
def _table() -> dict[str, Any]:
    return load_table(TABLES / "dialect.toml")


def _expanded(patterns: str) -> list[str]:
    names = []
    for pattern in patterns.split():
        if "*" in pattern:
            names += [pattern.replace("*", rounding) for rounding in _ROUNDINGS]
        else:
            names.append(pattern)
    return names


@cache
def parts() -> dict[str, Path]:
    """The headers that are copied as they are, by name. In a toolkit they all lie in `portfix/`."""
    return {path.stem: path for folder in _FOLDERS for path in sorted((INCLUDE / folder).glob("*.h"))}


def is_own(family: str) -> bool:
    """Whether its header is the dialect's alone, with nothing of HIP's."""
    return family in _table()["own"].split()


def is_moved(name: str) -> bool:
    """Whether HIP's function of this name is out of the project's way."""
    return name in _table()["moved"].split()


@cache
def is_wrapped(header: str) -> bool:
    return bool(re.fullmatch(_table()["wrapped"], header))


def is_refused(word: str) -> bool:
    name = cuda.lookup(word)
    is_mapped_function = name is not None and name.kind == "function" and bool(name.hip)
    return is_mapped_function and bool(re.fullmatch(_table()["refused"], word))


def well_known_headers() -> list[str]:
    """ROCm's headers that a toolkit wraps if it is to serve any tree."""
    return [*(TABLES / "rocm_headers.txt").read_text(encoding="utf-8").split(), *_headers_of_templates("forwarded")]


def _headers_of_templates(kind: str) -> list[str]:
    return [name for name, listed in cuda.rows("templates.tsv") if listed == kind]


def includes(names: Iterable[str], folder: str = "") -> str:
    return "".join(f'#include "{posixpath.join(folder, name)}.h"\n' for name in names)


def forwarding(parts: Iterable[str], folder: str) -> str:
    """One of CUDA's headers. `folder` leads from there to the parts."""
    return filled_in("cuda_header.h", own=hip_macros.shown_to(includes(parts, folder), folder))


def wrapper(header: str, folder: str) -> str:
    """What is found in the place of a header of ROCm's."""
    instead = _table()["instead"].get(header)
    if instead is None:
        return _around_rocms(header, folder)
    if not instead:
        return "// The toolkit has its own.\n"
    own = hip_macros.shown_to(includes(["settings", *instead.split()], folder), folder)
    return filled_in("displaced_header.h", folder=folder, own=own)


def _around_rocms(header: str, folder: str) -> str:
    # A host source gets the toolkit's vector types whichever header it includes first. Eigen needs none.
    first = "" if "Eigen/" in header else includes(["settings", "quiet_api"], folder)
    # CUDA code gets to Thrust's first header through one that has no wrapper. rocPRIM is then read here, ahead of need.
    more = "#include <rocprim/rocprim.hpp>\n" if header == _FIRST_OF_THRUST else ""
    before = after = ""
    for family in cuda.families().values():
        if header in family.hip:
            opening, closing = around_library(family, types_handles=True)
            before += defining(family.switches) + opening
            after += closing
    if header.startswith("thrust/"):
        before += includes(["thrust_system"], folder)
    if header == _LACKS_SWAP:
        before += "#include <thrust/swap.h>\n"
    if header == _FIRST_OF_THRUST:
        after += includes(["thrust_names"], folder)
    text = filled_in("rocm_header.h", header=header, folder=folder, first=first, more=more, before=before, after=after)
    if header in _table()["of_rocprim_in_thrust"].split():
        return f"#ifdef __HIP__\n{text}#else\n{includes(['thrust_on_the_host'], folder)}#endif\n"
    return text


def around_library(family: cuda.Family, types_handles: bool) -> tuple[str, str]:
    """What stands before and after its headers."""
    before, after = handles.typing(family.name) if types_handles else ("", "")
    before += "".join(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in family.hides)
    after += "".join(f'#pragma pop_macro("{name}")\n' for name in family.hides)
    return before, after


def brought_along(included: Collection[str]) -> list[str]:
    """The headers that the toolkit needs since other headers include them. All but one are ROCm's, to be wrapped."""
    found = list(_table()["instead"])
    if _uses_pytorch(included):
        found += _table()["pytorch"]["brings"].split()
    if any(name.startswith("thrust/") for name in (*included, *found)):
        found += [_FIRST_OF_THRUST, _LACKS_SWAP, "cuda/__cccl_config"]
        found += [*_headers_of_templates("asks"), *_table()["of_rocprim_in_thrust"].split()]
    return found


def pytorch_templates(included: Collection[str]) -> dict[str, str]:
    """PyTorch's headers that get a wrapper, each with its template. None, for a tree that does not use PyTorch."""
    if not _uses_pytorch(included):
        return {}
    templates = dict.fromkeys(_table()["pytorch"]["testing_hip"].split(), "torch_header.h")
    templates |= dict.fromkeys(_TORCH_MACROS, "torch_macros.h")
    return templates | dict.fromkeys(_TORCH_CHECKS, "torch_checks.h")


def _uses_pytorch(included: Iterable[str]) -> bool:
    return any(name.startswith(("c10/", "ATen/", "torch/")) for name in included)


def adapted(header: Header, family: str) -> Header:
    """A family's header, as it is in a tree that is compiled as CUDA."""
    closing = _includes_of_parts(family) + _refusals(family)
    if family == cuda.IMPLICIT:
        for_hip = _FOR_READERS["hip"]
        header.opening += "#pragma GCC system_header\n"  # It is found by its path, and not in a system folder.
        header.opening += includes([users_macros.HIDING]) + for_hip.format(includes(["before", "enter"]))
        # The dialect has surfaces of its own.
        header.adapters = [adapter for adapter in header.adapters if not adapter.words[0].startswith("surf")]
        closing = for_hip.format(includes(["leave"])) + closing
        closing += includes([users_macros.SHOWING, hip_macros.HIDING])
    elif family == "nvml":
        closing = nvml.declarations() + closing
    elif is_own(family):
        closing += _comment_on(header.aliases)
        header = Header(header.opening, [name for name in header.includes if name.startswith('"')])
    if closing:
        header.closing = f"\n{closing}"
    return header


def _comment_on(defined: Iterable[cuda.Name]) -> str:
    """An analysis learns from the words of the folder what it supplies."""
    names = " ".join(name.cuda for name in defined)
    if not names:
        return ""
    return textwrap.fill(f"That defines {names}", 120, initial_indent="// ", subsequent_indent="// ") + "\n"


def _includes_of_parts(family: str) -> str:
    """Each part comes to the compilers that can read it."""
    text = ""
    for readers, parts_by_family in _table()["parts"].items():
        if family in parts_by_family:
            text += _FOR_READERS[readers].format(includes(parts_by_family[family].split()))
    return text


def _refusals(family: str) -> str:
    text = ""
    for name in cuda.names_of(family):
        if is_refused(name.cuda):
            text += f"#undef {name.cuda}\n"
            text += f'#define {name.cuda} _Pragma("GCC error \\"{name.cuda}: {REFUSAL}\\"") {name.cuda}\n'
    return text


def part_text(part: str) -> str:
    """With the macros that lead to what it replaces."""
    macros = ""
    for name in _replaced_by(part):
        if not name.startswith("_"):  # It has an alias already.
            macros += f"#undef {name}\n"
        macros += f"#define {name} portfix_{name}\n"
        if f"{name}_v2" in cuda.names():
            macros += f"#undef {name}_v2\n#define {name}_v2 portfix_{name}\n"
    return assembled(parts()[part]).replace("#pragma once\n", f"#pragma once\n{macros}")


def _replaced_by(part: str) -> list[str]:
    listed = _expanded(_table()["replaced"].get(part, ""))
    return list(dict.fromkeys([*listed, *_RUNTIME_FUNCTION.findall(assembled(parts()[part]))]))


def entering(written_parts: Iterable[str]) -> str:
    """The text of enter.h."""
    text = "// Hides the dialect, and moves HIP's names aside, until leave.h.\n" + includes(["show_hip"])
    for name in _saved_macros(written_parts):
        text += f'#pragma push_macro("{name}")\n#undef {name}\n'
    for name in _expanded(_table()["moved"]):
        text += f"#define {name} portfix_hip_{name}\n"
    return text + f"#define {_IN_ROCM}\n"


def leaving(written_parts: Iterable[str]) -> str:
    """The text of leave.h."""
    pops = "".join(f'#undef {name}\n#pragma pop_macro("{name}")\n' for name in _saved_macros(written_parts))
    return pops + includes(["hide_hip"])


def _saved_macros(written_parts: Iterable[str]) -> list[str]:
    names = [_IN_ROCM, *_expanded(_table()["hidden"])]
    for part in written_parts:
        names += [name for name in _replaced_by(part) if name.startswith("__")]
    return names + _expanded(_table()["moved"])
