"""Finds the strings that C++ code hands to hiprtc or NVRTC, by following them back from the call."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from typing import NamedTuple

from tree_sitter import Node

from portfix.core.model import Edit, Span
from portfix.core.source import Source
from portfix.languages.cpp import syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.semantics import own_names
from portfix.languages.cpp.semantics.names import names_in
from portfix.languages.cpp.semantics.symbols import Kind, Symbol
from portfix.languages.cpp.semantics.values import values_in
from portfix.languages.cpp.syntax import field
from portfix.languages.literals import (
    BUILT_AT_RUN_TIME,
    Hole,
    KernelString,
    Literal,
    Quote,
    escaped,
    without_shared_literals,
)

_COMPILERS = {"hiprtcCreateProgram": ".hip", "nvrtcCreateProgram": ".cu"}
_KERNEL_IN_A_STRING = re.compile(rb'"(?<!extern "C")[^"\n]*__global__')
_RAW_OPENING = re.compile(rb'\w*R"([^\s()\\]*)\(')
_RAW_STRING = re.compile(rb'R"[^\s()\\]{0,16}\(')
_ESCAPE = re.compile(rb"""\\(?:\r\n?|[\n\\'"?abfnrtv]|[0-7]{1,3}|x[\da-fA-F]{2})""")
_MOST_ALTERNATIVES = 16


class _Piece(NamedTuple):
    owner: ParsedFile
    literal: Literal


_Text = tuple[_Piece | Hole, ...]
_UNKNOWN: list[_Text] = [(Hole(),)]


def may_hold_kernels(source: Source) -> bool:
    """A test that needs no lexing."""
    text = source.text
    if source.holds(b"rtcCreateProgram"):
        return True
    return source.holds(b"__global__") and bool(_RAW_STRING.search(text) or _KERNEL_IN_A_STRING.search(text))


def find(file: ParsedFile) -> list[KernelString]:
    if not may_hold_kernels(file.source):
        return []
    root = file.project.tree.root(file.path)
    found = []
    for suffix, text in file.project.memo(("kernel strings", root), lambda: list(_compiled_texts(file))):
        owners = {part.owner.path for part in text if isinstance(part, _Piece)}
        if file.path in owners:
            parts = tuple(_as_seen_from(file, part) for part in text)
            is_for_nvrtc = suffix == ".cu"  # The toolkit's NVRTC compiles as its nvcc does.
            found.append(KernelString(parts, suffix, _doubt(text, len(owners)), is_built_like_a_file=is_for_nvrtc))
    return without_shared_literals(found)


def unread(file: ParsedFile) -> list[Span]:
    codes = (arguments[1] for call in file.calls(*_COMPILERS) if len(arguments := syntax.arguments(call)) > 1)
    return [Span(*code.byte_range) for code in codes if not _has_a_literal(_texts(file, code, frozenset()))]


def _has_a_literal(texts: list[_Text]) -> bool:
    return any(isinstance(part, _Piece) for text in texts for part in text)


def _as_seen_from(file: ParsedFile, part: _Piece | Hole) -> Literal | Hole | bytes:
    """Of another file's literal there is only the text, which cannot be edited."""
    if isinstance(part, Hole):
        return part
    return part.literal if part.owner.path == file.path else part.literal.text


def _doubt(text: _Text, files: int) -> str:
    if any(isinstance(part, Hole) for part in text):
        return BUILT_AT_RUN_TIME
    return "the string is spread over several files" if files > 1 else ""


def _compiled_texts(near: ParsedFile) -> Iterator[tuple[str, _Text]]:
    for name, suffix in _COMPILERS.items():
        for file, code in near.passed_to(name, 1):
            for text in _texts(file, code, frozenset()):
                yield suffix, text


def _texts(file: ParsedFile, node: Node | None, seen: frozenset[Node]) -> list[_Text]:
    """Each text that an expression may stand for."""
    if node is None or node in seen:
        return _UNKNOWN
    node, seen = syntax.unparenthesized(node), seen | {node}
    if node.type == "string_literal":
        return [(_Piece(file, _literal(file, node)),)]
    if node.type == "concatenated_string" or (node.type == "binary_expression" and syntax.operator(node) == "+"):
        return _joined([_texts(file, part, seen) for part in node.named_children])
    if node.type == "conditional_expression":
        return _texts_of_any(((file, part) for part in node.named_children[1:]), seen)
    if expansions := file.expansions(node):
        return _texts_of_any(expansions, seen)
    if node.type in syntax.NAMES:
        texts = [text for symbol in names_in(file).resolve(node).symbols for text in _values(symbol, seen)]
        return texts[:_MOST_ALTERNATIVES] or _UNKNOWN
    return _through_call(file, node, seen)


def _texts_of_any(alternatives: Iterable[tuple[ParsedFile, Node | None]], seen: frozenset[Node]) -> list[_Text]:
    return [text for file, node in alternatives for text in _texts(file, node, seen)]


def _through_call(file: ParsedFile, node: Node, seen: frozenset[Node]) -> list[_Text]:
    function, arguments = field(node, "function"), syntax.arguments(node)
    if cast := syntax.cast_parts(node):
        return _texts(file, cast[1], seen)
    if function is None:
        return _UNKNOWN
    if (method := field(function, "field")) and syntax.spelling(method) in ("c_str", "data"):
        return _texts(file, field(function, "argument"), seen)
    if len(arguments) == 1 and own_names.refers_to(file, function, "std::string"):
        return _texts(file, arguments[0], seen)
    callees = names_in(file).resolve(function).symbols if function.type in syntax.NAMES else ()
    return _texts_of_any(_returned_by(callees), seen) or _UNKNOWN


def _returned_by(functions: Iterable[Symbol]) -> Iterator[tuple[ParsedFile, Node | None]]:
    for function in functions:
        for statement in syntax.descendants(function.declaration, "return_statement"):
            yield function.file, syntax.first_child(statement)


def _values(symbol: Symbol, seen: frozenset[Node]) -> list[_Text]:
    file = symbol.file
    if symbol.kind is Kind.PARAMETER:
        return _texts_of_any(_passed_for(symbol), seen)
    texts = _texts(file, symbol.initial_value, seen)
    is_local = syntax.enclosing(symbol.node, "compound_statement") is not None
    if is_local and any(map(_may_change, values_in(file).uses(symbol))):
        return _joined([texts, _UNKNOWN])
    return texts


def _may_change(use: Node) -> bool:
    parent = use.parent
    if method := field(parent, "field"):
        return syntax.spelling(method) not in ("c_str", "data", "size", "length", "empty")
    return parent is not None and parent.type == "assignment_expression" and field(parent, "left") == use


def _passed_for(parameter: Symbol) -> Iterator[tuple[ParsedFile, Node]]:
    function = parameter.file.function_around(parameter.node)
    name = syntax.function_name(function) if function else None
    if function is None or name is None or parameter.declaration not in syntax.parameters(function):
        return
    place = syntax.parameters(function).index(parameter.declaration)
    yield from parameter.file.passed_to(name.parts[-1], place)


def _joined(operands: list[list[_Text]]) -> list[_Text]:
    choices = islice(product(*operands), _MOST_ALTERNATIVES)
    return [tuple(chain.from_iterable(texts)) for texts in choices]


def _literal(file: ParsedFile, node: Node) -> Literal:
    host, (start, end) = file.source.text, node.byte_range
    if raw := _RAW_OPENING.match(host, start):
        body = Span(raw.end(), end - len(raw[1]) - 2)
        return Literal.decode(host, body, None, _meaning, _raw_quoting(host, raw, body))
    line_break = _line_break(file, node)
    body = Span(host.index(b'"', start) + 1, end - 1)
    return Literal.decode(host, body, _ESCAPE, _meaning, lambda text: (escaped(text, '"', line_break), ()))


def _line_break(file: ParsedFile, literal: Node) -> str:
    """How new text in an ordinary literal goes on to the next line, in the manner of what is there."""
    source, (start, end) = file.source, literal.byte_range
    if not source.text[source.line_at(start).start_byte : start].strip():
        indent = source.indent_at(start)
    elif literal.parent and literal.parent.type == "concatenated_string":
        indent = " " * (source.position(start)[1] - 1)
    else:
        return "\\\n" if b"\n" in source.text[start:end] else ""
    ending = " \\" if file.macro_around(literal) else ""
    return f'"{ending}\n{indent}"'


def _raw_quoting(host: bytes, opening: re.Match[bytes], body: Span) -> Quote:
    """Text that would end the literal makes its delimiter longer."""

    def spell(text: str) -> tuple[str, tuple[Edit, ...]] | None:
        if f'){opening[1].decode()}"' not in text:
            return text, ()
        if b")portfix" in host[slice(*body)] or len(opening[1]) > 8:
            return None
        return text, (Edit(opening.start(1), opening.start(1), "portfix"), Edit(body[1] + 1, body[1] + 1, "portfix"))

    return spell


def _meaning(escape: bytes) -> bytes:
    if escape[1:2] in b"\r\n":
        return b""
    return b"?" if escape == rb"\?" else codecs.decode(escape, "unicode_escape").encode()
