"""One way of compiling a file, and the macros that this predefines."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from portfix.config.settings import Settings
from portfix.core.model import Truth
from portfix.languages.cpp import lexer
from portfix.languages.cpp.preprocessing.conditions import UNKNOWN, Interval
from portfix.languages.cpp.tables import table
from portfix.platforms.target import ANY_ROCM, RocmRange, Target, Vendor, family


@dataclass(frozen=True)
class Platform:
    vendor: Vendor
    target: Target
    device_pass: Truth = Truth.MAYBE
    """Every file is compiled twice, for the device and for the host. `MAYBE` stands for both."""
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    sets_switches: Truth = Truth.YES
    """Whether AMD's build defines a project's own switches for it, such as USE_HIP. The toolkit's does not."""
    is_ported: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """It is the key of every question to the preprocessor."""
        return hash((self.vendor, self.target, self.device_pass, self.defines, self.undefines, self.sets_switches))

    def on_rocm(self, releases: RocmRange) -> Platform:
        return _varied(self, releases, self.device_pass)

    def in_pass(self, is_device: bool) -> Platform:
        return _varied(self, ANY_ROCM, Truth.of(is_device))


@cache
def _the_one(platform: Platform) -> Platform:
    """Keys that are the same object need no comparing."""
    return platform


@cache
def _varied(platform: Platform, releases: RocmRange, device_pass: Truth) -> Platform:
    return _the_one(replace(platform, target=platform.target.narrowed(releases), device_pass=device_pass))


@lru_cache
def platforms(
    settings: Settings, defines: tuple[str, ...], undefines: tuple[str, ...], sets_switches: Truth
) -> tuple[Platform, Platform]:
    """AMD's and NVIDIA's. All but the settings is AMD's alone."""
    amd = Platform(
        Vendor.AMD,
        settings.target,
        defines=(*settings.defines, *defines),
        undefines=(*settings.undefines, *settings.undefined_on_amd, *undefines),
        sets_switches=sets_switches,
        is_ported=settings.is_ported,
    )
    return _the_one(amd), _the_one(Platform(Vendor.NVIDIA, settings.target, undefines=settings.undefines))


class Predefined(NamedTuple):
    defined: Truth
    value: Interval


def _flag(defined: Truth) -> Predefined:
    return Predefined(defined, Interval.of_truth(defined))


@cache
def predefined(platform: Platform, name: str) -> Predefined | None:
    """None for a macro that the platform says nothing about."""
    if name in platform.undefines:
        return _flag(Truth.NO)
    if platform.vendor is Vendor.AMD and (given := _given_macro(name, platform)):
        return given
    if name == "CUDA_VERSION" and platform.is_ported:
        # It is undefined, or PyTorch's hipify has made it ROCm's version, such as 702.
        return Predefined(Truth.MAYBE, Interval(0, 1999))
    if not _may_be_predefined(name):
        return None
    known = table("platforms")
    if name in known["both"]:
        return Predefined(Truth.YES, Interval(201103, UNKNOWN.high))
    if name in known["neither"]:
        return _flag(Truth.NO)
    amd = Truth.of(platform.vendor is Vendor.AMD)
    return _amd_macro(name, amd, platform) or _nvidia_macro(name, ~amd, platform.device_pass)


def _given_macro(name: str, platform: Platform) -> Predefined | None:
    """One that a `-D` option defines."""
    for define in platform.defines:
        key, _, value = define.partition("=")
        if key != name:
            continue
        values = _values_of(value or "1")
        if name == "__CUDA_ARCH__" and values != UNKNOWN and platform.device_pass is not Truth.YES:
            highest = values.high if platform.device_pass.possible else 0
            return Predefined(platform.device_pass, Interval(0, highest))
        return Predefined(Truth.YES, values)
    return None


def _values_of(text: str) -> Interval:
    """Of a number, or of a range such as `500..890`."""
    first, _, last = text.partition("..")
    low, high = lexer.integer_literal(first), lexer.integer_literal(last or first)
    return Interval(low[0], high[0]) if low and high else UNKNOWN


def _amd_macro(name: str, amd: Truth, platform: Platform) -> Predefined | None:
    known = table("platforms")
    if name in known["amd"] or (name == "__clang__" and amd):
        return _flag(amd)
    if re.fullmatch(known["amd-switch"], name):
        return _flag(amd & platform.sets_switches)
    if name in known["amd-device"]:
        return _flag(amd & platform.device_pass)
    if name in known["amd-versions"]:
        return Predefined(Truth.YES, _version(name, platform.target)) if amd else _flag(Truth.NO)
    if name in ("HIPBLAS_V2", "hipblasVersionMajor") and amd:
        return _hipblas_macro(name, platform.target)
    if re.fullmatch(r"__(gfx\w+|GFX\d+)__", name):
        return _flag(amd & platform.device_pass & _is_architecture(name.strip("_"), platform.target))
    return None


def _may_be_predefined(name: str) -> bool:
    """Headers define thousands of macros, and nearly all are plainly their own."""
    return name in _listed_names() or name.startswith("__") or "HIP" in name.upper() or "ROCM" in name


@cache
def _listed_names() -> frozenset[str]:
    lists = (names for names in table("platforms").values() if isinstance(names, list))
    return frozenset[str]().union(*lists)


def _nvidia_macro(name: str, nvidia: Truth, device_pass: Truth) -> Predefined | None:
    known = table("platforms")
    if name in known["nvidia"]:
        return _flag(nvidia)
    if name in known["nvidia-optional"]:
        return _flag(nvidia & Truth.MAYBE)
    if name in known["nvidia-versions"] or name in known["nvidia-device"]:
        defined = nvidia & device_pass if name in known["nvidia-device"] else nvidia
        return Predefined(defined, Interval(int(bool(defined)), UNKNOWN.high if defined.possible else 0))
    return None


def _hipblas_macro(name: str, target: Target) -> Predefined | None:
    """hipBLAS 2 came with ROCm 6, and hipBLAS 3, whose header defines `HIPBLAS_V2`, with ROCm 7."""
    first, last = target.rocm.first[0], target.rocm.last[0]
    if name == "HIPBLAS_V2":
        return _flag(Truth.YES) if first >= 7 else None
    return Predefined(Truth.YES, Interval(first - 4 if first >= 6 else 0, max(last - 4, 1)))


def _version(name: str, target: Target) -> Interval:
    first, last = target.rocm.first, target.rocm.last
    if name.endswith("_MAJOR"):
        return Interval(first[0], last[0])
    if name.endswith("_MINOR"):
        return Interval(first[1], last[1]) if first[0] == last[0] else Interval(0, 99)
    step = {"HIP_VERSION": 100_000, "ROCM_VERSION": 100, "TORCH_HIP_VERSION": 1}[name]
    return Interval((first[0] * 100 + first[1]) * step, (last[0] * 100 + last[1] + 1) * step - 1)


def _is_architecture(name: str, target: Target) -> Truth:
    matches = {name in (chosen, f"GFX{family(chosen)}") for chosen in target.architectures}
    return Truth.of(matches.pop()) if len(matches) == 1 else Truth.MAYBE
