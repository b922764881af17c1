"""The headers of the compatibility folder: one for each API that a tree uses, and one for each of CUDA's headers."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from portfix.core.model import StandIn
from portfix.core.paths import relative_name
from portfix.toolkit import cuda, dialect
from portfix.toolkit.cuda import Family, Name
from portfix.toolkit.folder import AHEAD, family_header, forwarding_header
from portfix.toolkit.sources import assembled

_FIRST_SPARE_STATUS = 0x7000


@dataclass
class Usage:
    """What a tree uses of CUDA."""

    words: set[str] = field(default_factory=set)
    headers: set[str] = field(default_factory=lambda: {"cuda_runtime.h", "device_functions.h"})
    """CMake knows a toolkit by the first two."""


class Header(NamedTuple):
    """Its parts are kept apart so that a copy which the user has edited can be given just those that it lacks."""

    opening: str
    includes: Sequence[str] = ()
    aliases: Sequence[Name] = ()
    stand_ins: Sequence[StandIn] = ()
    is_implicit: bool = False
    redirects: Sequence[tuple[str, str]] = ()
    """HIP's names, each with the adapted function that it is to mean."""
    closing: str = ""

    @property
    def text(self) -> str:
        return self.opening + self.missing_from("") + self.closing

    def missing_from(self, existing: str) -> str:
        words = set(cuda.WORD.findall(existing))
        stand_ins = [item for item in self.stand_ins if words.isdisjoint(item.words)]
        helpers = dict.fromkeys(f'"{item.helper.name}"' for item in stand_ins if item.helper)
        includes = "".join(f"#include {name}\n" for name in (*self.includes, *helpers) if name not in existing)
        aliases = "".join(_alias(name) for name in self.aliases if name.cuda not in words)
        macros = [item.text for item in stand_ins if _is_preprocessor_only(item)]
        code = [item for item in stand_ins if not _is_preprocessor_only(item)]
        lines = "".join(line for pair in self.redirects if (line := "#define {} {}\n".format(*pair)) not in existing)
        redirects = (
            lines
            and f"// hipify has renamed these calls, and kept CUDA's arguments.\n#ifdef __cplusplus\n{lines}#endif\n"
        )
        text = "".join(f"\n{part}" for part in (includes, aliases, *macros, _for_cpp(code), redirects) if part)
        return f"\n#ifdef __HIP__{text}#endif\n" if text and self.is_implicit else text


def _alias(name: Name) -> str:
    if name.is_spare_status:
        # Derived from the name alone, so that it stays when others are added.
        value = _FIRST_SPARE_STATUS + sum(ord(char) * 31**at for at, char in enumerate(name.cuda)) % 1_000_003
        return f"#define {name.cuda} {value}  // HIP never reports this.\n"
    note = f"  // Not in ROCm {name.last_release_without}." if name.last_release_without else ""
    return f"#define {name.cuda} {name.hip}{note}\n"


def _is_preprocessor_only(item: StandIn) -> bool:
    return all(line.startswith(("#", "//")) for line in item.text.splitlines())


def _for_cpp(items: Sequence[StandIn]) -> str:
    """C has no overloads, and gets the plain alias."""
    if not items:
        return ""
    plain = (name for item in items for word in item.words if (name := cuda.lookup(word)) and name.hip)
    for_c = "".join(map(_alias, plain))
    body = "\n".join(item.text for item in items)
    otherwise = f"#else\n{for_c}" if for_c else ""
    return f'#ifdef __cplusplus\nextern "C++" {{\n\n{body}\n}}\n{otherwise}#endif\n'


def headers_for(usage: Usage, folder: Path, stand_ins: Sequence[StandIn], has_dialect: bool) -> dict[Path, Header]:
    """A family that the tree uses is written whole, so that a new call needs no new migration."""
    forwarded = {
        header: family.name for header in usage.headers if (family := cuda.family_of_header(header, has_dialect))
    }
    if has_dialect:
        forwarded |= dict.fromkeys(usage.headers.intersection(dialect.GROUP_HEADERS), "cooperative_groups")
    extra = {name: item for item in stand_ins for name in usage.headers.intersection(item.headers) - {*forwarded}}
    names = list(filter(None, map(cuda.lookup, filter(cuda.may_be_a_name, usage.words))))
    used = {cuda.IMPLICIT, "runtime", *(name.family for name in names if name.hip or name.is_spare_status)}
    used.update(item.family for item in stand_ins if item.family in cuda.families() and usage.words & {*item.words})
    hipified = set() if has_dialect else _hipified_families(usage, used)
    used.update(hipified, forwarded.values(), (item.family for item in extra.values()))
    used.update(["half"] if {"bfloat16", "cublas"} & used else [])
    used.update(need for family in list(used) for need in cuda.families()[family].needs)
    own = family_header(folder, cuda.IMPLICIT).parent

    settings = assembled(dialect.parts()["settings"]) + ('#include "vectors.h"\n' if has_dialect else "")
    headers = {own / "settings.h": Header(settings)}
    for family in map(cuda.families().__getitem__, used):
        header = _family_header(family, used, [*cuda.names().values(), *names], stand_ins)
        adapted = {word for item in header.stand_ins for word in item.words}
        redirects = [pair for pair in cuda.hipified_forms().items() if pair[0] in usage.words and pair[1] in adapted]
        if family.name == cuda.IMPLICIT:
            early = sorted({*hipified, *(["thrust"] if "thrust::cuda" in usage.words else [])})
            header = header._replace(includes=[*header.includes, *(f'"{name}.h"' for name in early)])
        header = header._replace(redirects=redirects)
        headers[family_header(folder, family.name)] = _in_dialect(header, family.name) if has_dialect else header
    if has_dialect:
        headers |= {own / name: Header(text) for name, text in dialect.texts(used, stand_ins).items()}
        headers |= {folder / AHEAD / name: Header(text) for name, text in dialect.for_pytorch(usage.headers).items()}
        of_families = (name for family in used if not dialect.is_own(family) for name in cuda.families()[family].hip)
        for name in filter(dialect.is_wrapped, (*usage.headers, *of_families, *dialect.displaced_headers())):
            path = forwarding_header(folder, name)
            headers[path] = Header(dialect.wrapper(name, f"{relative_name(own, path.parent)}/"))
    for name, family_name in forwarded.items():
        path = forwarding_header(folder, name)
        needed = [family_header(folder, family_name), *([own / "device.h"] if has_dialect else [])]
        headers[path] = Header(_includes(path, *needed))
    for name, item in extra.items():
        path = forwarding_header(folder, name)
        needed = [family_header(folder, item.family), *([own / item.helper.name] if item.helper else [])]
        headers[path] = Header(_includes(path, *needed) + item.text)
    included = "".join(header.text for header in headers.values())
    for helper in {item.helper for item in stand_ins if item.helper and f'{item.helper.name}"' in included}:
        headers[own / helper.name] = Header(assembled(helper.template))
    return headers


def _in_dialect(header: Header, family: str) -> Header:
    parts, header = dialect.includes_for(family), header._replace(redirects=())
    if family == cuda.IMPLICIT:
        opening = f'{header.opening}#ifdef __HIP__\n#include "before.h"\n#include "enter.h"\n#endif\n'
        kept = [item for item in header.stand_ins if not item.words[0].startswith("surf")]
        closing = f'\n#ifdef __HIP__\n#include "leave.h"\n#endif\n{parts}'
        return header._replace(opening=opening, stand_ins=kept, closing=closing)
    if dialect.is_own(family):
        # An analysis learns from the words of the folder what it supplies.
        names = " ".join(name.cuda for name in header.aliases)
        parts += textwrap.indent(textwrap.fill(names and f"That defines {names}", 117), "// ") + "\n"
        header = Header(header.opening, [name for name in header.includes if name.startswith('"')])
    return header._replace(closing=parts and f"\n{parts}")


def _hipified_families(usage: Usage, used: set[str]) -> set[str]:
    """Those that no forwarding header brings, since hipify has renamed the include and left some names behind."""
    included = set(map(os.path.basename, usage.headers))
    return {
        family.name
        for family in cuda.families().values()
        if family.headers and family.hip and family.name != "runtime" and os.path.basename(family.hip[0]) in included
        if family.name in used or usage.words.intersection(family.guards)
    }


def _includes(user: Path, *paths: Path) -> str:
    return "".join(f'#include "{relative_name(path, user.parent)}"\n' for path in paths)


def _family_header(family: Family, used: set[str], names: Iterable[Name], stand_ins: Iterable[StandIn]) -> Header:
    mapped = {name for name in names if name.family == family.name and (name.hip or name.is_spare_status)}
    aliases = sorted(name for name in mapped if name.cuda not in cuda.adapted())
    opening = '#pragma once\n#include "settings.h"\n'
    opening += "".join(f"#ifndef {name}\n#define {name}\n#endif\n" for name in (*family.switches, *family.guards))
    opening += family.preface
    for name in family.hides:
        own_headers = "".join(f"#include <{header}>\n" for header in family.hip)
        opening += f'#pragma push_macro("{name}")\n#undef {name}\n{own_headers}#pragma pop_macro("{name}")\n'
    includes = [f'"{name}.h"' for name in dict.fromkeys(_required(family, used))]
    includes += [f"<{name}>" for name in family.hip]
    own = [item for item in stand_ins if item.family == family.name and item.words]
    return Header(opening, includes, aliases, own, family.name == cuda.IMPLICIT)


def _required(family: Family, used: set[str]) -> Iterator[str]:
    """What NVIDIA's header brings along is left out where the tree has no use for it."""
    for name in family.requires:
        yield from [name] if name in used else _required(cuda.families()[name], used)
