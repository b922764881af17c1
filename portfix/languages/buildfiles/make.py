"""One Makefile as its logical lines. Nothing is expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from portfix.core.model import Span, Spanned, contains
from portfix.languages.buildfiles.file import BuildFile

_LOGICAL_LINE = re.compile(rb"(?:\\\r\n|\\.|[^\r\n])+", re.DOTALL)
_MODIFIERS = rb"\s*((?:(?:export|override|private|unexport)\s+)*)"
_OPERATOR = rb"(:{1,3}=|[+?!]?=)"
_ASSIGNMENT = re.compile(_MODIFIERS + rb"([^\s:=]+?)\s*" + _OPERATOR + rb"\s*")
_DEFINE = re.compile(_MODIFIERS + rb"define\s+([^\s:=]+?)\s*" + _OPERATOR + rb"?\s*$")
_CONDITIONAL = re.compile(rb"\s*(?:(else|endif)(?!\S)\s*)?(?:(ifn?eq|ifn?def)(?![^\s(])\s*)?")
_END_OF_DEFINE = re.compile(rb"\s*endef(?![^\s#])")
_INCLUDE = re.compile(rb"\s*[-s]?include\s")


@dataclass(frozen=True)
class MakeWord:
    """A whole `$(call a, b)` is part of one word."""

    start_byte: int
    end_byte: int
    text: str


@dataclass(eq=False)
class MakeLine:
    """A line and those that backslashes join to it, less the space and the comment round it."""

    start_byte: int
    end_byte: int
    conditions: tuple[MakeConditional, ...] = field(repr=False)
    """The branches round it, the outermost first. An `ifeq`, `else` or `endif` stands outside its own."""


@dataclass(eq=False)
class MakeAssignment(MakeLine):
    """Also a whole `define`."""

    name: str
    operator: str
    value: Span
    modifiers: tuple[str, ...] = ()
    """Such as `export`, `override` and `define`."""
    targets: tuple[MakeWord, ...] = ()
    """Those that it holds for, in `a.o: CFLAGS += -g`."""


@dataclass(eq=False)
class MakeRule(MakeLine):
    """Its span leaves out the recipe."""

    targets: tuple[MakeWord, ...]
    prerequisites: tuple[MakeWord, ...]
    recipe: list[MakeRecipeLine] = field(default_factory=list)


@dataclass(eq=False)
class MakeRecipeLine(MakeLine):
    rule: MakeRule = field(repr=False)


@dataclass(eq=False)
class MakeConditional(MakeLine):
    """The line that begins or ends a branch."""

    keyword: str
    """`ifeq`, `ifneq`, `ifdef` or `ifndef`, also after an `else`; otherwise `else` or `endif`."""
    test: Span
    earlier: tuple[MakeConditional, ...] = ()
    """The branches of the same conditional that come before it."""
    closer: MakeConditional | None = field(default=None, repr=False)


@dataclass(eq=False)
class MakeInclude(MakeLine):
    paths: tuple[MakeWord, ...]


L = TypeVar("L", bound=MakeLine)


class MakeFile(BuildFile):
    @cached_property
    def _reader(self) -> _Reader:
        return _Reader(self.source.text)

    @property
    def lines(self) -> list[MakeLine]:
        """In order. One of no known kind, such as `$(info ...)`, is a plain `MakeLine`."""
        return self._reader.lines

    def of_kind(self, kind: type[L]) -> list[L]:
        return [line for line in self.lines if isinstance(line, kind)]

    def assignments(self, *names: str) -> list[MakeAssignment]:
        """All of them, if no name is given."""
        return [line for line in self.of_kind(MakeAssignment) if not names or line.name in names]

    def line_at(self, where: Spanned) -> MakeLine | None:
        return next((line for line in self.lines if contains(line, where)), None)

    def words(self, where: Spanned) -> tuple[MakeWord, ...]:
        return _words(self.source.text, where.start_byte, where.end_byte)

    def references_round(self, where: Spanned) -> list[Span]:
        """Each `$(...)` that a place is in, the outermost first."""
        line = self.line_at(where)
        found = _references(self.source.text[line.start_byte : line.end_byte], line.start_byte) if line else ()
        return sorted(span for span in found if contains(span, where))

    @property
    def comments(self) -> Sequence[Span]:
        """The shell's comments in recipes are among them."""
        return self._reader.comments

    def count_errors(self, near: Sequence[Spanned]) -> int:
        return self._reader.errors


class _Reader:
    def __init__(self, text: bytes) -> None:
        self.lines: list[MakeLine] = []
        self.comments: list[Span] = []
        self.errors = 0
        self._text = text
        self._open: list[MakeConditional] = []
        self._rule: MakeRule | None = None
        self._recipe_prefix = b"\t"
        self._rest = _LOGICAL_LINE.finditer(text)
        for line in self._rest:
            if self._rule and line[0].startswith(self._recipe_prefix):
                self._read_recipe(self._rule, line.start() + 1, line.end())
            else:
                self._read(*line.span())
        self.errors += len(self._open)

    def _read_recipe(self, rule: MakeRule, start: int, end: int) -> None:
        unquoted = re.sub(rb"""'[^']*'|"[^"]*\"""", lambda found: b"_" * len(found[0]), _masked(self._text[start:end]))
        if comment := re.search(rb"(?:^[@+-]*|\s)(#)", unquoted):
            self.comments.append(Span(start + comment.start(1), end))
            end = start + comment.start()
        if code := _trimmed(self._text, start, end):
            rule.recipe.append(MakeRecipeLine(*code, (*self._open,), rule))
            self.lines.append(rule.recipe[-1])

    def _read(self, start: int, end: int) -> None:
        code, comment, _ = _masked(self._text[start:end]).partition(b"#")
        head, semicolon, _ = code.partition(b";")
        has_recipe = semicolon and b":" in head and b"=" not in head
        if comment and not has_recipe:
            self.comments.append(Span(start + len(code), end))
        span = _trimmed(self._text, start, start + len(head if has_recipe else code))
        if not span:
            return
        line = self._line(span, code[span.start_byte - start : span.end_byte - start])
        self.lines.append(line)
        if not isinstance(line, MakeConditional):
            self._rule = line if isinstance(line, MakeRule) else None
        if has_recipe and self._rule:
            self._read_recipe(self._rule, start + len(head) + 1, end)
        if isinstance(line, MakeAssignment) and line.name == ".RECIPEPREFIX":
            self._recipe_prefix = self._text[slice(*line.value)][:1] or b"\t"

    def _line(self, span: Span, code: bytes) -> MakeLine:
        start, end = span
        if b"$(" in code or b"${" in code:  # Those that are closed have been masked.
            self.errors += 1
        if found := _ASSIGNMENT.match(code):
            return self._assignment(span, found, Span(start + found.end(), end))
        if found := _DEFINE.match(code):
            return self._define(span, found)
        if (found := _CONDITIONAL.match(code)) and found.lastindex:
            return self._conditional(span, found)
        if found := _INCLUDE.match(code):
            return MakeInclude(*span, (*self._open,), _words(self._text, start + found.end(), end))
        if colon := re.search(rb"&?::?", code):
            targets = _words(self._text, start, start + colon.start())
            if found := _ASSIGNMENT.match(code, colon.end()):
                assignment = self._assignment(span, found, Span(start + found.end(), end))
                assignment.targets = targets
                return assignment
            # In `$(OBJECTS): %.o: %.cu` the prerequisites follow the second colon.
            words = _words(self._text, start + code.rindex(b":") + 1, end)
            return MakeRule(*span, (*self._open,), targets, tuple(word for word in words if word.text != "|"))
        return MakeLine(*span, (*self._open,))

    def _assignment(self, span: Span, found: re.Match[bytes], value: Span) -> MakeAssignment:
        name = self._text[span.start_byte + found.start(2) : span.start_byte + found.end(2)].decode()
        operator, modifiers = (found[3] or b"=").decode(), tuple(found[1].decode().split())
        return MakeAssignment(*span, (*self._open,), name, operator, value, modifiers)

    def _define(self, span: Span, found: re.Match[bytes]) -> MakeAssignment:
        depth, body_end, end = 1, len(self._text), len(self._text)
        for line in self._rest:
            if _DEFINE.match(line[0]):
                depth += 1
            elif _END_OF_DEFINE.match(line[0]):
                depth -= 1
            if not depth:
                body_end, end = line.span()
                break
        self.errors += depth
        line_end = self._text.find(b"\n", span.end_byte)
        body_start = line_end + 1 if line_end >= 0 else body_end
        body = _trimmed(self._text, body_start, body_end) or Span(body_end, body_end)
        assignment = self._assignment(Span(span.start_byte, end), found, body)
        assignment.modifiers += ("define",)
        return assignment

    def _conditional(self, span: Span, found: re.Match[bytes]) -> MakeConditional:
        closed = self._open.pop() if found[1] and self._open else None
        if found[1] and not closed:
            self.errors += 1
        test = Span(span.start_byte + found.end(), span.end_byte)
        line = MakeConditional(*span, (*self._open,), (found[2] or found[1]).decode(), test)
        if closed:
            closed.closer, line.earlier = line, (*closed.earlier, closed)
        if line.keyword != "endif":
            self._open.append(line)
        return line


def _references(code: bytes, offset: int = 0) -> Iterator[Span]:
    opened: list[tuple[int, bytes]] = []
    for found in re.finditer(rb"\$\$|\$?[({]|[)}]", code):
        sign = found[0]
        if sign in (b"$(", b"${") or (opened and sign == opened[-1][1][-1:]):
            opened.append((found.start(), sign))
        elif opened and opened[-1][1][-1:] + sign in (b"()", b"{}"):
            start, opening = opened.pop()
            if opening.startswith(b"$"):
                yield Span(offset + start, offset + found.end())


def _masked(code: bytes) -> bytes:
    """Of the same length, with references and escapes turned into letters, and joined lines into one."""
    masked = bytearray(re.sub(rb"\\\r?\n", lambda found: b" " * len(found[0]), code))
    outermost = len(code)
    for start, end in reversed(list(_references(code))):
        if start < outermost:
            masked[start:end], outermost = b"_" * (end - start), start
    return re.sub(rb"\\[\\#:]|\$\$", b"__", bytes(masked))


def _words(text: bytes, start: int, end: int) -> tuple[MakeWord, ...]:
    spans = ((start + word.start(), start + word.end()) for word in re.finditer(rb"\S+", _masked(text[start:end])))
    return tuple(MakeWord(first, last, text[first:last].decode()) for first, last in spans)


def _trimmed(text: bytes, start: int, end: int) -> Span | None:
    words = _words(text, start, end)
    return Span(words[0].start_byte, words[-1].end_byte) if words else None
