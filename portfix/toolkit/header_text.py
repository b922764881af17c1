"""The text of one generated header, put together from the tables and from `include/api/`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from portfix.toolkit import cuda, handles
from portfix.toolkit.cuda import Adapter, Name

_FIRST_SPARE_STATUS = 0x7000


class Conversions(NamedTuple):
    """Enums with CUDA's numbers, and the calls that convert them. They take the place of the aliases of `names`."""

    text: str = ""
    names: frozenset[str] = frozenset()


@dataclass
class Header:
    """Its parts are kept apart so that a copy which the user has edited can be given just those that it lacks."""

    opening: str
    includes: list[str] = field(default_factory=list)
    """Each with its quotes or angle brackets."""
    aliases: Sequence[Name] = ()
    conversions: Conversions = field(default_factory=Conversions)
    adapters: Sequence[Adapter] = ()
    redirects: Mapping[str, str] = field(default_factory=dict)
    """HIP's names, each with the adapted function that it is to mean."""
    is_for_hip_compilers: bool = False
    closing: str = ""

    @property
    def text(self) -> str:
        return self.opening + self.missing_from("") + self.closing

    def missing_from(self, existing: str) -> str:
        words = set(cuda.WORD.findall(existing))
        adapters = [adapter for adapter in self.adapters if words.isdisjoint(adapter.words)]
        converted = self._converted_in(existing)
        settled = words | converted
        paragraphs = [
            self._missing_includes(adapters, existing),
            _aliases(name for name in self.aliases if name.cuda not in settled),
            "" if existing else self.conversions.text,
            *(adapter.text for adapter in adapters if adapter.suits_c),
            _for_cpp([adapter for adapter in adapters if not adapter.suits_c], converted),
            self._missing_redirects(existing),
        ]
        text = "".join(f"\n{paragraph}" for paragraph in paragraphs if paragraph)
        if text and self.is_for_hip_compilers:
            return f"\n#ifdef __HIP__{text}#endif\n"
        return text

    def _converted_in(self, existing: str) -> frozenset[str]:
        """An edited copy that has aliases for the enums keeps them, and so needs aliases for the calls too."""
        if existing and "PORTFIX_OWN_NUMBERS" not in existing:
            return frozenset()
        return self.conversions.names

    def _missing_includes(self, adapters: Iterable[Adapter], existing: str) -> str:
        wanted = list(self.includes)
        for adapter in adapters:
            wanted += [f'"{name}"' for name in adapter.includes]
        return "".join(f"#include {name}\n" for name in dict.fromkeys(wanted) if name not in existing)

    def _missing_redirects(self, existing: str) -> str:
        lines = [f"#define {hip} {adapted}\n" for hip, adapted in self.redirects.items()]
        missing = "".join(line for line in lines if line not in existing)
        if not missing:
            return ""
        return f"// hipify has renamed these calls, and kept CUDA's arguments.\n#ifdef __cplusplus\n{missing}#endif\n"


def defining(macros: Iterable[str]) -> str:
    return "".join(f"#ifndef {macro}\n#define {macro}\n#endif\n" for macro in macros)


def _aliases(names: Iterable[Name]) -> str:
    return "".join(map(_alias, names))


def _alias(name: Name) -> str:
    if name.is_spare_status:
        return f"#define {name.cuda} {_spare_status(name.cuda)}  // HIP never reports this.\n"
    if name.cuda in handles.paired():
        return f"#ifndef {name.cuda}\n#define {name.cuda} {name.hip}\n#endif\n"
    if name.cuda in handles.defined_anew():
        return f"#undef {name.cuda}\n#define {name.cuda} {name.hip}\n"
    if name.last_release_without:
        return f"#define {name.cuda} {name.hip}  // Not in ROCm {name.last_release_without}.\n"
    return f"#define {name.cuda} {name.hip}\n"


def _spare_status(name: str) -> int:
    """Derived from the name alone, so that it stays when others are added."""
    checksum = sum(ord(letter) * 31**place for place, letter in enumerate(name))
    return _FIRST_SPARE_STATUS + checksum % 1_000_003


def _for_cpp(adapters: Sequence[Adapter], converted: frozenset[str]) -> str:
    """C has no overloads, and gets the plain alias."""
    if not adapters:
        return ""
    code = "\n".join(adapter.text for adapter in adapters)
    text = f'#ifdef __cplusplus\nextern "C++" {{\n\n{code}\n}}\n'
    names = [cuda.lookup(word) for adapter in adapters for word in adapter.words]
    for_c = _aliases(name for name in names if name and name.hip and name.cuda not in converted)
    if for_c:
        text += f"#else\n{for_c}"
    return text + "#endif\n"
