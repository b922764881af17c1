"""Gives a kernel with a large tile of products the registers that it has on NVIDIA.

Without `__launch_bounds__`, nvcc takes up to 255 registers for a thread, and too large a block then fails to launch.
clang allows for 1,024 threads, which leaves each 128 registers on gfx9, and spills the rest. But NVIDIA's 65,536
registers serve no more than 512 threads once each needs more than 96. So a kernel that holds 128 words at once gets
that bound here too.
"""

from __future__ import annotations

import re

from . import product_runs

DEFAULT_BOUND = "--gpu-max-threads-per-block"
"""clang's option for the kernels that state no bound. Where it is given, it holds."""

_LARGE_TILE = 128
_ANY_BLOCK = '"amdgpu-flat-work-group-size"="1,1024"'
_HALF_OF_THAT = '"amdgpu-flat-work-group-size"="1,512"'
_OWN_LIMIT = '"disable-tail-calls"="true"'
"""The mark that dialect/language.h puts on a kernel with a limit of its own."""

_PRODUCTS = (product_runs.FUNCTION, "@llvm.amdgcn.wmma.")
_KERNEL = re.compile(r"(?m)^(?P<head>define .*amdgpu_kernel .* #)(?P<group>\d+)(?P<rest>.*\n(?:[^}\n].*\n|\n)*)")
_GROUP = re.compile(r"(?m)^attributes #(\d+) = (.*)$")
_PHI_OF_WORDS = re.compile(r"= phi (?:[a-z]+ )*?<?(?:(\d+) x )?(?:float|i32)\b")


def has_products(ir: str) -> bool:
    return any(name in ir for name in _PRODUCTS)


def with_room_for_large_tiles(optimized_ir: str) -> str:
    groups = dict(_GROUP.findall(optimized_ir))
    added: list[str] = []

    def bounded(kernel: re.Match[str]) -> str:
        attributes = groups[kernel["group"]]
        is_unbounded = _ANY_BLOCK in attributes and _OWN_LIMIT not in attributes
        if not is_unbounded or not has_products(kernel["rest"]) or _most_words_held(kernel["rest"]) < _LARGE_TILE:
            return kernel[0]
        number = max(map(int, groups)) + len(added) + 1
        added.append(f"attributes #{number} = {attributes.replace(_ANY_BLOCK, _HALF_OF_THAT)}\n")
        return f"{kernel['head']}{number}{kernel['rest']}"

    return _KERNEL.sub(bounded, optimized_ir) + "".join(added)


def _most_words_held(body: str) -> int:
    """The values of a block's `phi`s, such as the sums that a loop carries, are all live at its start."""
    return max(sum(int(count or 1) for count in _PHI_OF_WORDS.findall(block)) for block in body.split("\n\n"))
