"""Whether a condition of CMake's holds in a vendor's build, going by the names of its switches."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_, or_

from portfix.core.model import Truth
from portfix.languages.vendor_names import vendor_of_switch, vendors_in
from portfix.platforms.target import Vendor

Switch = Callable[[str], Truth]
_OTHER_BACK_ENDS = re.compile(r"(?i)(\w+_)?(cpu|sycl|xpu|musa|metal|opencl)")


def truth(words: Sequence[str], switch: Switch, on: Vendor) -> Truth:
    """`switch` says whether a variable is on."""
    for keyword, combine in (("OR", or_), ("AND", and_)):
        parts = _split(words, keyword)
        if len(parts) > 1:
            return reduce(combine, (truth(part, switch, on) for part in parts))
    match words:
        case ["NOT", *rest]:
            return ~truth(rest, switch, on)
        case ["(", *inner, ")"]:
            return truth(inner, switch, on)
        case [name] | [name, "STREQUAL" | "MATCHES" | "EQUAL", "ON" | "TRUE" | "1"]:
            return switch(_bare(name))
        case [subject, "STREQUAL" | "MATCHES", value] | [value, "IN_LIST", subject]:
            return _is_chosen(_bare(subject), _bare(value), on)
    return Truth.MAYBE


def _bare(word: str) -> str:
    return word.removeprefix("${").removesuffix("}")


def _is_chosen(subject: str, value: str, on: Vendor) -> Truth:
    """As in `BACKEND STREQUAL "HIP"`."""
    vendor = vendor_of_switch(value.removesuffix("-clang"))
    if vendor is Vendor.NVIDIA and "DEVICE" in subject.upper():
        return Truth.MAYBE  # PyTorch calls AMD's devices "cuda" too.
    if vendor and "COMPILER_ID" not in subject:
        return Truth.of(vendor is on)
    if on in vendors_in(value) and "|" in value:
        return Truth.YES
    return Truth.NO if _OTHER_BACK_ENDS.fullmatch(value) else Truth.MAYBE


def _split(words: Sequence[str], keyword: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += {"(": 1, ")": -1}.get(word, 0)
        if word == keyword and depth == 0:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts
