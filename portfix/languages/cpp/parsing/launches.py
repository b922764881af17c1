"""Kernel launch brackets, which the C++ grammar does not know."""

from __future__ import annotations

import re
from dataclasses import dataclass

from portfix.core.model import Span
from portfix.languages.cpp import lexer
from portfix.languages.cpp.preprocessing.outline import Outline

TRIGGERS = (b"<<", b"< <")
"""For a rule about launches."""
_OPENING = re.compile(rb"<\s*<\s*<")
_CLOSING_OR_BRACKET = re.compile(rb">\s*>\s*>(?=\s*\()|[][(){};]")
_LONGEST_CONFIGURATION = 4096


@dataclass(frozen=True)
class Launch:
    """`<<<...>>>`, or the same with spaces between the chevrons."""

    opening: Span
    closing: Span

    @property
    def start_byte(self) -> int:
        return self.opening.start_byte

    @property
    def end_byte(self) -> int:
        return self.closing.end_byte


def find_launches(outline: Outline) -> list[Launch]:
    code = outline.code
    launches: list[Launch] = []
    for opening in _OPENING.finditer(code):
        if code.endswith(b"operator", 0, lexer.skip_space_backwards(code, opening.start())):
            continue
        depth = 0
        for found in _CLOSING_OR_BRACKET.finditer(code, opening.end(), opening.end() + _LONGEST_CONFIGURATION):
            if found[0].startswith(b">") and depth == 0:
                inside = code[opening.end() : found.start()].replace(b"->", b"").replace(b"<<", b"")
                if inside.count(b"<") - inside.count(b">") >= 3:
                    continue  # As in `k<<<f<A<B<int>>>(n), 64>>>()`, these close templates.
                launches.append(Launch(Span(*opening.span()), Span(*found.span())))
                break
            depth += (found[0] in (b"(", b"[", b"{")) - (found[0] in (b")", b"]", b"}"))
            if depth < 0 or found[0] == b";":
                break
    return launches
