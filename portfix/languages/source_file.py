"""What a file of any language offers to the engine and to rules."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence, Set
from functools import cached_property
from typing import Any, TypeVar

from portfix.config.settings import Settings
from portfix.core import reads
from portfix.core.model import Span, Spanned
from portfix.core.source import Source
from portfix.languages.literals import KernelString
from portfix.languages.suppression import Suppressions

T = TypeVar("T")
_HAS_NO_CODE = re.compile(r"\s*(#|//|$)")


class Memo:
    def __init__(self) -> None:
        self._memo: dict[Hashable, tuple[Any, Set[reads.Question] | None]] = {}

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keeps the result of an analysis. What that has read counts as read by each check that uses it."""
        kept = self._memo.get(key)
        if kept is None:
            kept = self._memo[key] = reads.with_reads(compute)
        elif kept[1]:
            reads.note_again(kept[1])
        result: T = kept[0]
        return result

    def memo_table(self, key: Hashable) -> dict[Any, Any]:
        """For answers that rest only on the analyses of files that whoever asks has in hand."""
        return self.memo(key, dict)


class SourceFile(Memo):
    def __init__(self, source: Source, settings: Settings) -> None:
        super().__init__()
        self.source = source
        self.path = source.path
        self.settings = settings

    def text(self, where: Spanned) -> str:
        """The text as the user wrote it."""
        return self.source.text[where.start_byte : where.end_byte].decode()

    def may_hold_in_code(self, text: bytes) -> bool:
        """False if it stands only in comments, where that can be told without parsing."""
        return True

    @property
    def comments(self) -> Sequence[Span]:
        raise NotImplementedError

    def reach_of_comment(self, comment: Span) -> Span:
        """What a comment speaks of: the line that it trails, or the next code if it has its line to itself."""
        source = self.source
        line = source.line_at(comment.start_byte)
        if not source.text[line.start_byte : comment.start_byte].strip():
            while line.end_byte < len(source.text) and _HAS_NO_CODE.match(self.text(line)):
                line = source.line_at(source.next_line_start(line.end_byte))
        return self.statement_at(line)

    def statement_at(self, line: Span) -> Span:
        """The whole of what a line is part of. By default, lines that are joined by backslashes."""
        source, first, last = self.source, line, line
        while first.start_byte and self.text(source.line_at(first.start_byte - 1)).endswith("\\"):
            first = source.line_at(first.start_byte - 1)
        while last.end_byte < len(source.text) and self.text(last).endswith("\\"):
            last = source.line_at(source.next_line_start(last.end_byte))
        return Span(first.start_byte, last.end_byte)

    @cached_property
    def suppressions(self) -> Suppressions:
        return Suppressions(self.source, self.comments, self.reach_of_comment)

    def count_errors(self, near: Sequence[Spanned]) -> int:
        """The syntax errors that edits at some places could have caused. It never raises."""
        return 0

    @property
    def kernel_strings(self) -> Sequence[KernelString]:
        """The GPU code that this file hands to a compiler at run time."""
        return ()

    @property
    def unread_kernels(self) -> Sequence[Span]:
        """The arguments that give a compiler its code at run time, where none of the text could be found."""
        return ()
