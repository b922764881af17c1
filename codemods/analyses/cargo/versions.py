"""The names of version features, and Cargo's version requirements and platform tests."""

import re

Version = tuple[int, ...]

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
    return version[: next((at for at, number in enumerate(version) if number), len(version)) + 1]


def satisfies(version: Version, requirement: str) -> bool:
    for clause in requirement.replace(" ", "").split(","):
        bound, operator = numbers(clause), re.split(r"[\d*]", clause)[0] or ("=" if "*" in clause else "^")
        head = version[: len(bound)]
        fixed = bound[:2] if operator == "~" else compatible_part(bound)
        verdicts = {"=": head == bound, ">": head > bound, ">=": head >= bound, "<": head < bound, "<=": head <= bound}
        if not verdicts.get(operator, head >= bound and version[: len(fixed)] == fixed):
            return False
    return True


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
