"""Whether a branch for AMD was written for the hardware's wave, and so is wrong beside a warp of 32 lanes."""

import re
from collections.abc import Sequence
from itertools import pairwise

from portfix.api import Branch, CppFile, Token, lexer

_OF_THE_WAVE = re.compile(
    r"""(?x)
      __lane_id | __lanemask_\w+ | __hip_(ds_\w+|move_dpp\w*) | __ockl_(wf|activelane|lane)\w+
    | __builtin_amdgcn_(mbcnt|ballot|read(first)?lane|writelane|ds_b?permute|ds_swizzle|\w+_dpp|permlane|read_exec)\w*
    | __builtin_amdgcn_wavefrontsize | __AMDGCN_WAVEFRONT_SIZE_* | PORTFIX_AMD_WAVE_SIZE
    | (HIPCUB|ROCPRIM)_\w*(WARP_THREADS|WAVEFRONT_SIZE) | (host|device)_warp_size
    """
)
_OF_A_WARP = re.compile(r"__(shfl|ballot|any|all|activemask|match_a|reduce_)\w*")
_LANE_NAME = re.compile(r"warp|wave|lane|subgroup|sub_group|simd|^wf_", re.IGNORECASE)
_WARP_WORDS = (b"__shfl", b"__ballot", b"__any", b"__all", b"warpSize", b"WARP_", b"Warp", b"tiled_partition")
_NARROW_TWINS = {64: 32, 63: 31, 6: 5}
"""A size, a mask and a shift for 64 lanes, each with that for 32."""


def sign_of_the_wave(branch: Branch, file: CppFile) -> str | None:
    """What the branch does, to end a sentence with."""
    tokens = [token for token in file.tokens(branch) if file.is_live(token).possible]
    words = [file.settings.helper_prefix.usual(token.text) for token in tokens if token.is_word]
    if "portfix" in words:
        return None  # A fix wrote it.
    for word in words:
        if _OF_THE_WAVE.fullmatch(word):
            return f"uses `{word}`, which is the whole wave's"
    if _shuffles_across_warps(tokens) or _counts_64_lanes(tokens, branch, file):
        return "counts on 64"
    if _asks_for_the_pass(branch, file):
        return "tests `__HIP_DEVICE_COMPILE__`, which CUDA code does not see"
    return None


def _number(token: Token) -> int | None:
    literal = lexer.integer_literal(token.text)
    return literal[0] if literal else None


def _shuffles_across_warps(tokens: Sequence[Token]) -> bool:
    """As `__shfl_xor(v, 32)` does. A width of 32 does not count."""
    for at, (name, opening) in enumerate(pairwise(tokens), 1):
        if not name.text.startswith("__shfl") or opening.text != "(":
            continue
        arguments = lexer.split_at(tokens[at + 1 : lexer.group_end(tokens, at) - 1], ",")
        place = 2 if name.text.endswith("_sync") else 1
        if len(arguments) > place and len(arguments[place]) == 1 and (_number(arguments[place][0]) or 0) >= 32:
            return True
    return False


def _counts_64_lanes(tokens: Sequence[Token], branch: Branch, file: CppFile) -> bool:
    if any(_names_lanes_beside_64(line) for line in _statements(tokens, file)):
        return True
    rivals = [other for other in branch.conditional.branches if other is not branch]
    other_numbers = {_number(token) for rival in rivals for token in file.tokens(rival)}
    if 16 in other_numbers and _reduces_from_32(tokens):
        return True
    widened = _widened_numbers(set(map(_number, tokens)), other_numbers)
    if widened and _names_lanes(tokens):
        return True
    return bool(widened - {6}) and _is_near_warp_code(file)  # A 6 against a 5 says too little by itself.


def _widened_numbers(own: set[int | None], others: set[int | None]) -> set[int]:
    """Those for 64 lanes, where the other branches have the one for 32 instead."""
    return {wide for wide, narrow in _NARROW_TWINS.items() if wide in own - others and narrow in others - own}


def _names_lanes(tokens: Sequence[Token]) -> bool:
    return any(token.is_word and _LANE_NAME.search(token.text) for token in tokens)


def _statements(tokens: Sequence[Token], file: CppFile) -> list[list[Token]]:
    """A line break ends one too, as it does a `#define`."""
    lines: dict[int, list[Token]] = {}
    for token in tokens:
        lines.setdefault(file.source.line_number(token.start_byte), []).append(token)
    return [statement for line in lines.values() for statement in lexer.split_at(line, ";")]


def _names_lanes_beside_64(statement: Sequence[Token]) -> bool:
    has_64 = any(_number(token) in (63, 64) for token in statement)
    return has_64 and _names_lanes(statement)


def _reduces_from_32(tokens: Sequence[Token]) -> bool:
    """As the loop of a reduction over 64 lanes does."""
    starts_at_32 = any(first.text == "=" and _number(second) == 32 for first, second in pairwise(tokens))
    return starts_at_32 and any(_OF_A_WARP.fullmatch(token.text) for token in tokens)


def _is_near_warp_code(file: CppFile) -> bool:
    """Without any, 64 against 32 is a matter of tuning."""
    return any(item.is_named_near(word) for item in (file, *file.includers) for word in _WARP_WORDS)


def _asks_for_the_pass(branch: Branch, file: CppFile) -> bool:
    if not (file.compat and file.compat.hides_hip):
        return False
    for inner in file.outline.opened_by:
        if branch.start_byte <= inner.start_byte < branch.end_byte:
            words = {token.text for token in inner.tokens}
            if "__HIP_DEVICE_COMPILE__" in words and "__CUDA_ARCH__" not in words:
                return True
    return False
