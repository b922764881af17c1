"""Searches of raw text. They decide which files are worth lexing, so every byte of a project goes through them."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_IN_WORDS = frozenset(_WORDS_ONLY) - {ord(" ")}
_REST_OF_WORD = re.compile(rb"\w*")
_PIECE = 1 << 18
"""The library lists every match, so a long text is given to it in pieces."""
_MOST_FOR_SIMD = 64
"""With more texts, the library no longer uses SIMD, and a first, quick pass would not be quick."""


class Needles:
    """Texts that are all sought in one pass."""

    def __init__(self, texts: Collection[bytes]) -> None:
        self._single_bytes = [text for text in texts if len(text) <= 1]
        self._texts = [text for text in texts if len(text) > 1]
        self._reach = max(map(len, self._texts), default=0)
        self._search = BytesAhoCorasick(self._texts, MatchKind.LeftmostLongest).find_matches_as_indexes

    def any_in(self, text: bytes) -> bool:
        if self._single_bytes and any(map(text.__contains__, self._single_bytes)):
            return True
        return bool(self._search(text)) if len(text) <= _PIECE else any(map(self._search, self._pieces(text)))

    def found_in(self, text: bytes) -> set[bytes]:
        found = set(filter(text.__contains__, self._single_bytes))
        for piece in self._pieces(text):
            if len(self._texts) > _MOST_FOR_SIMD or self._search(piece):
                matches = self._exhaustive.find_matches_as_indexes(piece, overlapping=True)
                found.update([self._texts[number] for number, _, _ in matches])
        return found

    def words_in(self, text: bytes) -> Iterator[bytes]:
        """The words that hold one of the texts, which are runs of letters. A word may come more than once."""
        if self._single_bytes:
            yield from (word for word in words_in(text) if any(map(word.__contains__, self._single_bytes)))
        end = 0
        for number, piece in enumerate(self._pieces(text)):
            for _, start, _ in self._search(piece):
                if (start := start + number * _PIECE) >= end:
                    while start and text[start - 1] in _IN_WORDS:
                        start -= 1
                    end = word.end() if (word := _REST_OF_WORD.match(text, start)) else start
                    yield text[start:end]

    @cached_property
    def _exhaustive(self) -> BytesAhoCorasick:
        """Slower, but it also finds a text that overlaps another."""
        return BytesAhoCorasick(self._texts, implementation=Implementation.DFA)

    def _pieces(self, text: bytes) -> Sequence[bytes]:
        if len(text) <= _PIECE:
            return (text,)
        return [text[start : start + _PIECE + self._reach] for start in range(0, len(text), _PIECE)]


@lru_cache(maxsize=4096)
def needles(*texts: bytes) -> Needles:
    return Needles(texts)


def words_in(text: bytes) -> set[bytes]:
    """The distinct runs of ASCII letters, digits and underscores."""
    return set(text.translate(_WORDS_ONLY).split())


@lru_cache(maxsize=4096)
def longest_word(text: bytes) -> bytes:
    return max(sorted(words_in(text)), key=len, default=b"")
