"""The values that codemods hand to the engine. They hold no syntax nodes, so they can cross processes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol

from portfix.core.prefix import Prefix


class Truth(Enum):
    """An answer that may be unknown. Only `YES` is true in an `if`; `possible` lets `MAYBE` through too."""

    NO = 0
    MAYBE = 1
    YES = 2

    @staticmethod
    def of(value: bool) -> Truth:
        return Truth.YES if value else Truth.NO

    @property
    def possible(self) -> bool:
        return self._value_ != 0

    def __bool__(self) -> bool:
        return self._value_ == 2

    def __and__(self, other: Truth) -> Truth:
        return self if self._value_ <= other._value_ else other

    def __or__(self, other: Truth) -> Truth:
        return self if self._value_ >= other._value_ else other

    def __invert__(self) -> Truth:
        return _OPPOSITES[self._value_]


_OPPOSITES = (Truth.YES, Truth.MAYBE, Truth.NO)


class Spanned(Protocol):
    """Anything with a place in a file: a syntax node, a token, a directive or a `Span`."""

    @property
    def start_byte(self) -> int: ...
    @property
    def end_byte(self) -> int: ...


class Span(NamedTuple):
    """A range of bytes in a file's UTF-8 text."""

    start_byte: int
    end_byte: int


def contains(outer: Spanned, inner: Spanned) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"
    """About portfix and not about the code: something could not be checked. It fails no run."""


class Safety(StrEnum):
    SAFE = "safe"
    UNSAFE = "unsafe"


@dataclass(frozen=True, slots=True)
class Edit:
    """Puts `text` in the place of a range of bytes. A newline in `text` becomes the file's own line end."""

    start_byte: int
    end_byte: int
    text: str
    path: Path | None = None
    """The file to edit; by default the one that the finding is in."""

    @classmethod
    def replace(cls, where: Spanned, text: str) -> Edit:
        return cls(where.start_byte, where.end_byte, text)

    @classmethod
    def delete(cls, where: Spanned) -> Edit:
        return cls(where.start_byte, where.end_byte, "")

    @classmethod
    def before(cls, where: Spanned, text: str) -> Edit:
        return cls(where.start_byte, where.start_byte, text)

    @classmethod
    def after(cls, where: Spanned, text: str) -> Edit:
        return cls(where.end_byte, where.end_byte, text)

    @classmethod
    def wrap(cls, where: Spanned, opening: str, closing: str) -> tuple[Edit, Edit]:
        """Two insertions, which leave what is between them free for other fixes."""
        return cls.before(where, opening), cls.after(where, closing)

    def in_file(self, path: Path) -> Edit:
        return replace(self, path=path)


@dataclass(frozen=True, slots=True)
class Helper:
    """A header that is written into the user's tree, and included, when a fix needs it."""

    template: Path
    symbols: tuple[str, ...]
    """How its names begin in fixed code. Each file of a fix whose new text has one gets the include."""
    requires: tuple[Helper, ...] = ()
    """The helpers that this one includes by name."""
    is_pasted: bool = False
    """Set by the engine for a fix in a kernel string, where the helper goes into the string."""
    prefix: Prefix = Prefix()  # noqa: RUF009 (immutable)
    """Set by the engine from `helper-prefix`."""

    @property
    def name(self) -> str:
        return self.prefix.own(self.template.name)

    def is_used_in(self, text: str) -> bool:
        return any(symbol in text for symbol in self.symbols)

    def first_use(self, code: bytes) -> int | None:
        return min((at for symbol in self.symbols if (at := code.find(symbol.encode())) >= 0), default=None)


@dataclass(frozen=True, slots=True)
class Fix:
    """Edits that are made together or not at all. Several findings may share one fix."""

    edits: tuple[Edit, ...]
    safety: Safety
    title: str
    assumption: str = ""
    """Why the fix is unsafe."""
    needs: tuple[Helper, ...] = ()
    commit: str = ""
    """Takes the place of the rule's `commit`, for a fix that this does not describe."""

    @classmethod
    def safe(cls, *edits: Edit, title: str, needs: Iterable[Helper] = ()) -> Fix:
        return cls(edits, Safety.SAFE, title, "", tuple(needs))

    @classmethod
    def unsafe(cls, *edits: Edit, title: str, because: str, needs: Iterable[Helper] = ()) -> Fix:
        return cls(edits, Safety.UNSAFE, title, because, tuple(needs))

    def unsafe_if(self, doubt: str | None) -> Fix:
        """This fix, made unsafe if there is a doubt."""
        if not doubt:
            return self
        return replace(self, safety=Safety.UNSAFE, assumption="; ".join(filter(None, (self.assumption, doubt))))


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    start_byte: int
    end_byte: int
    message: str
    fix: Fix | None = None
    advice: str = ""
    """What to do by hand, or why a fix was withheld."""
    lacks: str = ""
    """What AMD has no equivalent of, such as "tensor cores". A migration's summary groups by it."""
    is_cuda_only: bool = False
    """Whether no ROCm could compile the code, for any GPU."""
