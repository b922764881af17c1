"""The terms of an `#if` chain that ask for NVIDIA's architecture, and how to make AMD answer them alike."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby, product
from typing import NamedTuple

from portfix.api import Branch, Conditional, CppFile, Edit, Span, Truth, lexer
from portfix.languages.cpp.preprocessing.terms import Term

from .widening import extended

ARCH = "__CUDA_ARCH__"
_MOST_SWITCHES = 10
_TYPICAL_THRESHOLD = 500
"""Stands in for a macro that the architecture is compared with, if its definition cannot be seen."""


class Split(NamedTuple):
    """The branches that the two vendors take under one setting of the project's switches."""

    amd: Branch | None
    nvidia: Branch | None


class ArchTest:
    """One chain, as AMD and one generation of NVIDIA's GPUs evaluate it."""

    def __init__(self, chain: Conditional, generation: int, file: CppFile) -> None:
        self._file = file
        self.generation = generation
        self._terms = {branch: Term.of(branch.directive) for branch in chain.branches}
        self._on_amd: dict[str, Truth] = {}
        self._on_nvidia: dict[str, Truth] = {}
        self._is_arch: dict[str, bool] = {}
        self.doubt: str | None = None
        for term in self._terms.values():
            for leaf in term.leaves():
                self._weigh(leaf, {ARCH: generation})

    def _weigh(self, leaf: Term, values: dict[str, int]) -> None:
        file, amd, guesses = self._file, self._file.amd.in_pass(is_device=True), {}
        names = {token.text for token in leaf.tokens if token.text.isidentifier()}
        if ARCH in names and file.evaluate(leaf.tokens, amd, values) is Truth.MAYBE:
            guesses = dict.fromkeys(names - {ARCH, "defined"}, _TYPICAL_THRESHOLD)
            self.doubt = f"`{leaf.text}` depends on a macro whose value cannot be seen"
        self._on_amd[leaf.text] = file.evaluate(leaf.tokens, amd, guesses)
        self._on_nvidia[leaf.text] = file.evaluate(leaf.tokens, file.nvidia.in_pass(is_device=True), guesses | values)
        self._is_arch[leaf.text] = (
            ARCH in names or file.evaluate(leaf.tokens, amd, values) is not self._on_amd[leaf.text]
        )

    def splits(self) -> list[Split]:
        """Every way in which the vendors can part. Macros that are not known take each value in turn."""
        switches = [text for text in self._on_amd if Truth.MAYBE in (self._on_amd[text], self._on_nvidia[text])]
        if len(switches) > _MOST_SWITCHES:
            self.doubt = "the test has too many switches to try every setting"
        found = []
        for setting in product((Truth.NO, Truth.YES), repeat=min(len(switches), _MOST_SWITCHES)):
            chosen = dict(zip(switches, setting, strict=False))
            found.append(Split(self._taken(self._on_amd, chosen), self._taken(self._on_nvidia, chosen)))
        return [split for split in dict.fromkeys(found) if split.amd is not split.nvidia]

    def _taken(self, known: Mapping[str, Truth], chosen: Mapping[str, Truth]) -> Branch | None:
        def value(leaf: Term) -> Truth:
            return chosen.get(leaf.text, Truth.MAYBE) if known[leaf.text] is Truth.MAYBE else known[leaf.text]

        return next((branch for branch, term in self._terms.items() if term.truth(value).possible), None)

    def edits(self, macro: str) -> Iterator[Edit]:
        """Gives each term about the architecture NVIDIA's value where `macro` is defined. No other term changes."""
        for branch, term in self._terms.items():
            if not self._is_pure(term):
                yield from self._within(term, macro)
            elif clause := self._clause(term, macro):
                yield from extended(branch.directive, clause, self._file)
            if term.truth(lambda leaf: self._on_nvidia[leaf.text] if self._is_arch[leaf.text] else Truth.MAYBE):
                return

    def _is_pure(self, term: Term) -> bool:
        return all(self._is_arch[leaf.text] for leaf in term.leaves())

    def _clause(self, term: Term, macro: str) -> str | None:
        wanted = term.truth(lambda leaf: self._on_nvidia[leaf.text])
        if wanted is term.truth(lambda leaf: self._on_amd[leaf.text]):
            return None
        return f"|| defined({macro})" if wanted else f"&& !defined({macro})"

    def _within(self, whole: Term, macro: str) -> Iterator[Edit]:
        """Neighbouring terms about the architecture share one clause."""
        if whole.symbol == "!":
            yield from self._within(whole.parts[0], macro)
        if len(whole.parts) < 2:
            return
        for is_pure, group in groupby(lexer.split_at(whole.tokens, whole.symbol), self._reads_pure):
            pieces = list(group)
            if not is_pure:
                for piece in pieces:
                    yield from self._within(Term.read(piece), macro)
                continue
            extent = Span(pieces[0][0].start_byte, pieces[-1][-1].end_byte)
            run = Term.read([token for token in whole.tokens if extent[0] <= token.start_byte < extent[1]])
            if clause := self._clause(run, macro):
                yield from _with_clause(run, extent, clause, whole.symbol)

    def _reads_pure(self, tokens: list[lexer.Token]) -> bool:
        return self._is_pure(Term.read(tokens))


def _with_clause(run: Term, extent: Span, clause: str, around: str) -> Iterator[Edit]:
    """`extent` holds `run`, perhaps in parentheses, and stands among terms that `around` joins."""
    inner = Span(run.tokens[0].start_byte, run.tokens[-1].end_byte)
    is_loose = run.symbol not in ("", "!", clause[:2]) or any(token.text == "?" for token in run.tokens)
    is_parenthesized = inner != extent
    if is_parenthesized and is_loose:
        inner, is_loose, is_parenthesized = extent, False, False
    before, after = "", f" {clause}"
    if is_loose:
        before, after = "(", f"){after}"
    if not is_parenthesized and around != clause[:2]:
        before, after = f"({before}", f"{after})"
    if before:
        yield from Edit.wrap(inner, before, after)
    else:
        yield Edit.after(inner, after)
