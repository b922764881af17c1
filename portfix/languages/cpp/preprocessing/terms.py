"""The logical structure of a condition, for rules that reason about its parts or change one of them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from portfix.core.model import Truth
from portfix.languages.cpp import lexer
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.preprocessing.outline import Directive

_SYMBOLS = {"and": "&&", "or": "||", "not": "!"}
LOOSER_THAN_OR = (",", "=", "return", "?", ":")


@dataclass(frozen=True, eq=False)
class Term:
    tokens: Sequence[Token]
    """Without the parentheses round it."""
    symbol: str = ""
    """`&&`, `||` or `!`; empty for a leaf, such as a comparison."""
    parts: tuple[Term, ...] = ()

    @classmethod
    def read(cls, written: Sequence[Token]) -> Term:
        tokens = bare([token._replace(text=_SYMBOLS.get(token.text, token.text)) for token in written])
        if any(len(lexer.split_at(tokens, symbol)) > 1 for symbol in LOOSER_THAN_OR):
            return cls(tokens)
        for symbol in ("||", "&&"):
            if len(parts := lexer.split_at(tokens, symbol)) > 1:
                return cls(tokens, symbol, tuple(map(cls.read, parts)))
        if len(tokens) > 1 and tokens[0].text == "!" and _is_one_operand(tokens[1:]):
            return cls(tokens, "!", (cls.read(tokens[1:]),))
        return cls(tokens)

    @classmethod
    def of(cls, directive: Directive) -> Term:
        """`#ifdef X` reads as `defined X`, and `#else` as `1`."""
        at = directive.start_byte
        if directive.keyword == "else":
            return cls([Token(at, at, "1")])
        if not directive.keyword.endswith("def"):
            return cls.read(directive.tokens)
        words = ("!", "defined") if directive.keyword.endswith("ndef") else ("defined",)
        return cls.read([*(Token(at, at, word) for word in words), *directive.tokens[:1]])

    @cached_property
    def text(self) -> str:
        """The same however it is spaced or parenthesized round a name."""
        words = [token.text for token in self.tokens]
        return " ".join(word for word in words if word not in "()" or words[0] != "defined")

    def leaves(self) -> Iterator[Term]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()

    def truth(self, of_leaf: Callable[[Term], Truth]) -> Truth:
        if not self.parts:
            return of_leaf(self)
        values = [part.truth(of_leaf) for part in self.parts]
        if self.symbol == "!":
            return ~values[0]
        return reduce(operator.and_ if self.symbol == "&&" else operator.or_, values)


def bare(tokens: Sequence[Token]) -> Sequence[Token]:
    while len(tokens) > 1 and tokens[0].text == "(" and lexer.group_end(tokens, 0) == len(tokens):
        tokens = tokens[1:-1]
    return tokens


def _is_one_operand(tokens: Sequence[Token]) -> bool:
    if len(tokens) > 1 and tokens[0].text in ("!", "defined"):
        return _is_one_operand(tokens[1:])
    return len(tokens) == 1 or len(bare(tokens)) < len(tokens)
