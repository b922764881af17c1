"""Cuts one of our helper headers down to what some code uses. It relies on their layout: one declaration a line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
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
    commented: str
    words: frozenset[str]
    names: frozenset[str]
    """What it declares; none if it is always kept. A name that ends in `*` stands for all that begin so."""
    is_structure: bool = False


def pruned(header: bytes, code: bytes, present: bytes = b"") -> str:
    """Without comments and include guard, and without what an earlier cut, `present`, declares already."""
    pieces = [piece for piece in _pieces(header) if piece.text]
    earlier = _pieces(present)
    undefined = {name for piece in pieces if piece.text.startswith("#undef") for name in piece.names}
    known = {name for piece in earlier for name in piece.names} - undefined
    old_texts = {piece.text for piece in earlier if not piece.names and not piece.is_structure}
    pieces = [piece for piece in pieces if known.isdisjoint(piece.names) and piece.text not in old_texts]
    used = used_names(code)
    if not any(_declares_any(piece, used) for piece in pieces):
        return ""
    return _without_empty_blocks("".join(piece.text for piece in _needed(pieces, used)))


def trimmed(header: bytes, used: set[str]) -> bytes:
    """Still a header, with its comments and its guard."""
    text = _without_empty_blocks("".join(piece.commented for piece in _needed(_pieces(header), used)))
    return text.encode()


def used_names(code: bytes) -> set[str]:
    """Only macros, their first argument, qualified names and the suffix of a string can be ours."""
    found = re.findall(rb'\bportfix(?:\s*::\s*\w+)+|\b[A-Z]+_\w+(?:\(__\w+)?|"_\w+', code)
    return {word.decode() for name in found for word in re.findall(rb"\w+", name)}


def declared_names(header: bytes) -> set[str]:
    return {name for piece in _pieces(header) for name in piece.names}


def _declares_any(piece: _Piece, used: set[str]) -> bool:
    stems = tuple(name[:-1] for name in piece.names if name.endswith("*"))
    return not used.isdisjoint(piece.names) or bool(stems and any(word.startswith(stems) for word in used))


def _needed(pieces: Sequence[_Piece], wanted: set[str]) -> list[_Piece]:
    used = set(wanted)
    while True:
        kept = [piece for piece in pieces if not piece.names or _declares_any(piece, used)]
        if not (more := {word for piece in kept for word in piece.words} - used):
            return kept
        stems = tuple(word for word in more if word.isupper() and word.endswith("_"))  # Of macros that are pasted.
        used |= more | {name for piece in pieces for name in piece.names if name.startswith(stems)}


def _without_empty_blocks(text: str) -> str:
    while (shorter := _EMPTY_BLOCKS[0].sub("", _EMPTY_BLOCKS[1].sub("", text))) != text:
        text = shorter
    return text


@cache
def _pieces(text: bytes) -> list[_Piece]:
    outline, pieces = Outline(Source(Path("helper.h"), text)), []
    guard = outline.guard
    of_guard = {guard.directive, outline.directives[1], guard.conditional.endif} if guard else set()
    for span, directive in _extents(outline):
        tokens, commented = outline.tokens(span), text[slice(*span)].decode()
        is_edge = bool(_BLOCK_EDGE.fullmatch(outline.code, *span))
        is_structure = is_edge or bool(directive and directive.keyword in (*OPENING, *CONTINUING, "endif"))
        if directive in of_guard or not tokens:
            pieces.append(_Piece("", commented, frozenset(), frozenset(), True))
            continue
        names = () if is_structure else _declared_by_directive(directive) if directive else _declared(tokens, outline)
        # A member's name says nothing of what is needed.
        after = pairwise(["", *(token.text for token in tokens)])
        words = frozenset(() if is_edge else (word for before, word in after if before not in (".", "->")))
        pieces.append(_Piece(_without_comments(outline, span), commented, words, frozenset(names), is_structure))
    return pieces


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


def _declared_by_directive(directive: Directive) -> list[str]:
    if isinstance(directive, Macro):
        return [directive.name]
    return [directive.tokens[0].text] if directive.keyword == "undef" else []


def _declared(tokens: list[Token], outline: Outline) -> list[str]:
    """The use of a macro declares what it gives for the parameters that are called `name` or `..._name`."""
    words = list(_outside_angles(tokens))
    if words[:2] == ["enum", "class"]:
        return [words[2]]
    if words[0] == "enum":
        return [word for before, word in pairwise(words) if before in ("enum", "{", ",") and word.isidentifier()]
    if words[0].isupper() and words[1] == "(":
        if not (macro := next((item for item in outline.macros if item.name == words[0]), None)):
            return []
        given = zip(macro.parameters or (), lexer.split_at(tokens[2:-1], ","), strict=False)
        is_pasted = b"name##" in outline.code[slice(*macro.body)]
        return [argument[0].text + "*" * is_pasted for parameter, argument in given if parameter.endswith("name")]
    if words[0] in ("struct", "class", "using", "namespace"):
        return [words[1]]
    ends = ("(", "=", ";", "[")
    named = (word for word, after in pairwise(words) if after in ends and word.isidentifier())
    return [word for word in named if word not in _NOT_A_NAME][:1]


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
