"""Code that stands in another file's string literals, and the way from its bytes back to that file's."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from portfix.core.model import Edit, Span, Spanned

Quote = Callable[[str], tuple[str, tuple[Edit, ...]] | None]
"""Spells text for the inside of one literal, with any edits that its delimiters then need. None if it cannot."""

BUILT_AT_RUN_TIME = "the string is put together at run time"
UNKNOWN_WORD = b"portfix_unknown"
_UNKNOWN_LINES = b"\n#include PORTFIX_UNKNOWN\n"


@dataclass(frozen=True)
class Literal:
    """What one string literal stands for."""

    body: Span
    text: bytes
    starts: Sequence[int] = field(compare=False)
    """For each byte of `text`, where its spelling begins."""
    ends: Sequence[int] = field(compare=False)
    quote: Quote = field(compare=False)

    @classmethod
    def decode(
        cls, host: bytes, body: Span, escape: re.Pattern[bytes] | None, meaning: Callable[[bytes], bytes], quote: Quote
    ) -> Literal:
        text, starts, ends = bytearray(), list[int](), list[int]()

        def add_plain(start: int, end: int) -> None:
            text.extend(host[start:end])
            starts.extend(range(start, end))
            ends.extend(range(start + 1, end + 1))

        escapes = [found.span() for found in escape.finditer(host, *body)] if escape else []
        at = body.start_byte
        for start, end in escapes:
            add_plain(at, start)
            value = meaning(host[start:end]).replace(b"\0", b" ")
            text.extend(value)
            starts.extend([start] * len(value))
            ends.extend([end] * len(value))
            at = end
        add_plain(at, body.end_byte)
        return cls(body, bytes(text), starts, ends, quote)

    def part(self, start: int, end: int) -> Literal:
        return Literal(
            self.span(start, end), self.text[start:end], self.starts[start:end], self.ends[start:end], self.quote
        )

    def span(self, start: int, end: int) -> Span:
        first = self.starts[start] if start < len(self.text) else self.body.end_byte
        return Span(first, self.ends[end - 1] if end > start else first)


@dataclass(frozen=True)
class Hole:
    """Text that is only known at run time."""


Part = Literal | Hole | bytes
"""Plain bytes are what the compiling function adds by itself."""


@dataclass(frozen=True)
class KernelString:
    parts: tuple[Part, ...]
    suffix: str = ".cu"
    doubt: str = ""
    """Why it cannot be edited with certainty."""
    is_built_like_a_file: bool = False
    """Whether the toolkit compiles it in a migrated tree, and not hiprtc."""

    @cached_property
    def _texts(self) -> list[bytes]:
        texts = [_known_text(part) for part in self.parts]
        for index, part in enumerate(self.parts):
            if isinstance(part, Hole):
                before, after = b"".join(texts[:index]).rstrip(b" \t"), b"".join(texts[index:]).lstrip(b" \t")
                is_outermost = not before.strip() or not after.strip()
                has_own_line = before.endswith(b"\n") and after.startswith((b"\n", b"\r"))
                texts[index] = _UNKNOWN_LINES if is_outermost or has_own_line else UNKNOWN_WORD
        return texts

    @cached_property
    def text(self) -> bytes:
        return b"".join(self._texts)

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(map(len, self._texts))]

    @property
    def literals(self) -> list[Literal]:
        return [part for part in self.parts if isinstance(part, Literal)]

    def starts_literal(self, offset: int) -> bool:
        return offset in self._offsets

    def _holder(self, where: Spanned) -> tuple[Literal, int] | None:
        """The literal that holds the start of a span, and its offset. One that ends there will do for an insertion."""
        index = bisect_right(self._offsets, where.start_byte) - 1
        for near in (index, index - 1):
            part = self.parts[near] if 0 <= near < len(self.parts) else None
            is_inside = near == index or where.end_byte == self._offsets[index]
            if isinstance(part, Literal) and is_inside:
                return part, self._offsets[near]
        return None

    def host_span(self, where: Spanned) -> Span | None:
        """Where a span is in the file, as far as its first literal goes. None if it starts in no literal."""
        holder = self._holder(where)
        if not holder:
            return None
        literal, offset = holder
        return literal.span(where.start_byte - offset, min(where.end_byte - offset, len(literal.text)))

    def host_edits(self, edit: Edit) -> tuple[Edit, ...] | None:
        """None unless the edit lies inside one literal that can spell its text."""
        holder, span = self._holder(edit), self.host_span(edit)
        if not holder or not span:
            return None
        literal, offset = holder
        if edit.end_byte > offset + len(literal.text):
            return None
        quoted = literal.quote(edit.text)
        if not quoted:
            return None
        text, delimiter_edits = quoted
        return Edit.replace(span, text), *delimiter_edits


def _known_text(part: Part) -> bytes:
    if isinstance(part, Hole):
        return b""
    return part if isinstance(part, bytes) else part.text


def escaped(text: str, quote: str, line_break: str) -> str:
    """For a one-line literal of Python or C. `line_break` follows each `\\n`, and may close and reopen the literal."""
    text = text.replace("\r\n", "\n").replace("\\", "\\\\").replace(quote, f"\\{quote}")
    text = re.sub(r"[\x00-\x08\x0b-\x1f]", lambda found: f"\\{ord(found[0]):03o}", text)
    return text.replace("\n", f"\\n{line_break}")


def without_shared_literals(strings: Sequence[KernelString]) -> list[KernelString]:
    """Each string once. An edit to a literal that several are built from may be right for only one of them."""
    distinct = list(dict.fromkeys(item for item in strings if item.literals))
    users: dict[Span, set[tuple[Span, ...]]] = {}
    for item in distinct:
        for literal in item.literals:
            users.setdefault(literal.body, set()).add(tuple(other.body for other in item.literals))
    for index, item in enumerate(distinct):
        if not item.doubt and any(len(users[literal.body]) > 1 for literal in item.literals):
            distinct[index] = replace(item, doubt="a part of the string goes into several kernels")
    return distinct
