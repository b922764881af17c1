"""The ROCm releases and GPU architectures that code has to work on."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import Enum

from portfix.errors import PortfixError

Release = tuple[int, int]
OLDEST: Release = (5, 7)
NEWEST: Release = (7, 2)
_LAST_MINOR = 99


class Vendor(Enum):
    AMD = "amd"
    NVIDIA = "nvidia"


@dataclass(frozen=True)
class RocmRange:
    """Releases from `first` to `last`, both included. By default, all that fixes are tested on."""

    first: Release = OLDEST
    last: Release = NEWEST

    @classmethod
    def parse(cls, text: str) -> RocmRange:
        """Reads `6.4`, `6.4.3`, `6`, `6.2-7.0`, `6.2..7.0`, `>=6.2`, `<7` and `>=6.2,<7`."""
        first: Release = (0, 0)
        last: Release = (_LAST_MINOR, _LAST_MINOR)
        clauses = re.sub(r"^([\d.]*\d)(?:-|\.\.)(\d[\d.]*)$", r">=\1,<=\2", text.replace(" ", ""))
        for clause in clauses.split(","):
            parts = re.fullmatch(r"(>=|<=|==|<|>|)(\d{1,2})(?:\.(\d{1,2})(?:\.\d+)?)?", clause)
            if not parts:
                raise PortfixError(f"`{text}` is no ROCm version; write it as 6.4, 6.2-7.2 or >=6.2")
            operator, major, minor = parts.groups()
            low, high = (int(major), int(minor or 0)), (int(major), int(minor or _LAST_MINOR))
            if operator == ">":
                first = max(first, (high[0], high[1] + 1) if minor else (high[0] + 1, 0))
            elif operator == "<":
                last = min(last, (low[0], low[1] - 1) if low[1] else (low[0] - 1, _LAST_MINOR))
            else:
                first = first if operator == "<=" else max(first, low)
                last = last if operator == ">=" else min(last, high)
        if first > last:
            raise PortfixError(f"the ROCm range `{text}` is empty")
        return cls(first, last)

    def __and__(self, other: RocmRange) -> RocmRange:
        return RocmRange(max(self.first, other.first), min(self.last, other.last))

    def __bool__(self) -> bool:
        return self.first <= self.last

    def __str__(self) -> str:
        known = (self & RocmRange()) or self
        first, last = (
            f"{major}.{'x' if minor == _LAST_MINOR else minor}" for major, minor in (known.first, known.last)
        )
        return first if first == last else f"{first} to {last}"


ANY_ROCM = RocmRange((0, 0), (_LAST_MINOR, _LAST_MINOR))


def parse_architecture(text: str) -> str:
    """`gfx90a` from `gfx90a` or `gfx90a:xnack+`."""
    name = text.strip().lower().partition(":")[0]
    if not re.fullmatch(r"gfx([6-9]|1\d)\d[\da-f]", name):
        raise PortfixError(f"`{text}` is no AMD GPU architecture; write it as gfx90a or gfx1100")
    return name


def family(architecture: str) -> int:
    """9 for gfx90a, 11 for gfx1100."""
    return int(architecture[3:-2])


@dataclass(frozen=True)
class Target:
    rocm: RocmRange = RocmRange()
    architectures: frozenset[str] = frozenset()
    """Empty for all of them."""

    @property
    def wave_sizes(self) -> frozenset[int]:
        return frozenset([64 if family(name) < 10 else 32 for name in self.architectures] or [32, 64])

    def includes(self, releases: str) -> bool:
        """Whether any of the given releases, such as `<7`, is aimed at."""
        return bool(self.rocm & RocmRange.parse(releases))

    def narrowed(self, releases: RocmRange) -> Target:
        return replace(self, rocm=self.rocm & releases)
