"""CUDA's names and headers, and what stands in for each on HIP."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import NamedTuple

from portfix.core.tables import load_table
from portfix.toolkit.sources import INCLUDE, TABLES, assembled

RELEASES = ("5.7", "6.4", "7.2")
"""Those whose headers the names were derived from."""
IMPLICIT = "implicit"
"""The family of what nvcc gives a file without an `#include`."""
QUALIFIED_WORD = r"thrust::(?:system::)?cuda|cuda::std"
WORD = re.compile(rf"{QUALIFIED_WORD}|\w+")
"""What an alias or an adapter may be asked for by."""
POSSIBLE_NAME = re.compile(rb"\b(?:cu|CU|nv|NV|__nv|__NV|make_cu|syevj|gesvdj|libraryProp)\w+")
_ADAPTER_HEADING = re.compile(r"// ([\w:]+(?:,\s(?:// )?[\w:]+)*):\s")


class Name(NamedTuple):
    cuda: str
    family: str
    kind: str
    hip: str = ""
    since: str = ""
    """The first of `RELEASES` that has it."""

    @property
    def last_release_without(self) -> str | None:
        return RELEASES[RELEASES.index(self.since) - 1] if self.since in RELEASES[1:] else None

    @property
    def is_spare_status(self) -> bool:
        """An error that HIP never reports. Code that only names it, as in a `switch`, is right with any spare value."""
        return self.kind == "status" and not self.hip

    @property
    def is_mapped(self) -> bool:
        return bool(self.hip) or self.is_spare_status


class Adapter(NamedTuple):
    """Code that supplies some of CUDA's names where an alias is not enough."""

    words: tuple[str, ...]
    text: str
    family: str = IMPLICIT
    includes: tuple[str, ...] = ()
    """The files of `include/` that the text needs."""

    @property
    def suits_c(self) -> bool:
        is_preprocessor_only = all(line.startswith(("#", "//")) for line in self.text.splitlines())
        return is_preprocessor_only or families()[self.family].written_in_c


@dataclass(frozen=True)
class Family:
    """`tables/families.toml` explains the fields."""

    name: str
    cuda: Sequence[str] = ()
    also: Sequence[str] = ()
    hip: Sequence[str] = ()
    switches: Sequence[str] = ()
    hides: Sequence[str] = ()
    requires: Sequence[str] = ()
    needs: Sequence[str] = ()
    only_as_cuda: bool = False
    written_in_c: bool = False
    guards: Sequence[str] = ()
    prefixes: Mapping[str, str] = field(default_factory=dict)
    libraries: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def headers(self) -> tuple[str, ...]:
        return (*self.cuda, *self.also)

    @cached_property
    def patterns(self) -> list[str]:
        """Those of its headers that stand for many."""
        return [header for header in self.headers if "*" in header]


@cache
def families() -> dict[str, Family]:
    return {name: Family(name, **entry) for name, entry in load_table(TABLES / "families.toml").items()}


def listed_headers() -> list[str]:
    return [header for family in families().values() for header in family.headers if "*" not in header]


@cache
def family_of_header(header: str, as_cuda: bool = True) -> Family | None:
    if not re.fullmatch(r"(\w+/)*\w+(\.\w+)?", header):  # It becomes a path in the user's tree.
        return None
    for family in families().values():
        is_listed = header in family.headers or any(fnmatchcase(header, own) for own in family.patterns)
        if is_listed and (as_cuda or not family.only_as_cuda):
            return family
    return None


@cache
def names() -> dict[str, Name]:
    return {row[0]: Name(*row) for row in rows("names.tsv")}


@cache
def names_of(family: str) -> list[Name]:
    return [name for name in names().values() if name.family == family]


def rows(table: str) -> list[list[str]]:
    lines = (TABLES / table).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


class Constant(NamedTuple):
    name: str
    number: int
    """CUDA's."""
    differs: bool
    """Whether HIP gives it another."""


@cache
def renumbered_enums() -> list[tuple[list[str], list[Constant]]]:
    """The enums that HIP numbers otherwise, each with its names and its constants."""
    found = []
    for spellings, listed in rows("renumbered.tsv"):
        entries = re.findall(r"(\S+)([=~])(\w+)", listed)
        constants = [Constant(name, int(number), sign == "~") for number, sign, name in entries]
        found.append((spellings.split(), constants))
    return found


@cache
def renumbered() -> dict[str, dict[int, Constant]]:
    """For each name of such an enum, its constants by CUDA's number."""
    found = {}
    for spellings, constants in renumbered_enums():
        for spelling in spellings:
            found[spelling] = {constant.number: constant for constant in constants}
    return found


def is_cured_by_migration(error: str) -> bool:
    """Whether clang misses a header or a name that the compatibility folder would have."""
    headers = re.findall(r"'([^']+)' file not found", error)
    words = re.findall(r"(?:undeclared identifier|unknown type name) '(\w+)'", error)
    return any(map(family_of_header, headers)) or any((name := lookup(word)) and name.hip for word in words)


def may_be_a_name(word: str) -> bool:
    return word in names() or word.startswith(_prefixes())


@cache
def _prefixes() -> tuple[str, ...]:
    return tuple(prefix for family in families().values() for prefix in family.prefixes)


@cache
def lookup(word: str) -> Name | None:
    if word in names():
        return names()[word]
    for family in families().values():
        for own, hip in family.prefixes.items():
            if word.startswith(own) and word != own:
                return Name(word, family.name, "unknown", hip + word.removeprefix(own))
    return None


@cache
def adapters() -> tuple[Adapter, ...]:
    """The paragraphs of each `include/api/FAMILY.h` that begin with `// NAME, NAME: why`."""
    found = []
    for path in sorted((INCLUDE / "api").glob("*.h")):
        for paragraph in assembled(path).split("\n\n"):
            heading = _ADAPTER_HEADING.match(paragraph)
            if heading:
                words = tuple(re.findall(r"\w+(?:::\w+)?", heading[1]))
                includes = ("converting.h",) if "PORTFIX_CONVERTING" in paragraph else ()
                found.append(Adapter(words, paragraph.strip() + "\n", path.stem, includes))
    return tuple(found)


@cache
def adapted() -> frozenset[str]:
    """The names that take more than an alias."""
    return frozenset(word for adapter in adapters() for word in adapter.words)


@cache
def hipified_forms() -> dict[str, str]:
    """HIP's names for the adapted functions, with CUDA's. hipify renames a call and keeps CUDA's arguments."""
    forms = {}
    for word in sorted(adapted()):
        name = lookup(word)
        if name and name.kind == "function" and word.startswith(("cuda", "cublas", "cuCtx")):
            forms[re.sub("^cu(da)?", "hip", word)] = word
    return forms
