"""Python's string literals: what they stand for, and how to spell new text inside them."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator

from portfix.core.model import Edit, Span
from portfix.languages.literals import Hole, Literal, Part, Quote, escaped
from portfix.languages.python import cst
from portfix.languages.python.parsing import ParsedModule

_SHORT_ESCAPES = rb"""\\(?:\r\n?|[\n\\'"abfnrtv]|[0-3]?[0-7]{1,2}|x[\da-fA-F]{2}"""
_BYTES_ESCAPE = re.compile(_SHORT_ESCAPES + rb")")
_ESCAPE = re.compile(_SHORT_ESCAPES + rb"|u[\da-fA-F]{4}|U[\da-fA-F]{8}|N\{[\w -]+\})")

FORMAT_FIELD = re.compile(rb"(\{)\{|(\})\}|\{[^{}]*\}")
PERCENT_FIELD = re.compile(rb"(%)%|%(?:\(\w+\))?[-+#0]*\d*(?:\.\d+)?[sdirfgexu]")
DOLLAR_FIELD = re.compile(rb"(\$)\$|\$\{\w+\}|\$\w+")
_DOUBLED_BRACE = re.compile(rb"(\{)\{|(\})\}")


def parts_of(file: ParsedModule, node: cst.SimpleString | cst.FormattedString) -> Iterator[Part]:
    prefix, quote = node.prefix, node.quote
    start, end = file.span(node)
    body = Span(start + len(prefix) + len(quote), end - len(quote))
    escape = _escapes(prefix)
    spell = _quoting(prefix, quote, _line_break(file, node))
    if isinstance(node, cst.SimpleString):
        yield Literal.decode(file.source.text, body, escape, _meaning, spell)
        return
    for part in node.parts:
        if isinstance(part, cst.FormattedStringText):
            literal = Literal.decode(file.source.text, file.span(part), escape, _meaning, spell)
            yield from with_fields(literal, _DOUBLED_BRACE)
        else:
            yield Hole()


def with_fields(part: Part, field: re.Pattern[bytes]) -> Iterator[Part]:
    """A template after formatting. A match with a group is a doubled sign, and any other is a hole."""
    if not isinstance(part, Literal):
        yield part
        return
    at = 0
    for found in field.finditer(part.text):
        if found.lastindex:
            yield part.part(at, found.start() + 1)
        else:
            yield part.part(at, found.start())
            yield Hole()
        at = found.end()
    yield part.part(at, len(part.text))


def _escapes(prefix: str) -> re.Pattern[bytes] | None:
    if "r" in prefix:
        return None
    return _BYTES_ESCAPE if "b" in prefix else _ESCAPE


def _meaning(escape: bytes) -> bytes:
    if escape[1:2] in b"\r\n":
        return b""
    return codecs.decode(escape, "unicode_escape", "replace").encode(errors="replace")


def _line_break(file: ParsedModule, node: cst.SimpleString | cst.FormattedString) -> str:
    """Where each line of a kernel is a literal of its own, new lines get one too."""
    parent = file.parent(node)
    if not isinstance(parent, cst.ConcatenatedString):
        return ""
    if not isinstance(parent.whitespace_between, cst.ParenthesizedWhitespace):
        return ""
    _, column = file.source.position(file.span(node).start_byte)
    indent = " " * (column - 1)
    return f"{node.quote}\n{indent}{node.prefix}{node.quote}"


def _quoting(prefix: str, quote: str, line_break: str) -> Quote:
    def spell(text: str) -> tuple[str, tuple[Edit, ...]] | None:
        if "f" in prefix or ("b" in prefix and not text.isascii()):
            return None
        if "r" in prefix:
            return None if quote in text or (len(quote) == 1 and "\n" in text) else (text, ())
        if len(quote) == 1:
            return escaped(text, quote, line_break), ()
        return text.replace("\\", "\\\\").replace(quote, f"\\{quote[0]}" * 3), ()

    return spell
