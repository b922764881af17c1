"""The name that helpers go by in the user's tree. Rules and templates always write ours."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import AnyStr

_USUAL = "portfix"


@dataclass(frozen=True, slots=True)
class Prefix:
    name: str = _USUAL

    @property
    def is_usual(self) -> bool:
        return self.name == _USUAL

    def own(self, text: AnyStr) -> AnyStr:
        """Some text with this name in its macros, namespaces and file names."""
        return _renamed(text, _USUAL, self.name)

    def usual(self, text: AnyStr) -> AnyStr:
        return _renamed(text, self.name, _USUAL)

    def spellings(self, *names: AnyStr) -> tuple[AnyStr, ...]:
        """A tree may also hold fixes from before the name was chosen."""
        return tuple(dict.fromkeys(spelt for name in names for spelt in (name, self.own(name))))


def _renamed(text: AnyStr, old: str, new: str) -> AnyStr:
    if old == new:
        return text
    if isinstance(text, bytes):
        return _renamed(text.decode(), old, new).encode()
    in_macros = re.sub(rf"(\b|(?<=-D)){old.upper()}_", f"{new.upper()}_", text)
    return re.sub(rf"\b{old}(?=::|_\w+\.h\b)|(?<=namespace ){old}\b", new, in_macros)
