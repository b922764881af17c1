"""A C++ type, as far as declarations show it, and the arithmetic conversions between types."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache

from portfix.languages.cpp.semantics.symbols import Symbol
from portfix.languages.cpp.tables import table

POINTER = "*"
ARRAY = "[]"
_RANKS = ("int", "long", "long long")
_PART_OF_A_SPELLING = re.compile(r"<.*>|\[[^]]*\]|\*|[\w:]+")
_IGNORED_WORDS = frozenset({"const", "volatile", "__restrict__", "struct", "class", "enum", "union"})


@dataclass(frozen=True, eq=False)
class CppType:
    """Types are equal if they are the same but for qualifiers and references. A type also equals its spellings."""

    name: str
    """With aliases resolved: `unsigned int` for `uint32_t`, `__half` for `half`, `std::array`."""
    layers: tuple[str, ...] = ()
    """`POINTER` and `ARRAY`, from the base type outwards."""
    arguments: tuple[str, ...] = ()
    """Template arguments, as written."""
    is_volatile: bool = False
    is_dependent: bool = False
    """Whether it is a template's parameter, and so could be anything."""
    definition: Symbol | None = None
    """The class, if the project defines it."""
    element: CppType | None = None
    """The first template argument, if that is a known type."""

    def is_a(self, *names: str) -> bool:
        return not self.layers and not self.is_dependent and self.name in names

    @property
    def is_pointer(self) -> bool:
        """An array counts, for it decays to a pointer."""
        return bool(self.layers)

    @property
    def is_integer(self) -> bool:
        return self.is_a(*table("builtins")["integer-bits"])

    @property
    def is_floating(self) -> bool:
        return self.is_a("float", "double", "long double")

    @property
    def is_arithmetic(self) -> bool:
        return self.is_integer or self.is_floating

    @property
    def is_unsigned(self) -> bool:
        return self.is_integer and self.name.startswith(("unsigned", "bool"))

    @property
    def bits(self) -> int | None:
        """The width of a pointer or of an arithmetic type."""
        widths: dict[str, int] = {"float": 32, "double": 64, **table("builtins")["integer-bits"]}
        return 64 if self.is_pointer else widths.get(self.name)

    @property
    def vector(self) -> tuple[CppType, int] | None:
        """The element type and count of `float4` and its kin."""
        if self.layers or self.definition:
            return None
        parts = re.fullmatch(r"([a-z]+)([1-4])", self.name)
        if parts is None:
            return None
        element = table("builtins")["vector-elements"].get(parts[1])
        return (CppType(element), int(parts[2])) if element else None

    @property
    def pointee(self) -> CppType | None:
        return replace(self, layers=self.layers[:-1]) if self.layers else None

    def wrapped(self, *layers: str) -> CppType:
        return replace(self, layers=(*self.layers, *layers))

    @property
    def promoted(self) -> CppType:
        return CppType("int") if self.is_integer and (self.bits or 0) < 32 else replace(self, is_volatile=False)

    def __str__(self) -> str:
        arguments = f"<{', '.join(self.arguments)}>" if self.arguments else ""
        return self.name + arguments + "".join(self.layers)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, CppType):
            return self.name == other.name and self.layers == other.layers and self.arguments == other.arguments
        if isinstance(other, str):
            return _without_spaces(str(self)) in (_without_spaces(other), _canonical_spelling(other))
        return NotImplemented

    def __hash__(self) -> int:
        """That of its usual spelling, so that it is found in `{"float", "double"}`."""
        return hash(str(self))


def common_type(left: CppType, right: CppType) -> CppType | None:
    """The usual arithmetic conversions."""
    if not (left.is_arithmetic and right.is_arithmetic):
        return None
    for name in ("long double", "double", "float"):
        if name in (left.name, right.name):
            return CppType(name)
    low, high = sorted(
        (left.promoted, right.promoted), key=lambda item: _RANKS.index(item.name.removeprefix("unsigned "))
    )
    if low.is_unsigned and not high.is_unsigned and low.bits == high.bits:
        return CppType(f"unsigned {high.name}")
    return high


def canonical_name(words: list[str]) -> str:
    """`unsigned long` for `long unsigned int` and for `size_t`."""
    if not set(words) <= {"signed", "unsigned", "short", "long", "int", "char"}:
        name = " ".join(words)
        return by_member("aliases").get(name.removeprefix("std::"), name)
    size = " ".join(word for word in words if word in ("short", "long", "char")) or "int"
    if "unsigned" in words:
        return f"unsigned {size}"
    return "signed char" if size == "char" and "signed" in words else size


@cache
def _canonical_spelling(spelling: str) -> str:
    """`unsignedint*` for `const uint32_t *`."""
    words, suffix = [], ""
    for part in _PART_OF_A_SPELLING.findall(spelling):
        if part.startswith("["):
            suffix += ARRAY
        elif part.startswith(("<", POINTER)):
            suffix += part
        elif part not in _IGNORED_WORDS:
            words.append(part.removeprefix("::"))
    return _without_spaces(canonical_name(words) + suffix) if words else ""


def _without_spaces(text: str) -> str:
    return "".join(text.split())


@cache
def by_member(section: str) -> dict[str, str]:
    """A section of the built-in names, turned round: the type for each name."""
    return {name: key for key, names in table("builtins")[section].items() for name in names}


def words_that_give(name: str) -> set[str]:
    """A word itself. For a type, also its other names and the functions that return one."""
    words = {name, f"make_{name}"}
    for section in ("aliases", "functions"):
        words.update(table("builtins")[section].get(name, ()))
    if CppType(name).vector:
        words.add("HIP_vector_type")
    return words
