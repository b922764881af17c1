"""One CMake file as a list of commands, read with cmake-parser."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

from cmake_parser import CMakeParseError, parse_raw  # type: ignore[import-untyped]

from portfix.core.errors import PortfixError
from portfix.core.model import Span, Spanned, contains
from portfix.languages.buildfiles.file import BuildFile

_OPENERS = frozenset({"if", "foreach", "while", "function", "macro", "block"})
_BRANCHES = ("if", "elseif", "else")
_PARTNERS: dict[str, tuple[str, ...]] = {
    **{f"end{name}": (name,) for name in _OPENERS},
    **dict.fromkeys(("elseif", "else", "endif"), _BRANCHES),
}
"""For each command that ends a block, those that may have begun it."""
_ASCII_ONLY = bytes(min(byte, 0x7F) for byte in range(256))
_FALSE_BRACKET_COMMENT = re.compile(rb"#\[(?!=*\[)")
_PLACEHOLDER = re.compile(rb"(?<!\\)@\w+@")
_PLACEHOLDER_FOR_COMMANDS = re.compile(rb"(?m)^[ \t]*@\w+@(?=[ \t]*(?:[#\r\n]|\Z))")


class Quoting(Enum):
    NONE = "RAW"
    QUOTES = "QUOTED"
    BRACKETS = "BRACKETED"


@dataclass(frozen=True)
class CMakeArgument:
    """Its span includes the quotes. A parenthesis in a condition is an argument, and so is each part of `a;b`."""

    start_byte: int
    end_byte: int
    value: str
    """What stands between the quotes or brackets, with escapes and `${...}` as they are written."""
    quoting: Quoting


@dataclass(frozen=True, eq=False)
class CMakeCommand:
    """From its name to its closing parenthesis."""

    start_byte: int
    end_byte: int
    name: str
    """In lower case."""
    arguments: tuple[CMakeArgument, ...]
    blocks: tuple[CMakeBlock, ...] = field(repr=False)
    """Those round it, the outermost first. An `if`, `else` or `endif` stands outside its own block."""

    @property
    def values(self) -> list[str]:
        return [argument.value for argument in self.arguments]


@dataclass(eq=False)
class CMakeBlock:
    """One branch of an `if`, or the body of a loop, function, macro or `block`."""

    opener: CMakeCommand
    earlier: tuple[CMakeBlock, ...] = ()
    """The branches of the same `if` that come before it."""
    closer: CMakeCommand | None = None
    """The `elseif`, `else` or `end...` after it; None if that is missing."""


class CMakeFile(BuildFile):
    @cached_property
    def _nodes(self) -> list[Any]:
        """cmake-parser's commands and comments."""
        # One character for each byte keeps the offsets. The lexer takes any `#[` for a bracket comment.
        masked = _FALSE_BRACKET_COMMENT.sub(b"# ", self.source.text.translate(_ASCII_ONLY))
        try:
            return list(parse_raw(_without_placeholders(masked).decode()))
        except CMakeParseError as error:
            raise PortfixError(f"invalid CMake: {str(error).partition(': ')[0].lower()}", self.path) from None
        except RecursionError:
            raise PortfixError("invalid CMake: its parentheses are nested too deeply", self.path) from None

    @cached_property
    def _nesting(self) -> _Nesting:
        nesting = _Nesting()
        for node in filter(_is_command, self._nodes):
            arguments = tuple(self._argument(span, kind) for span, kind in self._joined_tokens(node.args))
            nesting.add(Span(node.span.start, node.span.stop), node.identifier.lower(), arguments)
        return nesting

    def _comment(self, token: Any) -> Span:
        return Span(token.span.start, token.span.start + len(self.source.text[token.span].rstrip(b"\r")))

    def _joined_tokens(self, tokens: list[Any]) -> list[tuple[Span, str]]:
        """The span and kind of each argument. The lexer takes `-DA="b c"` and `$(A)` apart, which CMake keeps whole."""
        pieces: list[tuple[Span, str]] = []
        in_make_variable = False
        for token in tokens:
            span, kind = Span(token.span.start, token.span.stop), token.kind
            word = _word_ending_at(span.start_byte, pieces)
            opens = word is not None and kind == "LPAREN" and self.text(word).endswith("$")
            closes = in_make_variable and kind == "RPAREN"
            if word and (kind in ("RAW", "QUOTED") or opens or closes):
                pieces[-1] = (Span(word.start_byte, span.end_byte), "RAW")
            elif kind != "COMMENT":
                pieces.append((span, kind))
            if opens or closes:
                in_make_variable = opens
        return pieces

    def _argument(self, span: Span, kind: str) -> CMakeArgument:
        text = self.text(span)
        if kind == "QUOTED":
            return CMakeArgument(*span, text[1:-1], Quoting.QUOTES)
        if kind == "BRACKETED":
            fence = text.index("[", 1) + 1
            return CMakeArgument(*span, text[fence:-fence], Quoting.BRACKETS)
        return CMakeArgument(*span, text, Quoting.NONE)

    @property
    def commands(self) -> list[CMakeCommand]:
        """All of them, in order. Raises `PortfixError` if the file is no valid CMake."""
        return self._nesting.commands

    def named(self, *names: str) -> list[CMakeCommand]:
        return [command for command in self.commands if command.name in names]

    def command_at(self, where: Spanned) -> CMakeCommand | None:
        return next((command for command in self.commands if contains(command, where)), None)

    @cached_property
    def comments(self) -> Sequence[Span]:
        tokens = []
        for node in self._nodes:
            if _is_command(node):
                tokens += [token for token in node.args if token.kind == "COMMENT"]
            else:
                tokens.append(node)
        return [self._comment(token) for token in tokens]

    def statement_at(self, line: Span) -> Span:
        """The command that begins or ends on a line; in the middle of a long one, that line alone."""
        for command in self.commands:
            if any(line.start_byte <= at <= line.end_byte for at in (command.start_byte, command.end_byte)):
                return Span(command.start_byte, command.end_byte)
        return line

    def count_errors(self, near: Sequence[Spanned]) -> int:
        try:
            return self._nesting.unmatched
        except PortfixError:
            return len(self.source.text)


class _Nesting:
    """Takes a file's commands in order, and puts each in the blocks that are open."""

    def __init__(self) -> None:
        self.commands: list[CMakeCommand] = []
        self._open: list[CMakeBlock] = []
        self._stray_closers = 0

    @property
    def unmatched(self) -> int:
        """How many block commands lack their partner."""
        return self._stray_closers + len(self._open)

    def add(self, span: Span, name: str, arguments: tuple[CMakeArgument, ...]) -> None:
        closed = self._close(_PARTNERS[name]) if name in _PARTNERS else None
        command = CMakeCommand(*span, name, arguments, tuple(self._open))
        self.commands.append(command)
        if closed:
            closed.closer = command
        if name in _OPENERS:
            self._open.append(CMakeBlock(command))
        elif closed and name in _BRANCHES:
            self._open.append(CMakeBlock(command, (*closed.earlier, closed)))

    def _close(self, partners: tuple[str, ...]) -> CMakeBlock | None:
        if self._open and self._open[-1].opener.name in partners:
            return self._open.pop()
        self._stray_closers += 1
        return None


def _is_command(node: Any) -> bool:
    return hasattr(node, "identifier")


def _word_ending_at(offset: int, pieces: list[tuple[Span, str]]) -> Span | None:
    """The last piece, if it has no quotes and ends right there."""
    if not pieces:
        return None
    span, kind = pieces[-1]
    return span if kind == "RAW" and span.end_byte == offset else None


def _without_placeholders(text: bytes) -> bytes:
    """A template for `configure_file` need not end in `.in`. The text keeps its length."""
    text = _PLACEHOLDER_FOR_COMMANDS.sub(lambda found: b" " * len(found[0]), text)
    return _PLACEHOLDER.sub(lambda found: found[0].replace(b"@", b"_"), text)
