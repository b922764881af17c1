"""The headers of the compatibility folder: one for each API that a tree uses, and one for each of CUDA's headers."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from portfix.core.model import StandIn
from portfix.core.paths import relative_name
from portfix.platforms.compat import cuda
from portfix.platforms.compat.cuda import Family, Name
from portfix.platforms.compat.folder import family_header, forwarding_header
from portfix.workflows.migrate.usage import Usage

_TEMPLATES = Path(__file__).parent / "data"
_FIRST_SPARE_STATUS = 0x7000


class Header(NamedTuple):
    """Its parts are kept apart so that a copy which the user has edited can be given just those that it lacks."""

    opening: str
    includes: Sequence[str] = ()
    aliases: Sequence[Name] = ()
    stand_ins: Sequence[StandIn] = ()
    is_implicit: bool = False
    redirects: Sequence[tuple[str, str]] = ()
    """HIP's names, each with the adapted function that it is to mean."""

    @property
    def text(self) -> str:
        return self.opening + self.missing_from("")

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


def headers_for(usage: Usage, folder: Path, stand_ins: Iterable[StandIn]) -> dict[Path, Header]:
    wanted = [item for item in stand_ins if usage.words.intersection(item.words) or usage.headers & {*item.headers}]
    aliases: dict[str, list[Name]] = defaultdict(list)
    for name in filter(None, map(cuda.lookup, sorted(filter(cuda.may_be_a_name, usage.words - cuda.adapted())))):
        if name.hip or name.is_spare_status:
            aliases[name.family].append(name)
    forwarded = {header: family for header in usage.headers if (family := cuda.family_of_header(header))}
    used = {cuda.IMPLICIT, "runtime", *aliases, *(item.family for item in wanted)}
    hipified = _hipified_families(usage, used)
    used.update(hipified, (family.name for family in forwarded.values()))

    headers = {}
    for family in map(cuda.families().__getitem__, used):
        own = [item for item in wanted if item.family == family.name and item.words]
        adapted = {word for item in own for word in item.words}
        redirects = [pair for pair in cuda.hipified_forms().items() if pair[0] in usage.words and pair[1] in adapted]
        built = _family_header(family, used, aliases[family.name], own)
        if family.name == cuda.IMPLICIT:
            early = sorted({*hipified, *used.intersection(["thrust"])})
            built = built._replace(includes=[*built.includes, *(f'"{name}.h"' for name in early)])
        headers[family_header(folder, family.name)] = built._replace(redirects=redirects)
    for header, family in forwarded.items():
        path = forwarding_header(folder, header)
        headers[path] = Header(_includes(path, family_header(folder, family.name)))
    for header, item in {name: own for own in wanted for name in usage.headers.intersection(own.headers)}.items():
        path, base = forwarding_header(folder, header), family_header(folder, item.family)
        needed = [base, *([base.with_name(item.helper.name)] if item.helper else [])]
        headers[path] = Header(_includes(path, *needed) + item.text)
    for helper in {item.helper for item in wanted if item.helper}:
        text = helper.template.read_text(encoding="utf-8")
        headers[family_header(folder, cuda.IMPLICIT).with_name(helper.name)] = Header(text)
    return headers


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


def _family_header(family: Family, used: set[str], aliases: list[Name], stand_ins: list[StandIn]) -> Header:
    template = _TEMPLATES / f"{family.name}.h"
    opening = "#pragma once\n" + (template.read_text(encoding="utf-8") if template.exists() else "")
    opening += "".join(f"#ifndef {name}\n#define {name}\n#endif\n" for name in (*family.switches, *family.guards))
    includes = [f'"{name}.h"' for name in dict.fromkeys(_required(family, used))]
    includes += [f"<{name}>" for name in family.hip]
    return Header(opening, includes, aliases, stand_ins, family.name == cuda.IMPLICIT)


def _required(family: Family, used: set[str]) -> Iterator[str]:
    """What NVIDIA's header brings along is left out where the tree has no use for it."""
    for name in family.requires:
        yield from [name] if name in used else _required(cuda.families()[name], used)
