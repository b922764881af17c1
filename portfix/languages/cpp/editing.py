"""Edits that leave tidy code, whatever stands round them."""

from __future__ import annotations

from tree_sitter import Node

from portfix.core.model import Edit, Span, Spanned
from portfix.languages.cpp import syntax
from portfix.languages.cpp.file import CppFile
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
    parent = place.parent
    macro = file.macro_around(place)
    is_open_ended = macro is not None and place.end_byte == macro.body.end_byte
    if parent is None or is_open_ended or not syntax.is_delimited(place):
        return f"({expression})"
    if parent.type == "argument_list" and parent.parent and parent.parent.type == "call_expression":
        # A macro may put its argument next to any operator, and an unknown name may be a macro.
        function = field(parent.parent, "function")
        symbols = file.resolve(function).symbols if function else ()
        is_function = (
            any(symbol.kind is Kind.FUNCTION for symbol in symbols)
            and function
            and not file.macros_at(syntax.spelling(function), place)
        )
        return expression if is_function or syntax.cast_parts(parent.parent) else f"({expression})"
    return expression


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
