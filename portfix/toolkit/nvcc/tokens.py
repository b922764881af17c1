"""The tokens round a place that clang has named, and the ways from there to the parts of a declaration."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?xs)
    (?P<blank> \\\r?\n | [^\S\r\n]+ | \A\xef\xbb\xbf | //(?:\\\r?\n|[^\r\n])* | /\*.*?\*/ )
    | (?P<newline> [\r\n] )
    | (?:u8|[uUL])?R"(?P<delimiter>[^\s()\\]*)\(.*?\)(?P=delimiter)"
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | \d(?:'?[\w.])* | [\w$]+ | :: | -> | \.\.\. | [=!]= | .
    """
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_OPENING = {closing: opening for opening, closing in _CLOSING.items()}
_WORD = re.compile(r"[A-Za-z_$][\w$]*")


class Token(NamedTuple):
    start: int
    end: int
    text: str


class Lexed:
    """A file's code is one run of tokens, and each of its directives is another."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.partners: dict[int, Cursor] = {}
        """Those of the brackets that were asked for, by where each begins."""
        self._runs: list[list[Token]] = [[]]
        run, begins_line = self._runs[0], True
        for found in _TOKEN.finditer(text):
            if found["newline"]:
                run, begins_line = self._runs[0], True
            elif not found["blank"]:
                if begins_line and found[0] == "#":
                    run = []
                    self._runs.append(run)
                run.append(Token(found.start(), found.end(), found[0]))
                begins_line = False

    def cursor_at(self, offset: int) -> Cursor | None:
        """At the token that begins there."""
        for run in self._runs:
            index = bisect_left(run, Token(offset, 0, ""))
            if index < len(run) and run[index].start == offset:
                return Cursor(self, run, index)
        return None


@dataclass(frozen=True, eq=False)
class Cursor:
    """One token. Beyond the ends of its run it has an empty text, and is false."""

    file: Lexed
    run: list[Token]
    index: int

    def __bool__(self) -> bool:
        return 0 <= self.index < len(self.run)

    def __add__(self, steps: int) -> Cursor:
        return Cursor(self.file, self.run, self.index + steps)

    def __sub__(self, steps: int) -> Cursor:
        return self + -steps

    @property
    def text(self) -> str:
        return self.run[self.index].text if self else ""

    @property
    def start(self) -> int:
        return self.run[self.index].start

    @property
    def end(self) -> int:
        return self.run[self.index].end

    @property
    def is_word(self) -> bool:
        return bool(_WORD.fullmatch(self.text))

    def up_to(self, end: Cursor) -> Iterator[Cursor]:
        return (self + steps for steps in range(end.index - self.index))

    def partner(self) -> Cursor:
        """The bracket that matches this one. Any other token is its own partner."""
        other = _CLOSING.get(self.text) or _OPENING.get(self.text)
        if not other:
            return self
        if self.start not in self.file.partners:
            self.file.partners[self.start] = self._balanced(other, 1 if self.text in _CLOSING else -1)
        return self.file.partners[self.start]

    def _balanced(self, other: str, step: int) -> Cursor:
        depth, at = 0, self
        while at:
            depth += (at.text == self.text) - (at.text == other)
            if not depth:
                break
            at += step
        return at

    def next_of(self, *texts: str) -> Cursor:
        """The first of these from here on, outside of brackets, or else the bracket that closes round here."""
        at = self
        while at and at.text not in texts and at.text not in _OPENING:
            at = at.partner() + 1
        return at

    def previous_of(self, *texts: str) -> Cursor:
        """The same, backwards."""
        at = self
        while at and at.text not in texts and at.text not in _CLOSING:
            at = at.partner() - 1
        return at

    def blocks_around(self) -> Iterator[Cursor]:
        """Their opening braces, the innermost first."""
        at = (self - 1).previous_of()
        while at:
            if at.text == "{":
                yield at
            at = (at - 1).previous_of()

    def start_of_statement(self) -> Cursor:
        """Of the statement or the declaration that has this token outside of its brackets."""
        at = (self - 1).previous_of(";", "}", ":")
        return at + 1 if at else Cursor(self.file, self.run, 0)

    def start_of_name(self) -> Cursor:
        """Of `a::B<T>::name`, from its last part."""
        at = self
        while (at - 1).text in ("::", "~"):
            at -= 1
            if at.text == "::":
                scope = (at - 1)._balanced("<", -1) - 1 if (at - 1).text == ">" else at - 1
                at = scope if scope.is_word else at
        return at

    def after_declarator(self) -> Cursor:
        """From a function's name: the `{` of its body, the `=` of `= default`, or whatever ends its declaration."""
        at = self.next_of("(").next_of("{", ";", "=", ":")
        return at.body_after_initializers() if at.text == ":" else at

    def body_after_initializers(self) -> Cursor:
        """From the `:` of a constructor."""
        at = self.next_of("{", ";")
        while at.text == "{" and (at - 1).text not in (")", "}", "..."):  # It initializes a member.
            at = (at.partner() + 1).next_of("{", ";")
        return at


def on_one_line(tokens: Iterable[Cursor]) -> str:
    """Without their comments. Those that touch still do, as the two of `+=`."""
    return "".join(at.text if (at + 1) and (at + 1).start == at.end else f"{at.text} " for at in tokens)
