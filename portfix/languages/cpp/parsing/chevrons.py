"""Finds the brackets of kernel launches, which the C++ grammar does not know."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from portfix.core.model import Span
from portfix.languages.cpp import lexer

_OPENING = re.compile(rb"<\s*<\s*<")
_CLOSING_OR_BRACKET = re.compile(rb">\s*>\s*>(?=\s*\()|[][(){};]")
_LONGEST_CONFIGURATION = 4096


@dataclass(frozen=True)
class Chevrons:
    """`<<<...>>>`, or the same with spaces between the chevrons."""

    opening: Span
    closing: Span

    @property
    def start_byte(self) -> int:
        return self.opening.start_byte

    @property
    def end_byte(self) -> int:
        return self.closing.end_byte


def find_chevrons(code: bytes) -> Iterator[Chevrons]:
    for opening in _OPENING.finditer(code):
        if code.endswith(b"operator", 0, lexer.skip_space_backwards(code, opening.start())):
            continue
        if closing := _closing(code, opening.end()):
            yield Chevrons(Span(*opening.span()), closing)


def _closing(code: bytes, start: int) -> Span | None:
    depth = 0
    for found in _CLOSING_OR_BRACKET.finditer(code, start, start + _LONGEST_CONFIGURATION):
        if found[0] in (b"(", b"[", b"{"):
            depth += 1
        elif found[0] in (b")", b"]", b"}"):
            depth -= 1
        if depth < 0 or found[0] == b";":
            return None
        if depth == 0 and found[0].startswith(b">") and not _leaves_templates_open(code[start : found.start()]):
            return Span(*found.span())
    return None


def _leaves_templates_open(configuration: bytes) -> bool:
    """As in `k<<<f<A<B<int>>>(n), 64>>>()`, where the first `>>>` closes three templates."""
    angles = configuration.replace(b"->", b"").replace(b"<<", b"")
    return angles.count(b"<") - angles.count(b">") >= 3
