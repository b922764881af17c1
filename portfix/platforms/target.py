"""The ROCm releases and GPU architectures that code has to work on."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache

from portfix.core.errors import PortfixError

Release = tuple[int, int]
PatchRelease = tuple[int, int, int]
TESTED: tuple[Release, ...] = ((5, 7), (6, 4), (7, 2))
"""The releases whose headers every rule is tested with."""
OLDEST = TESTED[0]
_LAST_MINOR = _LAST_PATCH = 99
_LIMITS = (99, _LAST_MINOR, _LAST_PATCH)


class Vendor(Enum):
    AMD = "amd"
    NVIDIA = "nvidia"


@dataclass(frozen=True)
class RocmRange:
    """Releases from `first` to `last`, both included. By default, the oldest supported one and all after it."""

    first: Release = OLDEST
    last: Release = _LIMITS[:2]
    first_patch: int = 0
    last_patch: int = _LAST_PATCH
    """Compilers and headers go by `first` and `last` alone. The patch numbers matter to version pins."""
    spreads: bool = False
    """Whether these have a problem that releases which were not tested may have too."""

    @classmethod
    def seen(cls, text: str) -> RocmRange:
        """The releases that are known to have a problem. Any other counts too, unless it lies between sound ones."""
        return replace(cls.parse(text), spreads=True)

    @property
    def sound(self) -> RocmRange:
        """From the first to the last of the tested releases that are outside this range."""
        others = [release for release in TESTED if (*release, 0) not in self]
        if not others:
            return RocmRange(OLDEST, (0, 0))
        # 5.7 and 6.4 were the last of their series.
        return RocmRange(others[0], others[-1] if others[-1] == TESTED[-1] else (others[-1][0], _LAST_MINOR))

    def among(self, aimed: RocmRange) -> RocmRange:
        """Those of `aimed` that have the problem; if none is known to, those that may."""
        known = self & aimed
        if known or not self.spreads:
            return known
        before, after = (RocmRange.parse(f"{sign}{a}.{b}") for sign, (a, b) in zip("<>", self.sound.ends, strict=True))
        return (aimed & before & RocmRange()) or (aimed & after)

    @property
    def ends(self) -> tuple[Release, Release]:
        return self.first, self.last

    @classmethod
    @cache
    def parse(cls, text: str) -> RocmRange:
        """Reads `6.4`, `6.4.3`, `6`, `6.2-7.0`, `6.2..7.0`, `>=6.2`, `<7` and `>=6.2,<7`."""
        first, last = (0, 0, 0), _LIMITS
        clauses = re.sub(r"^([\d.]*\d)(?:-|\.\.)(\d[\d.]*)$", r">=\1,<=\2", text.replace(" ", ""))
        for clause in clauses.split(","):
            parts = re.fullmatch(r"(>=|<=|==|<|>|)(\d{1,2}(?:\.\d{1,2}(?:\.\d+)?)?)", clause)
            if not parts:
                raise PortfixError(f"`{text}` is no ROCm version; write it as 6.4, 6.2-7.2 or >=6.2")
            operator, numbers = parts[1], [int(number) for number in parts[2].split(".")]
            if numbers[2:] > [_LAST_PATCH]:  # HIP's build number, as in 6.3.42134, tells only the series.
                numbers.pop()
            if operator == ">":
                numbers[-1] += 1
            elif operator == "<":
                while len(numbers) > 1 and not numbers[-1]:
                    numbers.pop()
                numbers[-1] -= 1
            if not operator.startswith("<"):
                first = max(first, _filled(numbers, (0, 0, 0)))
            if not operator.startswith(">"):
                last = min(last, _filled(numbers, _LIMITS))
        if first > last:
            raise PortfixError(f"the ROCm range `{text}` is empty")
        return cls._between(first, last)

    @classmethod
    def _between(cls, first: PatchRelease, last: PatchRelease) -> RocmRange:
        return cls(first[:2], last[:2], first[2], last[2])

    @property
    def _lowest(self) -> PatchRelease:
        return (*self.first, self.first_patch)

    @property
    def _highest(self) -> PatchRelease:
        return (*self.last, self.last_patch)

    @property
    def exact(self) -> PatchRelease | None:
        """The release, if the range is a single one such as 6.3.1."""
        return self._lowest if self._lowest == self._highest else None

    def __contains__(self, release: tuple[int, ...]) -> bool:
        return self._lowest <= release <= self._highest

    def __and__(self, other: RocmRange) -> RocmRange:
        return self._between(max(self._lowest, other._lowest), min(self._highest, other._highest))

    def __bool__(self) -> bool:
        return self._lowest <= self._highest

    def __str__(self) -> str:
        known = (self & RocmRange()) or self
        first, last = (f"{major}.{'x' if minor == _LAST_MINOR else minor}" for major, minor in known.ends)
        if known.last == _LIMITS[:2]:
            return f"{first} and later"
        return first if first == last else f"{first} to {last}"


def _filled(numbers: list[int], defaults: PatchRelease) -> PatchRelease:
    major, minor, patch = *numbers, *defaults[len(numbers) :]
    return major, minor, patch


ANY_ROCM = RocmRange((0, 0), (_LAST_MINOR, _LAST_MINOR))
IN_USE = RocmRange((6, 1))
"""The releases that a port is taken to build with, if it names none."""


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

    def may_have(self, seen_in: str) -> bool:
        """Whether a release that is aimed at may have a problem which was seen in the given ones."""
        return bool(RocmRange.seen(seen_in).among(self.rocm))

    def narrowed(self, releases: RocmRange) -> Target:
        return replace(self, rocm=releases.among(self.rocm))
