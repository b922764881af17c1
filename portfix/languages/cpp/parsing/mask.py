"""Makes a copy of a file that the C++ grammar can read. Nothing moves, so every offset holds."""

import re
from collections.abc import Iterable, Iterator

from portfix.core.model import Span, Spanned
from portfix.languages.cpp import lexer
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.languages.cpp.parsing.chevrons import Chevrons
from portfix.languages.cpp.parsing.qualifiers import Qualifier
from portfix.languages.cpp.preprocessing.choosing_macros import Choice
from portfix.languages.cpp.preprocessing.outline import Outline

_STRAY_TEMPLATE = re.compile(rb"template(?=\s+\w+\s*\()")
_AFTER_CAPITALS = re.compile(rb"\((?<=[A-Z0-9_]{2}\()[^(){};]*+\)?")
_ENDS_IN_CAPITALS = re.compile(rb"\b[A-Z][A-Z0-9_]+\Z")
_ENTRY = rb"""\s*+(?:[\w.+"'-][\w.+"' -]*+|\{[\w\s.,+"'-]*+\})\s*+,"""
_TABLE = re.compile(rb",(?:%s){32}((?:(?>(?:%s){1,1000}))+)" % (_ENTRY, _ENTRY))  # In rounds, to save memory.
_SHORTEST_TABLE = 50_000
_TYPE_WORD = rb"(?:const|unsigned|signed|short|long|int|char|float|double|bool|void|size_t|u?int\d+_t)\b\s*+"
_TYPE_ARGUMENT = re.compile(rb"[(,]\s*+((?:(?>(?:%s)+)|\w++\s*+(?=\*))[*\s]*+)(?=[,)])" % _TYPE_WORD)


def blank(buffer: bytearray, where: Spanned) -> None:
    buffer[where.start_byte : where.end_byte] = b" " * (where.end_byte - where.start_byte)


def mask(
    outline: Outline,
    qualifiers: Iterable[Qualifier],
    launches: Iterable[Chevrons],
    statements: Iterable[AsmStatement],
    choices: Iterable[Choice],
) -> bytes:
    """Directives stay in: they are blanked, or parsed on their own, later."""
    buffer = bytearray(outline.code)
    _hide_type_arguments(buffer, outline.code)
    for table in long_tables(outline.code, Span(0, len(buffer))):
        blank(buffer, table)
    for launch in launches:
        _as_call(buffer, launch)
    for statement in statements:
        _as_call_on_operands(buffer, statement)
    for qualifier in qualifiers:
        if qualifier.hidden:
            blank(buffer, qualifier)
    for whole, kept in choices:
        blank(buffer, Span(whole.start_byte, kept.start_byte))
        blank(buffer, Span(kept.end_byte, whole.end_byte))
    for found in _STRAY_TEMPLATE.finditer(outline.code):
        if outline.code.endswith((b".", b"->", b"::"), 0, lexer.skip_space_backwards(outline.code, found.start())):
            blank(buffer, Span(*found.span()))
    return bytes(buffer)


def long_tables(code: bytes, within: Spanned) -> Iterator[Span]:
    """The middle of each list of thousands of plain values. Parsing it would take longer than all the code round it."""
    if within.end_byte - within.start_byte <= _SHORTEST_TABLE:
        return
    for found in _TABLE.finditer(code, within.start_byte, within.end_byte):
        if found.end() - found.start() > _SHORTEST_TABLE and found[0].count(b",") > 1000:
            yield Span(*found.span(1))


def _hide_type_arguments(buffer: bytearray, code: bytes) -> None:
    """`DECLARE(unsigned char, x)` is no call to the grammar, so such a type becomes a name."""
    for call in _AFTER_CAPITALS.finditer(code):
        if _ENDS_IN_CAPITALS.search(code, max(0, call.start() - 64), call.start()):
            for found in _TYPE_ARGUMENT.finditer(code, *call.span()):
                buffer[found.start(1) : found.end(1)] = b"T".ljust(len(found[1]))


def _as_call(buffer: bytearray, launch: Chevrons) -> None:
    """`k<<<grid, block>>>(x)` reads as `k(grid, block)(x)`, so that rules can look into the configuration."""
    blank(buffer, launch.opening)
    blank(buffer, launch.closing)
    buffer[launch.start_byte] = ord("(")
    buffer[launch.end_byte - 1] = ord(")")


def _as_call_on_operands(buffer: bytearray, statement: AsmStatement) -> None:
    """`asm("..." : "=r"(a) : "r"(b))` reads as `Asm((a), (b))`."""
    operands = [bytes(buffer[operand.start_byte : operand.end_byte]) for operand in statement.operands]
    blank(buffer, statement)
    buffer[statement.start_byte : statement.start_byte + 3] = b"Asm"
    buffer[statement.opening] = ord("(")
    buffer[statement.end_byte - 1] = ord(")")
    for index, (operand, text) in enumerate(zip(statement.operands, operands, strict=True)):
        buffer[operand.start_byte : operand.end_byte] = text
        if index:
            buffer[operand.start_byte - 1] = ord(",")
