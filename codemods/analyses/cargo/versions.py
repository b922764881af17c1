"""The names of version features, and Cargo's version requirements and platform tests."""

import re
from collections.abc import Callable
from operator import eq, ge, gt, le, lt

Version = tuple[int, ...]

_COMPARISONS: dict[str, Callable[[Version, Version], bool]] = {"=": eq, ">": gt, ">=": ge, "<": lt, "<=": le}
_ROCM_FEATURE = re.compile(r"rocm[_-]+(\d+)[_-](\d+)[_-](\d+)|rocm_(\d)(\d)(\d)")
_ON_LINUX = frozenset(
    {"unix", 'target_os="linux"', 'target_family="unix"', 'target_arch="x86_64"', 'target_pointer_width="64"'}
)


def release_of(feature: str) -> Version | None:
    """(6, 3, 0) for `rocm__6_3_0`."""
    found = _ROCM_FEATURE.fullmatch(feature)
    return tuple(int(number) for number in found.groups() if number) if found else None


def names_a_version(feature: str) -> bool:
    """Of ROCm, or of HIP's build as `hip_42131` does."""
    return bool(release_of(feature) or re.fullmatch(r"hip_\d{5,}", feature))


def shown(version: Version) -> str:
    return ".".join(map(str, version))


def numbers(text: str) -> Version:
    found = re.search(r"\d+(\.\d+){0,2}", text)
    return tuple(map(int, found[0].split("."))) if found else ()


def compatible_part(version: Version) -> Version:
    """Up to the first number that is not zero. Cargo builds one copy of a crate for each."""
    for at, number in enumerate(version):
        if number:
            return version[: at + 1]
    return version


def satisfies(version: Version, requirement: str) -> bool:
    return all(_satisfies_clause(version, clause) for clause in requirement.replace(" ", "").split(","))


def _satisfies_clause(version: Version, clause: str) -> bool:
    bound = numbers(clause)
    head = version[: len(bound)]
    sign = re.split(r"[\d*]", clause)[0]
    if not sign and "*" in clause:
        sign = "="
    if sign in _COMPARISONS:
        return _COMPARISONS[sign](head, bound)
    fixed = bound[:2] if sign == "~" else compatible_part(bound)
    return head >= bound and version[: len(fixed)] == fixed


def holds_on_linux(platform: str) -> bool:
    """For the key of a `[target]` table: a triple, or `cfg(...)`."""
    if not platform.startswith("cfg"):
        return platform == "x86_64-unknown-linux-gnu"
    test = platform.replace(" ", "")
    while found := re.search(r"(\w+)\(([^()]*)\)", test):
        values = [item == "1" or item in _ON_LINUX for item in found[2].split(",") if item]
        holds = {"any": any(values), "not": not any(values)}.get(found[1], all(values))
        test = f"{test[: found.start()]}{int(holds)}{test[found.end() :]}"
    return test == "1"
