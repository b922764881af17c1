"""The names that the warp rules share."""

import re
from collections.abc import Iterator

from portfix.api import CppFile, Node, find_uses

from ...tables import table

TABLE = table("warp_intrinsics")
MASKED: list[str] = TABLE["masked"]
VOTES: list[str] = TABLE["votes"]
SHUFFLES: list[str] = TABLE["shuffles"]
LIBRARY_SIZES: list[str] = TABLE["library-sizes"]

WAVE_MACROS = ("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__")
ARCHITECTURE_MACRO = re.compile(r"__(GFX\d+|gfx\w+)__|__AMDGCN_WAVEFRONT_SIZE_*|PORTFIX_(AMD_)?WAVE_SIZE")
SIZE_NAME = re.compile(
    r"((warp|wave(front)?)_?(size|width|lanes|sz|threads)|(threads|lanes)_?per_?(warp|wave)|^k?_?(warp|wave)|num_?lanes)_*$",
    re.IGNORECASE,
)
"""What projects call the number of lanes."""


def helper_name(intrinsic: str) -> str:
    return f"PORTFIX_{intrinsic.strip('_').upper()}"


def builtin_warp_sizes(file: CppFile) -> Iterator[Node]:
    """Each use of the compiler's `warpSize`; not of a member or a variable of that name."""
    return (use.name for use in find_uses(file, "warpSize"))
