"""The text of one generated header, put together from the tables and from `include/api/`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from portfix.toolkit import cuda
from portfix.toolkit.cuda import Adapter, Name

_FIRST_SPARE_STATUS = 0x7000


@dataclass
class Header:
    """Its parts are kept apart so that a copy which the user has edited can be given just those that it lacks."""

    opening: str
    includes: list[str] = field(default_factory=list)
    """Each with its quotes or angle brackets."""
    aliases: Sequence[Name] = ()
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
        paragraphs = [
            self._missing_includes(adapters, existing),
            _aliases(name for name in self.aliases if name.cuda not in words),
            *(adapter.text for adapter in adapters if adapter.is_preprocessor_only),
            _for_cpp([adapter for adapter in adapters if not adapter.is_preprocessor_only]),
            self._missing_redirects(existing),
        ]
        text = "".join(f"\n{paragraph}" for paragraph in paragraphs if paragraph)
        if text and self.is_for_hip_compilers:
            return f"\n#ifdef __HIP__{text}#endif\n"
        return text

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


def _aliases(names: Iterable[Name]) -> str:
    return "".join(map(_alias, names))


def _alias(name: Name) -> str:
    if name.is_spare_status:
        return f"#define {name.cuda} {_spare_status(name.cuda)}  // HIP never reports this.\n"
    if name.last_release_without:
        return f"#define {name.cuda} {name.hip}  // Not in ROCm {name.last_release_without}.\n"
    return f"#define {name.cuda} {name.hip}\n"


def _spare_status(name: str) -> int:
    """Derived from the name alone, so that it stays when others are added."""
    checksum = sum(ord(letter) * 31**place for place, letter in enumerate(name))
    return _FIRST_SPARE_STATUS + checksum % 1_000_003


def _for_cpp(adapters: Sequence[Adapter]) -> str:
    """C has no overloads, and gets the plain alias."""
    if not adapters:
        return ""
    code = "\n".join(adapter.text for adapter in adapters)
    text = f'#ifdef __cplusplus\nextern "C++" {{\n\n{code}\n}}\n'
    names = [cuda.lookup(word) for adapter in adapters for word in adapter.words]
    for_c = _aliases(name for name in names if name and name.hip)
    if for_c:
        text += f"#else\n{for_c}"
    return text + "#endif\n"
