"""The words of a text. Searching those is far quicker than searching the text, which repeats them."""

from functools import cache

_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))


def words_in(text: bytes) -> set[bytes]:
    """The distinct runs of ASCII letters, digits and underscores."""
    return set(text.translate(_WORDS_ONLY).split())


@cache
def longest_word(text: bytes) -> bytes:
    return max(sorted(words_in(text)), key=len, default=b"")
