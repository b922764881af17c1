"""Cuts one of our helper headers down to what some code uses. Each of their declarations has to begin a line."""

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
_EMPTY_NAMESPACE = re.compile(r'^(?:namespace \w+|extern "C\+\+") \{\n\}\n', re.MULTILINE)
_EMPTY_CONDITIONAL = re.compile(r"^#if.*\n(?:#el.*\n)*#endif\n", re.MULTILINE)
_MACRO_USE = re.compile(rb"[A-Z_]+\(.*\)", re.DOTALL)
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
    pieces = _not_yet_in(_pieces(present), [piece for piece in _pieces(header) if piece.text])
    used = used_names(code)
    if not any(_declares_any(piece, used) for piece in pieces):
        return ""
    return _without_empty_blocks("".join(piece.text for piece in _needed(pieces, used)))


def _not_yet_in(earlier: Sequence[_Piece], pieces: Sequence[_Piece]) -> list[_Piece]:
    """A macro that the header undefines at its end is gone from the earlier cut too, and has to come again."""
    undefined = _names_of(piece for piece in pieces if piece.text.startswith("#undef"))
    known = _names_of(earlier) - undefined
    old_texts = {piece.text for piece in earlier if not piece.names and not piece.is_structure}
    return [piece for piece in pieces if known.isdisjoint(piece.names) and piece.text not in old_texts]


def trimmed(header: bytes, used: set[str]) -> bytes:
    """Still a header, with its comments and its guard. `used` may hold what an earlier release of it declared."""
    declared = declared_names(header)
    former_stems = _stems(used - declared)
    wanted = used | {name for name in declared if name.startswith(former_stems)}
    text = "".join(piece.commented for piece in _without_empty_conditionals(_needed(_pieces(header), wanted)))
    return _without_empty_blocks(text).encode()


def used_names(code: bytes) -> set[str]:
    """Only macros, their first argument, qualified names and the suffix of a string can be ours."""
    found = re.findall(rb'\bportfix(?:\s*::\s*\w+)+|\b[A-Z]+_\w+(?:\(__\w+)?|"_\w+', code)
    return {word.decode() for name in found for word in re.findall(rb"\w+", name)}


def declared_names(header: bytes) -> set[str]:
    return _names_of(_pieces(header))


def _names_of(pieces: Iterable[_Piece]) -> set[str]:
    return {name for piece in pieces for name in piece.names}


def _stems(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name.removesuffix("*") for name in names if name.endswith("*"))


def _declares_any(piece: _Piece, used: set[str]) -> bool:
    if not used.isdisjoint(piece.names):
        return True
    stems = _stems(piece.names)
    return bool(stems) and any(word.startswith(stems) for word in used)


def _needed(pieces: Sequence[_Piece], wanted: set[str]) -> list[_Piece]:
    """The pieces that declare what is wanted, with all that those use in turn."""
    declared = _names_of(pieces)
    used = set(wanted)
    while True:
        kept = [piece for piece in pieces if not piece.names or _declares_any(piece, used)]
        new_words = {word for piece in kept for word in piece.words} - used
        if not new_words:
            return kept
        used |= new_words | _pasted_macros(new_words, declared)


def _pasted_macros(words: set[str], declared: set[str]) -> set[str]:
    """`PARAMETERS_##count` may be any macro whose name begins so."""
    beginnings = tuple(word for word in words if word.isupper() and word.endswith("_"))
    return {name for name in declared if name.startswith(beginnings)}


def _without_empty_conditionals(pieces: Iterable[_Piece]) -> list[_Piece]:
    """The comments above them go too."""
    kept: list[_Piece] = []
    for piece in pieces:
        opening = len(kept) - 1
        while opening >= 0 and kept[opening].text.startswith("#el"):
            opening -= 1
        if piece.text.startswith("#endif") and opening >= 0 and kept[opening].text.startswith("#if"):
            del kept[opening:]
        else:
            kept.append(piece)
    return kept


def _without_empty_blocks(text: str) -> str:
    while True:
        shorter = _EMPTY_NAMESPACE.sub("", _EMPTY_CONDITIONAL.sub("", text))
        if shorter == text:
            return text
        text = shorter


@cache
def _pieces(text: bytes) -> list[_Piece]:
    outline = Outline(Source(Path("helper.h"), text))
    guard = outline.guard
    of_guard = {guard.directive, outline.directives[1], guard.conditional.endif} if guard else set()
    pieces = []
    for span, directive in _extents(outline):
        if directive in of_guard or not outline.tokens(span):
            pieces.append(_Piece("", text[slice(*span)].decode(), frozenset(), frozenset(), is_structure=True))
        else:
            pieces.append(_piece(outline, span, directive))
    return pieces


def _piece(outline: Outline, span: Span, directive: Directive | None) -> _Piece:
    text = _without_comments(outline, span)
    commented = outline.source.text[slice(*span)].decode()
    if _BLOCK_EDGE.fullmatch(outline.code, *span):
        return _Piece(text, commented, frozenset(), frozenset(), is_structure=True)

    tokens = outline.tokens(span)
    words = _words(tokens)
    if directive and directive.keyword in (*OPENING, *CONTINUING, "endif"):
        return _Piece(text, commented, words, frozenset(), is_structure=True)
    names = _declared_by_directive(directive) if directive else _declared(tokens, outline)
    return _Piece(text, commented, words, frozenset(names))


def _words(tokens: Sequence[Token]) -> frozenset[str]:
    """Without the names of members, which say nothing of what is needed."""
    texts = ["", *(token.text for token in tokens)]
    return frozenset(word for before, word in pairwise(texts) if before not in (".", "->"))


def _extents(outline: Outline) -> Iterator[tuple[Span, Directive | None]]:
    """Each declaration, directive and edge of a block, with the comments and blank lines before it."""
    start = 0
    for line in re.finditer(rb"[^\n]*\n", outline.code):
        so_far = outline.code_without_directives[start : line.end()].strip()
        directive = None if so_far else outline.directive_at(lexer.skip_space(outline.code, start))
        has_reached_directive = directive is not None and directive.start_byte < line.end()
        if has_reached_directive or _is_whole(so_far) or _BLOCK_EDGE.fullmatch(so_far):
            yield Span(start, line.end()), directive
            start = line.end()


def _is_whole(declaration: bytes) -> bool:
    if declaration.count(b"{") != declaration.count(b"}") or declaration.count(b"(") != declaration.count(b")"):
        return False
    return declaration.endswith((b";", b"}")) or bool(_MACRO_USE.fullmatch(declaration))


def _declared_by_directive(directive: Directive) -> list[str]:
    if isinstance(directive, Macro):
        return [directive.name]
    return [directive.tokens[0].text] if directive.keyword == "undef" else []


def _declared(tokens: list[Token], outline: Outline) -> list[str]:
    words = list(_outside_angles(tokens))
    if words[:2] == ["enum", "class"]:
        return [words[2]]
    if words[0] == "enum":
        return [word for before, word in pairwise(words) if before in ("enum", "{", ",") and word.isidentifier()]
    if words[0].isupper() and words[1] == "(":
        return _declared_by_macro_use(tokens, words[0], outline)
    if words[0] in ("struct", "class", "using", "namespace"):
        return [words[1]]
    for word, after in pairwise(words):
        if after in ("(", "=", ";", "[") and word.isidentifier() and word not in _NOT_A_NAME:
            return [word]
    return []


def _declared_by_macro_use(tokens: list[Token], name: str, outline: Outline) -> list[str]:
    """What it gives for the parameters that are called `name` or `..._name`, with what the macro pastes to those."""
    macro = next((item for item in outline.macros if item.name == name), None)
    if macro is None:
        return []
    body = outline.code[slice(*macro.body)].decode()
    ending = "*" if "name##" in body else ""
    arguments = lexer.split_at(tokens[2:-1], ",")
    names = []
    for parameter, argument in zip(macro.parameters or (), arguments, strict=False):
        if parameter.endswith("name"):
            beginning = "__" if f"__##{parameter}" in body else ""
            names.append(beginning + argument[0].text + ending)
    return names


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
