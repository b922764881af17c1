"""The words of a text. Searching those is far quicker than searching the text, which repeats them."""

import re
from collections.abc import Callable, Iterator
from functools import cache

_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_SHORT = 5


def words_in(text: bytes) -> set[bytes]:
    """The distinct runs of ASCII letters, digits and underscores."""
    return set(text.translate(_WORDS_ONLY).split())


def words_holding(part: bytes, words: bytes) -> Iterator[bytes]:
    """`words` has a space after each."""
    end = 0
    while (at := words.find(part, end)) >= 0:
        end = words.index(b" ", at)
        yield words[words.rfind(b" ", 0, at) + 1 : end]


@cache
def longest_word(text: bytes) -> bytes:
    return max(sorted(words_in(text)), key=len, default=b"")


@cache
def search_for(wanted: bytes) -> Callable[[bytes], object]:
    """A test for `wanted in text`. That skips ahead by its length at best, so a regex beats it for a short one."""
    return re.compile(re.escape(wanted)).search if 1 < len(wanted) <= _SHORT else lambda text: wanted in text
