"""Chooses the headers of a toolkit: one for each API that a tree uses, and one for each of CUDA's headers."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from portfix.core.tables import load_table
from portfix.toolkit import cuda, dialect, enums, functions, handles, hip_macros, users_macros
from portfix.toolkit.cuda import Adapter, Family, Name
from portfix.toolkit.folder import AHEAD, OWN, Mode, forwarding_name
from portfix.toolkit.header_text import Header, defining
from portfix.toolkit.sources import HELPERS, INCLUDE, TABLES, assembled, filled_in

_QUOTED_INCLUDE = re.compile(rf'(?m)^#include "(?:[./]*{OWN}/)?(\w+)\.h"')


@dataclass
class Usage:
    """What a tree uses of CUDA."""

    words: set[str] = field(default_factory=set)
    headers: set[str] = field(default_factory=lambda: {"cuda_runtime.h", "device_functions.h"})
    """CMake knows a toolkit by these two."""

    def add_every_header(self) -> None:
        for family in cuda.families().values():
            self.headers.update(family.headers)
        self.headers.update(_other_headers(Mode.CUDA), dialect.well_known_headers())


def headers_for(usage: Usage, mode: Mode) -> dict[str, Header]:
    """By their names in the folder. A family is written whole, so that a new call needs no new migration."""
    return _Choice(usage, mode).headers()


def extras_for(usage: Usage, mode: Mode) -> set[str]:
    """The headers and words of a tree for which a toolkit with every well-known header is not enough."""
    return _Choice(usage, mode).extras()


def _other_headers(mode: Mode) -> dict[str, list[str]]:
    return dict(load_table(TABLES / "headers.toml")[mode.value])


@cache
def _adapters() -> tuple[Adapter, ...]:
    return (*cuda.adapters(), *functions.forwarded())


class _Choice:
    def __init__(self, usage: Usage, mode: Mode) -> None:
        self._usage = usage
        self._mode = mode
        self._names = _names_among(usage.words)
        self._forwarded = self._forwarded_headers()
        self._families = self._families_in_use()
        self._hipified = self._hipified_families() if mode is Mode.HIP else set()
        self._families |= self._hipified
        self._add_needed_families()

    def headers(self) -> dict[str, Header]:
        headers = {f"{OWN}/{name}.h": self._family_header(cuda.families()[name]) for name in sorted(self._families)}
        headers[f"{OWN}/{handles.STRUCT_NAMES}.h"] = Header(handles.struct_names())
        for name, parts in self._forwarded.items():
            place = forwarding_name(name)
            headers[place] = self._forwarding_header(parts, _own_folder_from(place))
        if self._mode is Mode.CUDA:
            headers |= self._wrappers()
            about_macros = hip_macros.headers() | users_macros.headers()
            headers |= {f"{OWN}/{name}.h": Header(text) for name, text in about_macros.items()}
            parts = _add_included_files(headers, self._mode)
            headers[f"{OWN}/enter.h"] = Header(dialect.entering(parts))
            headers[f"{OWN}/leave.h"] = Header(dialect.leaving(parts))
        else:
            headers[f"{OWN}/cmake_probe.h"] = Header(dialect.part_text("cmake_probe"))
            _add_included_files(headers, self._mode)
        return headers

    def extras(self) -> set[str]:
        well_known = Usage()
        well_known.add_every_header()
        headers = set(self._forwarded)
        words = {name.cuda for name in self._names if name.cuda not in cuda.names()}
        if self._mode is Mode.CUDA:
            headers.update(filter(dialect.is_wrapped, self._usage.headers))
            well_known.headers.update(dialect.brought_along(well_known.headers))
            well_known.headers.update(name for family in cuda.families().values() for name in family.hip)
        else:
            words.update(self._redirects(_adapters()), self._usage.words & {"thrust::cuda"})
        for family in self._hipified:
            words |= {cuda.families()[family].hip[0], self._a_word_of(cuda.families()[family])}
        return (headers - well_known.headers) | words

    def _a_word_of(self, family: Family) -> str:
        """One by which the tree uses it."""
        words = {name.cuda for name in self._names if name.family == family.name and name.is_mapped}
        words.update(word for adapter in _adapters() if adapter.family == family.name for word in adapter.words)
        return min(self._usage.words & {*words, *family.guards})

    def _forwarding_header(self, parts: Iterable[str], folder: str) -> Header:
        if self._mode is Mode.CUDA:
            return Header(dialect.forwarding(parts, folder))
        return Header("#pragma GCC system_header\n" + dialect.includes(parts, folder))

    def _forwarded_headers(self) -> dict[str, list[str]]:
        """CUDA's headers that the tree includes, each with the files of ours that it leads to."""
        is_cuda, others = self._mode is Mode.CUDA, _other_headers(self._mode)
        forwarded = {}
        for header in {*self._usage.headers, *dialect.brought_along(self._usage.headers)}:
            family = cuda.family_of_header(header, is_cuda)
            if family:
                forwarded[header] = [family.name, "device"] if is_cuda else [family.name]
            elif header in others:
                forwarded[header] = others[header]
        return forwarded

    def _families_in_use(self) -> set[str]:
        families = {cuda.IMPLICIT, "runtime"}
        families.update(name.family for name in self._names if name.is_mapped)
        families.update(adapter.family for adapter in _adapters() if self._usage.words.intersection(adapter.words))
        return families

    def _hipified_families(self) -> set[str]:
        """Those that no forwarding header brings, since hipify has renamed the include and left some names behind."""
        included = set(map(posixpath.basename, self._usage.headers))
        found = set()
        for family in cuda.families().values():
            if not family.headers or not family.hip or family.name == "runtime":
                continue
            is_named = family.name in self._families or self._usage.words.intersection(family.guards)
            if is_named and posixpath.basename(family.hip[0]) in included:
                found.add(family.name)
        return found

    def _add_needed_families(self) -> None:
        self._families.update(parts[0] for parts in self._forwarded.values())
        for name in list(self._families):
            self._families.update(cuda.families()[name].needs)

    def _family_header(self, family: Family) -> Header:
        header = Header(_opening(family, self._mode), is_for_hip_compilers=family.name == cuda.IMPLICIT)
        header.includes += [f'"{name}.h"' for name in self._required(family)]
        header.includes += [f"<{name}>" for name in family.hip]
        if family.name == cuda.IMPLICIT and self._mode is Mode.HIP:
            header.includes += [f'"{name}.h"' for name in self._families_without_an_include()]
        names = {*cuda.names_of(family.name), *(name for name in self._names if name.family == family.name)}
        header.aliases = sorted(name for name in names if name.is_mapped and name.cuda not in cuda.adapted())
        header.adapters = [adapter for adapter in _adapters() if adapter.family == family.name]
        if self._mode is Mode.CUDA:
            header.conversions = enums.conversions_of(family.name)
            return dialect.adapted(header, family.name)
        header.redirects = self._redirects(header.adapters)
        return header

    def _required(self, family: Family) -> Iterator[str]:
        """What NVIDIA's header brings along is left out where the tree has no use for it."""
        for name in family.requires:
            if name in self._families:
                yield name
            else:
                yield from self._required(cuda.families()[name])

    def _families_without_an_include(self) -> list[str]:
        """The tree uses their names, and includes no header that leads to them."""
        families = set(self._hipified)
        if "thrust::cuda" in self._usage.words:
            families.add("thrust")
        return sorted(families)

    def _redirects(self, adapters: Iterable[Adapter]) -> dict[str, str]:
        adapted = {word for adapter in adapters for word in adapter.words}
        forms = cuda.hipified_forms()
        return {hip: own for hip, own in forms.items() if hip in self._usage.words and own in adapted}

    def _wrappers(self) -> dict[str, Header]:
        """They are found ahead of ROCm's and PyTorch's headers of the same names."""
        wrappers = {}
        for name, template in dialect.pytorch_templates(self._usage.headers).items():
            place = f"{AHEAD}/{name}"
            wrappers[place] = Header(filled_in(template, header=name, folder=_own_folder_from(place)))
        included = {*self._usage.headers, *dialect.brought_along(self._usage.headers)}
        for family in self._families:
            if not dialect.is_own(family):
                included.update(cuda.families()[family].hip)
        for name in filter(dialect.is_wrapped, included.difference(self._forwarded)):
            place = forwarding_name(name)
            wrappers[place] = Header(dialect.wrapper(name, _own_folder_from(place)))
        return wrappers


def _names_among(words: Iterable[str]) -> list[Name]:
    names = [cuda.lookup(word) for word in words if cuda.may_be_a_name(word)]
    return [name for name in names if name]


def _own_folder_from(place: str) -> str:
    return "../" * place.count("/") + OWN


def _opening(family: Family, mode: Mode) -> str:
    text = '#pragma once\n#include "settings.h"\n'
    text += defining([*family.switches, *family.guards])
    preface = INCLUDE / "api" / "before" / f"{family.name}.h"
    if preface.is_file():
        text += preface.read_text(encoding="utf-8")
    before, after = dialect.around_library(family, types_handles=mode is Mode.CUDA)
    if before:
        text += before + "".join(f"#include <{header}>\n" for header in family.hip) + after
    return text


def _add_included_files(headers: dict[str, Header], mode: Mode) -> list[str]:
    """Adds each file of `include/` that the headers lead to, and gives the names of those that are parts."""
    parts = []
    unread = list(headers.values())
    while unread:
        for name in _QUOTED_INCLUDE.findall(unread.pop().text):
            place, helper = f"{OWN}/{name}.h", HELPERS / f"{name}.h"
            if place in headers:
                continue
            if name in dialect.parts():
                parts.append(name)
                headers[place] = Header(dialect.part_text(name))
            elif helper.is_file():
                headers[place] = Header(assembled(helper))
            else:
                continue
            if name == "settings" and mode is Mode.CUDA:
                headers[place].closing = dialect.includes(["vectors"])
            unread.append(headers[place])
    return sorted(parts)
