"""A C++ type, as far as declarations show it, and the arithmetic conversions between types."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cache

from portfix.languages.cpp.semantics.symbols import Symbol
from portfix.languages.cpp.tables import table

POINTER = "*"
ARRAY = "[]"
_RANKS = ("int", "long", "long long")


@dataclass(frozen=True)
class CppType:
    """Types are equal if they are the same but for qualifiers and references."""

    name: str
    """With aliases resolved: `unsigned int` for `uint32_t`, `__half` for `half`, `std::array`."""
    layers: tuple[str, ...] = ()
    """`POINTER` and `ARRAY`, from the base type outwards."""
    arguments: tuple[str, ...] = ()
    """Template arguments, as written."""
    is_volatile: bool = field(default=False, compare=False)
    is_dependent: bool = field(default=False, compare=False)
    """Whether it is a template's parameter, and so could be anything."""
    definition: Symbol | None = field(default=None, compare=False)
    """The class, if the project defines it."""
    element: CppType | None = field(default=None, compare=False)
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
        parts = re.fullmatch(r"([a-z]+)([1-4])", self.name) if not self.layers and not self.definition else None
        element = parts and table("builtins")["vector-elements"].get(parts[1])
        return (CppType(element), int(parts[2])) if parts and element else None

    @property
    def pointee(self) -> CppType | None:
        return replace(self, layers=self.layers[:-1]) if self.layers else None

    def wrapped(self, *layers: str) -> CppType:
        return replace(self, layers=(*self.layers, *layers))

    @property
    def promoted(self) -> CppType:
        return CppType("int") if self.is_integer and (self.bits or 0) < 32 else replace(self, is_volatile=False)

    def __str__(self) -> str:
        return self.name + (f"<{', '.join(self.arguments)}>" if self.arguments else "") + "".join(self.layers)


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
        return _aliases().get(name.removeprefix("std::"), name)
    size = " ".join(word for word in words if word in ("short", "long", "char")) or "int"
    if "unsigned" in words:
        return f"unsigned {size}"
    return "signed char" if size == "char" and "signed" in words else size


@cache
def _aliases() -> dict[str, str]:
    return by_member("aliases")


@cache
def by_member(section: str) -> dict[str, str]:
    """A section of the built-in names, turned round: the type for each name."""
    return {name: key for key, names in table("builtins")[section].items() for name in names}


def words_that_give(name: str) -> set[str]:
    """A word itself. For a type, also its other names and the functions that return one."""
    given = (word for section in ("aliases", "functions") for word in table("builtins")[section].get(name, ()))
    return {name, f"make_{name}", *given, *(["HIP_vector_type"] if CppType(name).vector else [])}
