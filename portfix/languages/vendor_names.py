"""What the name of a switch, a folder or a script says about the vendor that it is for."""

import re

from portfix.platforms.target import Vendor

_AMD = frozenset({"hip", "rocm", "amd", "amdgpu", "hcc", "hipcc"})
_NVIDIA = frozenset({"cuda", "cudatoolkit", "nvidia", "nvcc"})
_STATES = frozenset({"found", "enabled", "enable", "available", "on"})
_PARTS = frozenset({"compiler", "build", "backend", "support", "gpu", "platform", "lib", "library", "toolkit", "sdk"})
_PLAIN_ENDINGS = _STATES | _PARTS
_NEGATIONS = frozenset({"no", "not", "non", "disable", "without", "skip", "exclude"})


def words_of(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())


def vendors_in(name: str) -> set[Vendor]:
    words = words_of(name)
    return {vendor for vendor, own in ((Vendor.AMD, _AMD), (Vendor.NVIDIA, _NVIDIA)) if not own.isdisjoint(words)}


def vendor_of_switch(name: str) -> Vendor | None:
    """The vendor whose build sets `APP_ENABLE_HIP` or `CUDA_FOUND`. None for an option such as `USE_CUDA_GRAPHS`."""
    words = words_of(name)
    while words and words[-1] in _PLAIN_ENDINGS:
        words.pop()
    if not words or len(vendors_in(name)) != 1 or not _NEGATIONS.isdisjoint(words):
        return None
    return next(iter(vendors_in(words[-1])), None)


def amd_twins(name: str) -> set[str]:
    """`APP_WITH_HIP` and `APP_WITH_ROCM`, in lower case, for `APP_WITH_CUDA`."""
    lower = name.lower()
    return {re.sub("cuda|nvidia", word, lower) for word in ("hip", "rocm", "amd")} - {lower}
