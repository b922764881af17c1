"""What stands at namespace level in a header, read from its braces, so that few headers have to be parsed."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from portfix.core.model import Span
from portfix.core.words import longest_word, words_in
from portfix.languages.cpp.preprocessing.outline import MOST_SOURCES_SHARED, Outline
from portfix.languages.cpp.semantics.symbols import Namespace

_BRACES_ALIKE = bytes.maketrans(b"}", b"{")
_OPENING = re.compile(rb'(?P<inline>inline\s+)?namespace\b\s*(?P<names>[\w:\s]*)\Z|extern\s*"[^"]*"\s*\Z')
_DIRECTIVE = re.compile(rb"using\s+namespace\s+([^;]*)")
_SHOWS_ITS_NAMES = re.compile(rb"\b(?:enum|namespace)\b")


@dataclass
class Survey:
    openings: dict[int, Namespace] = field(default_factory=dict)
    """By the offset of each name in a `namespace NAME {` that is under no condition."""
    directives: set[tuple[Namespace, bytes, bool]] = field(default_factory=set)
    """Each `using namespace` outside functions: where it stands, what it names, and whether it is under a condition."""
    bodies: array[int] = field(default_factory=lambda: array("I"))
    """Where each outermost class, function and initializer starts and ends."""

    def is_in_a_body(self, offset: int) -> bool:
        return bisect_right(self.bodies, offset) % 2 == 1


class WordIndex:
    """The headers that have a word, of those that were added."""

    def __init__(self, words_of: Callable[[Outline], set[bytes]]) -> None:
        self._words_of = words_of
        self._added: set[Outline] = set()
        self._naming: dict[bytes, list[Outline]] = defaultdict(list)

    def add(self, outlines: Iterable[Outline]) -> None:
        for outline in set(outlines) - self._added:
            for word in self._words_of(outline):
                self._naming[word].append(outline)
            self._added.add(outline)

    def naming(self, word: str) -> Sequence[Outline]:
        return self._naming.get(longest_word(word.encode()), ())


def exposed_words(outline: Outline) -> set[bytes]:
    """Those at namespace level."""
    code = outline.code_without_directives
    edges = [0, *survey(outline).bodies, len(code)]
    return words_in(b" ".join(code[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)))


def all_words(outline: Outline) -> set[bytes]:
    return words_in(outline.code)


@lru_cache(maxsize=MOST_SOURCES_SHARED)
def survey(outline: Outline) -> Survey:
    """Where the braces do not pair up, as when two `#if` branches each open one, anything may stand anywhere."""
    return _by_braces(outline) or Survey(directives={((), b"", True)} if _DIRECTIVE.search(outline.code) else set())


def _by_braces(outline: Outline) -> Survey | None:
    code, found = outline.code_without_directives, Survey()
    around: list[Namespace] = [()]
    braces, start = _braces(code), 0
    for at in braces:
        _note_directives(found, outline, Span(start, at), around[-1])
        head = max(start, code.rfind(b";", start, at))
        start = at + 1
        if code[at] == ord("}"):
            around.pop()
            if not around:
                return None
        elif opening := _OPENING.search(code, head, at):
            around.append(_note_opening(found, outline, opening, around[-1]))
        else:
            end = _skip_body(code, braces)
            if end is None:
                return None
            if not _SHOWS_ITS_NAMES.search(code, head, at):
                found.bodies.extend((at, end))
            start = end + 1
    _note_directives(found, outline, Span(start, len(code)), around[-1])
    return found if len(around) == 1 else None


def _note_directives(found: Survey, outline: Outline, within: Span, namespace: Namespace) -> None:
    for used in _DIRECTIVE.finditer(outline.code_without_directives, *within):
        found.directives.add((namespace, used[1].strip(), _is_conditional(outline, used.start())))


def _note_opening(found: Survey, outline: Outline, opening: re.Match[bytes], outer: Namespace) -> Namespace:
    """Gives the namespace that it leads into."""
    if opening["inline"] or not opening["names"]:
        return outer
    path = outer
    for word in re.finditer(rb"\w+", opening["names"]):
        path = (*path, word[0].decode())
        if not _is_conditional(outline, opening.start()):
            found.openings[opening.start("names") + word.start()] = path
    return path


def _is_conditional(outline: Outline, offset: int) -> bool:
    return any(outline.branches_around(offset))


def _skip_body(code: bytes, braces: Iterator[int]) -> int | None:
    """Takes braces up to the one that closes a body which has just been opened, and gives its offset."""
    depth = 1
    for at in braces:
        depth += 1 if code[at] == ord("{") else -1
        if depth == 0:
            return at
    return None


def _braces(code: bytes) -> Iterator[int]:
    marks, at = code.translate(_BRACES_ALIKE), -1
    while (at := marks.find(b"{", at + 1)) >= 0:
        yield at
