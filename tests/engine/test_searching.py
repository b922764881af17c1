"""The searches of raw text, against the plain way of doing each."""

import random
import re
from contextlib import nullcontext
from pathlib import Path

import pytest

from portfix.config.limits import Limits
from portfix.core import words
from portfix.core.errors import PortfixError
from portfix.core.source import Source
from portfix.core.words import Needles


def random_text(chance, length, alphabet=b"abc_ <\n"):
    return bytes(chance.choices(alphabet, k=length))


@pytest.mark.parametrize("count", [0, 1, 5, 200])
def test_needles_agree_with_plain_searches_across_pieces(count, monkeypatch):
    monkeypatch.setattr(words, "_PIECE", 16)
    chance = random.Random(count)
    for _ in range(200):
        text = random_text(chance, chance.randrange(80))
        texts = {random_text(chance, chance.randint(1, 5)) for _ in range(count)}
        assert Needles(texts).found_in(text) == {item for item in texts if item in text}
        assert Needles(texts).any_in(text) == any(item in text for item in texts)

        parts = {random_text(chance, chance.randint(1, 4), b"abc_") for _ in range(count)}
        holders = {word for word in re.findall(rb"\w+", text) if any(part in word for part in parts)}
        assert set(Needles(parts).words_in(text)) == holders


@pytest.mark.parametrize("has_vocabulary", [False, True])
def test_a_word_is_found_only_whole(has_vocabulary):
    source = Source(Path("k.cu"), "argmax(x); // größe_max limit".encode())
    assert not has_vocabulary or source.vocabulary
    found = [word for word in ("argmax", "max", "x", "a", "limit", "größe_max", "arg") if source.has_word(word)]
    assert found == ["argmax", "x", "limit", "größe_max"]


def test_the_quick_count_of_brackets_agrees_with_a_plain_one():
    chance = random.Random(0)
    for _ in range(2000):
        text = random_text(chance, chance.randrange(40), b"(([{)]}x")
        depths = (sum((byte in b"([{") - (byte in b")]}") for byte in text[:end]) for end in range(len(text) + 1))
        with pytest.raises(PortfixError) if max(depths) > 4 else nullcontext():
            Limits(nesting=4).check_brackets(text, Path("k.cu"))
