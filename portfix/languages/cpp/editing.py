"""Edits that leave tidy code, whatever stands round them."""

from __future__ import annotations

from tree_sitter import Node

from portfix.core.model import Edit, Span, Spanned
from portfix.languages.cpp import syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.preprocessing.placement import add_include
from portfix.languages.cpp.semantics.symbols import Kind
from portfix.languages.cpp.syntax import field

_BLANKS = (b" ", b"\t")
_PRIMARY = frozenset(
    {
        *syntax.NAMES,
        *syntax.LITERALS,
        "parenthesized_expression",
        "call_expression",
        "field_expression",
        "subscript_expression",
    }
)


def removal(where: Spanned, file: CppFile) -> Edit:
    """Deletes a word together with the space before it, or with its line if it has that to itself."""
    source, start, end = file.source, where.start_byte, where.end_byte
    line_start, line_end = source.line_at(start).start_byte, source.line_at(end).end_byte
    before, after = source.text[line_start:start], source.text[end:line_end]
    if not before.strip() and after.strip() == (b"\\" if file.macro_around(where) else b""):
        return Edit(line_start, source.next_line_start(end), "")
    if not before.strip():
        return Edit(start, end + len(after) - len(after.lstrip()), "")
    if after[:1].isalnum() or after[:1] == b"_":
        return Edit(start, end, "" if before.endswith(_BLANKS) else " ")
    return Edit(start - len(before) + len(before.rstrip()), end, "")


def fitted(expression: str, place: Node, file: CppFile) -> str:
    """An expression of low precedence, in parentheses unless it can stand in a node's place without."""
    macro = file.macro_around(place)
    is_open_ended = macro is not None and place.end_byte == macro.body.end_byte
    if is_open_ended or not syntax.is_delimited(place) or _may_go_to_a_macro(place, file):
        return f"({expression})"
    return expression


def _may_go_to_a_macro(argument: Node, file: CppFile) -> bool:
    """A macro may put its argument next to any operator, and an unknown name may be a macro."""
    listed = argument.parent
    call = listed.parent if listed and listed.type == "argument_list" else None
    if call is None or call.type != "call_expression" or syntax.cast_parts(call):
        return False
    function = field(call, "function")
    if function is None or file.macros_at(syntax.spelling(function), argument):
        return True
    return not any(symbol.kind is Kind.FUNCTION for symbol in file.resolve(function).symbols)


def as_operand(node: Node, file: CppFile) -> str:
    """A node's text, in parentheses unless any operator could be put next to it."""
    symbols = file.resolve(node).symbols if node.type == "identifier" else ()
    is_opaque = any(symbol.kind is Kind.MACRO_PARAMETER for symbol in symbols) or any(
        body is None or body.type not in _PRIMARY for _, body in file.expansions(node)
    )
    is_negative = file.text(node).startswith("-")
    return file.text(node) if node.type in _PRIMARY and not is_opaque and not is_negative else f"({file.text(node)})"


def not_on_amd(lines: Spanned, file: CppFile) -> tuple[Edit, Edit]:
    """Puts `#ifndef __HIP__` round the whole lines of a span."""
    first, last = file.source.line_at(lines.start_byte), file.source.line_at(lines.end_byte)
    if comment := file.outline.comment_over(Span(last.end_byte, last.end_byte + 1)):
        last = file.source.line_at(comment.end_byte)
    return Edit.before(first, "#ifndef __HIP__\n"), Edit.after(last, "\n#endif")


def ensure_include(file: CppFile, header: str, used_at: Spanned) -> list[Edit]:
    """The edit that includes `<header>` or `"header"`, unless the file does so before a place, under no condition."""
    for include in file.outline.includes:
        is_in_time = include.start_byte < used_at.start_byte and include.branch in (None, file.outline.guard)
        if is_in_time and include.name == header.strip('<>"'):
            return []
    return [add_include(file.outline, header, used_at.start_byte)]
