"""Shares files out among workers. Neighbouring files share headers, so each worker keeps to a stretch of them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import groupby, pairwise, takewhile
from operator import eq
from pathlib import Path

from portfix.core.paths import folder_of

Batches = Sequence[Sequence[Path]]


def in_batches(paths: Sequence[Path], most: int) -> Batches:
    """Each ends where the highest folder within its reach does, so that none has a foot in two large projects."""
    depths = [0, *(_shared_depth(*pair) for pair in pairwise(map(folder_of, paths))), -1]
    batches, start = [], 0
    while start < len(paths):
        end = min(range(min(start + most, len(paths)), start, -1), key=depths.__getitem__)
        batches.append(paths[start:end])
        start = end
    return batches


def new_start(batches: Batches, taken: Sequence[int]) -> int:
    """Where the highest folder begins in the longest free run, short of its start, which another is coming to."""
    runs = groupby(range(len(batches)), key=taken.__getitem__)
    longest = max((list(run) for is_taken, run in runs if not is_taken), key=len)
    middle = longest[len(longest) // 2]

    def rank(number: int) -> tuple[int, int]:
        return _shared_depth(folder_of(batches[number - 1][-1]), folder_of(batches[number][0])), abs(number - middle)

    return min(longest[len(longest) // 4 + 1 : len(longest) * 7 // 8], key=rank, default=middle)


def _shared_depth(one: str, other: str) -> int:
    if one == other:
        return one.count(os.sep) + 1
    return sum(takewhile(bool, map(eq, one.split(os.sep), other.split(os.sep))))
