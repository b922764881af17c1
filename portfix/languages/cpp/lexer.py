"""Separates code from comments and literals, and cuts code into tokens on demand."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from portfix.core.model import Span

_COMMENT_OR_LITERAL = re.compile(
    rb"""
      //[^\\\r\n]*+(?:\\++(?:[ \t]*+(?:\r\n?|\n))?[^\\\r\n]*+)*
    | /\*[^*]*+(?:\*++(?!/)[^*]*+)*(?:\*++/|\Z)
    | "(?<=R")(?:(?<!\wR")|(?<=\b[LuU]R")|(?<=\bu8R"))(?P<delimiter>[^\s()\\]{0,16})\(.*?(?:\)(?P=delimiter)"|\Z)
    | "(?>[^"\\\r\n]*+(?:\\(?:\r\n|.)[^"\\\r\n]*+)*)"
    | '(?:(?<![0-9a-fA-F]')|(?<=u8')|(?<=case'))(?:[^'\\\r\n]|\\.){1,12}'
    """,
    re.DOTALL | re.VERBOSE,
)
_QUOTES_AS_SLASHES = bytes.maketrans(b"\"'", b"//")
_CONTINUATION = re.compile(rb"\\[ \t]*(?:\r\n?|\n)")
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_TOKEN = re.compile(
    rb"""
      (?:u8|[LuU])?(?:"[^"]*"|'[^']*')
    | [A-Za-z_$\x80-\xff][\w$\x80-\xff]*
    | \.?\d(?:[eEpP][+-]|'\w|[\w.])*
    | ::|->|\#\#|\.\.\.|&&|\|\||<<|>>|\+\+|--|[-+*/%&|^<>=!]=
    | \S
    """,
    re.VERBOSE,
)
_BRACKET = re.compile(rb"[][(){}]")
_INTEGER = re.compile(r"(0[xX][\da-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d{0,30})([uUlLzZ]*)")
_WORD_BYTES = frozenset(byte for byte in range(128) if chr(byte).isalnum() or chr(byte) in "_$")
OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")
_NESTING = dict.fromkeys(OPENERS, 1) | dict.fromkeys(CLOSERS, -1)


class Token(NamedTuple):
    start_byte: int
    end_byte: int
    text: str

    @property
    def is_word(self) -> bool:
        return self.text.isidentifier()

    @property
    def is_string(self) -> bool:
        return len(self.text) > 1 and self.text.endswith('"')


def separate(text: bytes) -> tuple[bytes, list[Span]]:
    """The code alone, at the same length, and where the comments are.

    Comments, line continuations and the insides of literals are blanked, so a directive is always one line.
    """
    code = bytearray(text)
    comments = []
    marks, end = text.translate(_QUOTES_AS_SLASHES), 0  # One byte is found far sooner than one of three.
    while (start := marks.find(b"/", end)) >= 0:
        found = _COMMENT_OR_LITERAL.match(text, start)
        end = found.end() if found else start + 1
        if not found:
            continue
        if text[start] == ord("/"):
            comments.append(Span(start, end))
            code[start:end] = b" " * (end - start)
        elif text[start] == ord("'"):
            code[start + 1 : end - 1] = b"0" * (end - start - 2)
        else:
            if found["delimiter"] is not None:
                while start and text[start - 1] in b"RLuU8":
                    start -= 1
            code[start:end] = b'"' + b" " * (end - start - 2) + b'"'
    return _with_plain_line_ends(bytes(code)), comments


def _with_plain_line_ends(code: bytes) -> bytes:
    if b"\\" in code:
        code = _CONTINUATION.sub(lambda found: b" " * len(found[0]), code)
    if b"\r" in code:
        code = _LONE_RETURN.sub(b"\n", code)
    return code


def scan(code: bytes, text: bytes, start: int, end: int) -> Iterator[Token]:
    for found in _TOKEN.finditer(code, start, end):
        first, last = found.span()
        yield Token(first, last, text[first:last].decode(errors="replace"))


def find_word(code: bytes, word: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    literal, at = word.encode(), start
    while word and (at := code.find(literal, at, end)) >= 0:
        first, at = at, at + len(literal)
        if not (first and code[first - 1] in _WORD_BYTES) and (at in (end, len(code)) or code[at] not in _WORD_BYTES):
            yield Token(first, at, word)


def closing_bracket(code: bytes, opening: int, limit: int) -> int | None:
    """The offset of the bracket that closes the one at `opening`."""
    depth = 0
    for found in _BRACKET.finditer(code, opening, limit):
        depth += 1 if found[0] in b"([{" else -1
        if depth == 0:
            return found.start()
    return None


def skip_space(code: bytes, offset: int) -> int:
    found = _TOKEN.search(code, offset)
    return found.start() if found else len(code)


def skip_space_backwards(code: bytes, offset: int) -> int:
    """The end of the last token before `offset`."""
    step = 64
    while offset > 0:
        start = max(0, offset - step)
        if kept := len(code[start:offset].rstrip()):
            return start + kept
        offset, step = start, step * 2
    return 0


def group_end(tokens: Sequence[Token], opening: int) -> int:
    """The index after the token that closes the bracket at index `opening`."""
    depth = 0
    for index in range(opening, len(tokens)):
        depth += _NESTING.get(tokens[index].text, 0)
        if depth == 0:
            return index + 1
    return len(tokens)


def split_at(tokens: Sequence[Token], separator: str) -> list[list[Token]]:
    """Splits at each separator that is outside all brackets."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += _NESTING.get(token.text, 0)
        if depth == 0 and token.text == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def integer_literal(text: str) -> tuple[int, str] | None:
    """The value of an integer literal, and its suffix in lower case."""
    found = _INTEGER.fullmatch(text.replace("'", ""))
    if not found:
        return None
    value = int(found[1], 8 if found[1].startswith("0") and found[1].isdigit() else 0)
    return (value, found[2].lower()) if value < 2**64 else None


def string_value(literal: str) -> str:
    """What a string literal stands for, as far as the simple escapes go."""
    prefix, _, body = literal[:-1].partition('"')
    if prefix.endswith("R"):
        return body[body.find("(") + 1 : body.rfind(")")]
    escapes = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\r\n": ""}
    return re.sub(r"\\(\r\n|.)", lambda found: escapes.get(found[1], found[1]), body, flags=re.DOTALL)


def string_literal(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r"}
    return '"' + "".join(escapes.get(letter, letter) for letter in text) + '"'
