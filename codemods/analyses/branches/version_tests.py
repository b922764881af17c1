"""Reads a condition as a tree of comparisons with a version's major and minor number."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from portfix.api import Span, Token, Truth, lexer
from portfix.languages.cpp import arithmetic
from portfix.languages.cpp.preprocessing.terms import LOOSER_THAN_OR, Term, bare

_PART = re.compile(r"(HIP|ROCM)_VERSION(?:_(MAJOR|MINOR|PATCH))?")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
# Stand in for a bound that is no number, such as a macro's parameter.
_TYPICAL = {"MAJOR": 6, "MINOR": 2, "PATCH": 1}


@dataclass(frozen=True, eq=False)
class Comparison:
    """With the macro on the left, whichever way it was written."""

    span: Span
    family: str
    part: str
    """`MAJOR`, `MINOR` or `PATCH`; the family again for the macro that holds them all."""
    symbol: str
    bound: str

    @property
    def macro(self) -> str:
        return f"{self.family}_VERSION_{self.part}"

    @property
    def value(self) -> int:
        literal = lexer.integer_literal(self.bound)
        return literal[0] if literal else _TYPICAL.get(self.part, 0)


@dataclass(frozen=True, eq=False)
class Chain:
    """Terms joined by `&&` or `||`, or one under `!`. Any other operator is `?`, and its value is unknown."""

    symbol: str
    terms: tuple[Test, ...] = ()


Test = Comparison | Chain


def joined(symbol: str, terms: Sequence[Test]) -> Chain:
    flat: list[Test] = []
    for term in terms:
        if isinstance(term, Chain) and term.symbol == symbol:
            flat.extend(term.terms)
        else:
            flat.append(term)
    return Chain(symbol, tuple(flat))


def read(tokens: Sequence[Token]) -> Test:
    return _of_term(Term.read(tokens))


def _of_term(term: Term) -> Test:
    if term.parts:
        parts = list(map(_of_term, term.parts))
        return Chain("!", tuple(parts)) if term.symbol == "!" else joined(term.symbol, parts)
    for symbol in LOOSER_THAN_OR:
        if len(pieces := lexer.split_at(term.tokens, symbol)) > 1:
            return joined("?", list(map(read, pieces)))
    return _comparison(term.tokens) or Chain("?", tuple(map(read, _groups(term.tokens))))


def _groups(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    index = 0
    while index < len(tokens):
        end = lexer.group_end(tokens, index) if tokens[index].text in lexer.OPENERS else index + 1
        if end > index + 2:
            yield tokens[index + 1 : end - 1]
        index = end


def _comparison(tokens: Sequence[Token]) -> Comparison | None:
    for symbol in arithmetic.COMPARISONS:
        sides = lexer.split_at(tokens, symbol)
        if len(sides) != 2 or any(len(bare(side)) != 1 for side in sides):
            continue
        for macro, bound, turned in ((sides[0], sides[1], symbol), (sides[1], sides[0], _MIRRORED.get(symbol, symbol))):
            if part := _PART.fullmatch(bare(macro)[0].text):
                span = Span(tokens[0].start_byte, tokens[-1].end_byte)
                return Comparison(span, part[1], part[2] or part[1], turned, "".join(token.text for token in bound))
    return None


def chains(test: Test) -> Iterator[Chain]:
    if isinstance(test, Chain):
        yield test
        for term in test.terms:
            yield from chains(term)


def parts_of(major: int, minor: int) -> dict[str, int]:
    number = major * 100 + minor
    return {"MAJOR": major, "MINOR": minor, "HIP": number * 100_000, "ROCM": number * 100}


def holds(test: Test, version: Mapping[str, int], replaced: Mapping[Test, Truth]) -> Truth:
    """`version` gives the value of each known part; `replaced` overrules some of the terms."""
    if test in replaced:
        return replaced[test]
    if isinstance(test, Comparison):
        if test.part not in version:
            return Truth.MAYBE
        return Truth.of(bool(arithmetic.binary(test.symbol, version[test.part], test.value)))
    if test.symbol == "?":
        return Truth.MAYBE
    values = [holds(term, version, replaced) for term in test.terms]
    if test.symbol == "!":
        return ~values[0]
    return reduce(operator.and_ if test.symbol == "&&" else operator.or_, values)
