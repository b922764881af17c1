"""Cuts one of our helper headers down to what some code uses. It relies on their layout: one declaration a line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from portfix.core.model import Span
from portfix.core.source import Source
from portfix.languages.cpp import lexer
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.preprocessing.outline import CONTINUING, OPENING, Directive, Macro, Outline

_BLOCK_EDGE = re.compile(rb'\s*(?:(?:namespace \w+|extern " *") \{|\})\s*')
_EMPTY_BLOCKS = (
    re.compile(r'^(?:namespace \w+|extern "C\+\+") \{\n\}\n', re.MULTILINE),
    re.compile(r"^#if.*\n(?:#el.*\n)*#endif\n", re.MULTILINE),
)
_NOT_A_NAME = frozenset({"__attribute__", "decltype", "alignas", "class"})


class _Piece(NamedTuple):
    text: str
    words: frozenset[str]
    name: str | None
    """What it declares; None if it is always kept."""
    is_structure: bool = False


def pruned(header: bytes, code: bytes, present: bytes = b"") -> str:
    """Without comments and include guard, and without what an earlier cut, `present`, declares already."""
    pieces = list(_pieces(header))
    earlier = list(_pieces(present))
    undefined = {piece.name for piece in pieces if piece.text.startswith("#undef")}
    known = {piece.name for piece in earlier} - undefined - {None}
    old_texts = {piece.text for piece in earlier if piece.name is None and not piece.is_structure}
    pieces = [piece for piece in pieces if piece.name not in known and piece.text not in old_texts]
    used = _used_names(code)
    if not any(piece.name in used for piece in pieces):
        return ""
    while more := {word for piece in pieces if piece.name in (None, *used) for word in piece.words} - used:
        used |= more
        stems = tuple(word for word in more if word.endswith("_"))  # Of names that are pasted together.
        used |= {piece.name for piece in pieces if piece.name and piece.name.startswith(stems)}
    text = "".join(piece.text for piece in pieces if piece.name is None or piece.name in used)
    while (shorter := _EMPTY_BLOCKS[0].sub("", _EMPTY_BLOCKS[1].sub("", text))) != text:
        text = shorter
    return text


def _used_names(code: bytes) -> set[str]:
    """Only macros and qualified names can be ours."""
    found = re.findall(rb"\bportfix(?:\s*::\s*\w+)+|\b[A-Z]+_\w+", code)
    return {word.decode() for name in found for word in re.findall(rb"\w+", name)}


def _pieces(text: bytes) -> Iterator[_Piece]:
    outline = Outline(Source(Path("helper.h"), text))
    guard = outline.guard
    left_out = {guard.directive, outline.directives[1], guard.conditional.endif} if guard else set()
    for span, directive in _extents(outline):
        tokens = outline.tokens(span)
        if tokens and directive not in left_out:
            is_edge = bool(_BLOCK_EDGE.fullmatch(outline.code, *span))
            is_structure = is_edge or bool(directive and directive.keyword in (*OPENING, *CONTINUING, "endif"))
            name = None if is_structure else _declared_by_directive(directive) if directive else _declared(tokens)
            words = frozenset(() if is_edge else (token.text for token in tokens if token.is_word))
            yield _Piece(_without_comments(outline, span), words, name, is_structure)


def _extents(outline: Outline) -> Iterator[tuple[Span, Directive | None]]:
    code, start = outline.code_without_directives, 0
    for line in re.finditer(rb"[^\n]*\n", outline.code):
        so_far = code[start : line.end()].strip()
        directive = None if so_far else outline.directive_at(lexer.skip_space(outline.code, start))
        is_balanced = all(so_far.count(pair[:1]) == so_far.count(pair[1:]) for pair in (b"{}", b"()"))
        is_whole = is_balanced and (so_far.endswith((b";", b"}")) or re.fullmatch(rb"(?s)[A-Z_]+\(.*\)", so_far))
        if is_whole or _BLOCK_EDGE.fullmatch(so_far) or (directive and directive.start_byte < line.end()):
            yield Span(start, line.end()), directive
            start = line.end()


def _declared_by_directive(directive: Directive) -> str | None:
    if isinstance(directive, Macro):
        return directive.name
    return directive.tokens[0].text if directive.keyword == "undef" else None


def _declared(tokens: list[Token]) -> str | None:
    """None for what declares several names: an enum, or a macro's expansion."""
    words = list(_outside_angles(tokens))
    if words[:2] == ["enum", "class"]:
        return words[2]
    if words[0] == "enum" or (words[0].isupper() and words[1] == "("):
        return None
    if words[0] in ("struct", "class", "using", "namespace"):
        return words[1]
    ends = ("(", "=", ";", "[")
    return next((word for word, after in pairwise(words) if after in ends and word not in _NOT_A_NAME), None)


def _outside_angles(tokens: Iterable[Token]) -> Iterator[str]:
    """Without template heads and arguments, and without attributes."""
    depth, in_attribute = 0, False
    for token in tokens:
        opening, closing = ("(", ")") if in_attribute else ("<", ">")
        change = token.text.count(opening) - token.text.count(closing)
        depth += change
        in_attribute = token.text == "__attribute__" or (in_attribute and depth > 0)
        if not depth and not change and token.text not in ("template", "__attribute__"):
            yield token.text


def _without_comments(outline: Outline, span: Span) -> str:
    text = bytearray(outline.source.text[slice(*span)])
    for start, end in reversed(outline.comments):
        if span.start_byte <= start and end <= span.end_byte:
            del text[start - span.start_byte : end - span.start_byte]
    return "".join(f"{line.rstrip()}\n" for line in text.decode().splitlines() if line.strip())
