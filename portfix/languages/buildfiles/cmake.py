"""One CMake file as a list of commands, read with cmake-parser."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

from cmake_parser import CMakeParseError, parse_raw  # type: ignore[import-untyped]

from portfix.core.errors import PortfixError
from portfix.core.model import Span, Spanned, contains
from portfix.languages.buildfiles.file import BuildFile

_OPENERS = frozenset({"if", "foreach", "while", "function", "macro", "block"})
_ASCII_ONLY = bytes(min(byte, 0x7F) for byte in range(256))
_FALSE_BRACKET_COMMENT = re.compile(rb"#\[(?!=*\[)")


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
    def _syntax(self) -> tuple[list[CMakeCommand], list[Span], int]:
        """The commands, the comments, and how many block commands lack their partner."""
        # One character for each byte keeps the offsets. The lexer takes any `#[` for a bracket comment.
        masked = _FALSE_BRACKET_COMMENT.sub(b"# ", self.source.text.translate(_ASCII_ONLY)).decode()
        try:
            nodes: list[Any] = list(parse_raw(masked))
        except CMakeParseError as error:
            raise PortfixError(f"invalid CMake: {str(error).partition(': ')[0].lower()}", self.path) from None
        except RecursionError:
            raise PortfixError("invalid CMake: its parentheses are nested too deeply", self.path) from None
        commands, comments, unmatched = [], [], 0
        blocks: list[CMakeBlock] = []
        for node in nodes:
            if not hasattr(node, "identifier"):
                comments.append(self._comment(node))
                continue
            comments += (self._comment(token) for token in node.args if token.kind == "COMMENT")
            name, closed = node.identifier.lower(), None
            is_branch = name in ("elseif", "else")
            if is_branch or (name.startswith("end") and name[3:] in _OPENERS):
                partners = ("if", "elseif", "else") if is_branch or name == "endif" else (name[3:],)
                closed = blocks.pop() if blocks and blocks[-1].opener.name in partners else None
                unmatched += closed is None
            command = CMakeCommand(node.span.start, node.span.stop, name, (*self._arguments(node.args),), (*blocks,))
            commands.append(command)
            if closed:
                closed.closer = command
            if name in _OPENERS or (closed and is_branch):
                blocks.append(CMakeBlock(command, (*closed.earlier, closed) if closed else ()))
        return commands, comments, unmatched + len(blocks)

    def _comment(self, token: Any) -> Span:
        return Span(token.span.start, token.span.start + len(self.source.text[token.span].rstrip(b"\r")))

    def _arguments(self, tokens: list[Any]) -> Iterator[CMakeArgument]:
        """The lexer takes `-DA="b c"` and `$(A)` apart, which CMake keeps whole."""
        pieces: list[tuple[Span, str]] = []
        in_make_variable = False
        for token in tokens:
            span, kind = Span(token.span.start, token.span.stop), token.kind
            follows = pieces and pieces[-1][1] == "RAW" and pieces[-1][0].end_byte == span.start_byte
            opens = bool(follows and kind == "LPAREN" and self.text(pieces[-1][0]).endswith("$"))
            if follows and (kind in ("RAW", "QUOTED") or opens or (in_make_variable and kind == "RPAREN")):
                pieces[-1] = (Span(pieces[-1][0].start_byte, span.end_byte), "RAW")
            elif kind != "COMMENT":
                pieces.append((span, kind))
            in_make_variable = opens or (in_make_variable and kind != "RPAREN")
        for span, kind in pieces:
            quoting, text = Quoting(kind) if kind in ("QUOTED", "BRACKETED") else Quoting.NONE, self.text(span)
            fence = text.index("[", 1) + 1 if quoting is Quoting.BRACKETS else int(quoting is Quoting.QUOTES)
            yield CMakeArgument(*span, text[fence : len(text) - fence], quoting)

    @property
    def commands(self) -> list[CMakeCommand]:
        """All of them, in order. Raises `PortfixError` if the file is no valid CMake."""
        return self._syntax[0]

    def named(self, *names: str) -> list[CMakeCommand]:
        return [command for command in self.commands if command.name in names]

    def command_at(self, where: Spanned) -> CMakeCommand | None:
        return next((command for command in self.commands if contains(command, where)), None)

    @property
    def comments(self) -> Sequence[Span]:
        return self._syntax[1]

    def statement_at(self, line: Span) -> Span:
        """The command that begins or ends on a line; in the middle of a long one, that line alone."""
        for command in self.commands:
            if any(line.start_byte <= at <= line.end_byte for at in (command.start_byte, command.end_byte)):
                return Span(command.start_byte, command.end_byte)
        return line

    def count_errors(self, near: Sequence[Spanned]) -> int:
        try:
            return self._syntax[2]
        except PortfixError:
            return len(self.source.text)
