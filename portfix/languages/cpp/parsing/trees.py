"""The syntax trees of one file: its code, the `#if` branches that cannot stand side by side, and macro bodies."""

from __future__ import annotations

import re
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Query, QueryCursor, Range, Tree

from portfix.core.model import Span, Spanned
from portfix.languages.cpp.parsing.mask import blank
from portfix.languages.cpp.preprocessing.file_set import MOST_NODES_KEPT
from portfix.languages.cpp.preprocessing.outline import Branch, Conditional, Macro, Outline
from portfix.languages.parsers import parse

Match = dict[str, Node]
"""The first node of each capture of a query."""

_MOST_VARIANTS = 6
# Each is no longer than `#define X`, whose place it takes.
_MACRO_WRAPPERS = ((b"v f(){", b";}"), (b"class c{", b";};"), (b"v f={", b"};"))
_STRINGIFIED_AFTER_STRING = re.compile(rb'"\s*#\s*\w+')
_PASTE_OR_STRINGIFY = re.compile(rb"(?<=\w)\s*##\s*(?=\w)|(#)")


@cache
def _language() -> Language:
    return Language(tree_sitter_cpp.language())


@cache
def compiled_query(pattern: str) -> Query:
    return Query(_language(), pattern)


def run_query(pattern: str, node: Node) -> Iterator[Match]:
    for _, captures in QueryCursor(compiled_query(pattern)).matches(node):
        yield {name: nodes[0] for name, nodes in captures.items()}


class _RecentTrees:
    """The same text comes again for a much used header, for a variant of a file, and in each pass of a run."""

    def __init__(self) -> None:
        self._trees: OrderedDict[bytes, Tree] = OrderedDict()
        self._nodes = 0

    def parse(self, code: bytes) -> Tree:
        if code not in self._trees:
            self._trees[code] = parse(_language(), code)
            self._nodes += self._trees[code].root_node.descendant_count
        self._trees.move_to_end(code)
        tree = self._trees[code]
        while self._nodes > MOST_NODES_KEPT:
            self._nodes -= self._trees.popitem(last=False)[1].root_node.descendant_count
        return tree


_RECENT = _RecentTrees()


class Trees:
    def __init__(
        self, outline: Outline, masked: bytes, is_live: Callable[[Branch], bool], tally: Counter[Path]
    ) -> None:
        self._tally = tally
        self._outline = outline
        self._masked = masked
        self._is_live = is_live
        self._variants: dict[int, Tree] = {}
        self._macros: dict[Macro, Tree] = {}
        self._matches: dict[tuple[str, int], list[Match]] = {}

    @property
    def main(self) -> Node:
        return self._variant(0)

    @cached_property
    def code(self) -> bytes:
        """What is parsed: the masked copy, less directives and the branches that HIP never compiles."""
        buffer = bytearray(self._masked)
        for directive in self._outline.directives:
            # Inside an `asm`, a directive is masked already, and punctuation may stand in its place.
            if buffer[directive.start_byte] == ord("#"):
                blank(buffer, directive)
        for branch in self._outline.opened_by.values():
            if not self._is_live(branch) and (branch.parent is None or self._is_live(branch.parent)):
                blank(buffer, branch)
        return bytes(buffer)

    @cached_property
    def _rivals(self) -> dict[Conditional, list[Branch]]:
        """The chains whose branches are fragments, such as two heads for one body. They are parsed one at a time."""
        rivals = {}
        for conditional in self._outline.conditionals:
            live = [branch for branch in conditional.branches if self._is_live(branch)]
            if len(live) > 1 and not all(_stands_alone(self.code[item.start_byte : item.end_byte]) for item in live):
                rivals[conditional] = live
        return rivals

    def _variant(self, number: int) -> Node:
        if number not in self._variants:
            buffer = bytearray(self.code)
            for branches in self._rivals.values():
                for branch in branches:
                    if branch is not branches[min(number, len(branches) - 1)]:
                        blank(buffer, branch)
            self._variants[number] = _RECENT.parse(bytes(buffer))
            self._tally[self._outline.source.path] += self._variants[number].root_node.descendant_count
        return self._variants[number].root_node

    def _variant_at(self, offset: int) -> int:
        if not self._rivals:
            return 0
        number = 0
        for branch in self._outline.branches_around(offset):
            rivals = self._rivals.get(branch.conditional, [])
            if branch in rivals:
                number = max(number, rivals.index(branch))
        return min(number, _MOST_VARIANTS)

    def macro(self, macro: Macro) -> Node:
        if macro not in self._macros:
            text = self._masked[slice(*macro.body)]
            text = _STRINGIFIED_AFTER_STRING.sub(lambda found: b'"'.rjust(len(found[0])), text)
            body = _PASTE_OR_STRINGIFY.sub(lambda found: (b" " if found[1] else b"_") * len(found[0]), text)
            attempts = []
            for opening, closing in _MACRO_WRAPPERS:
                wrapped = opening.ljust(macro.body.start_byte - macro.start_byte) + body + closing
                attempts.append(_parse_at(macro.start_byte, wrapped))
                if not attempts[-1].root_node.has_error:
                    break
            self._macros[macro] = min(attempts, key=lambda tree: tree.root_node.has_error)
        return self._macros[macro].root_node

    def as_expression(self, where: Spanned) -> Node:
        """A piece of the file, parsed on its own. The sum keeps it from being read as a declaration."""
        return _parse_at(where.start_byte, self.code_at(where) + b"+0;").root_node

    def code_at(self, where: Spanned) -> bytes:
        """A piece of the masked copy."""
        return self._masked[where.start_byte : where.end_byte]

    def root_at(self, offset: int) -> Node:
        directive = self._outline.directive_at(offset)
        return self.macro(directive) if isinstance(directive, Macro) else self._variant(self._variant_at(offset))

    def node_at(self, where: Spanned) -> Node | None:
        """The smallest named node that covers a span."""
        return self.root_at(where.start_byte).named_descendant_for_byte_range(where.start_byte, where.end_byte)

    def matches(self, pattern: str, triggers: Sequence[bytes]) -> Iterator[Match]:
        """Each match once. Of the macro bodies and rival branches, only those that hold a trigger are searched."""
        rivals = (branch for branches in self._rivals.values() for branch in branches[1:])
        variants = {self._variant_at(branch.start_byte) for branch in rivals if self._holds_any(branch, triggers)}
        for number in sorted({0, *variants}):
            yield from map(dict, self._matches_in_variant(pattern, number))
        for macro in self._outline.macros:
            if self._holds_any(macro.body, triggers) and (macro.branch is None or self._is_live(macro.branch)):
                found = run_query(pattern, self.macro(macro))
                yield from (match for match in found if _start(match) >= macro.body.start_byte)

    def _holds_any(self, where: Spanned, texts: Sequence[bytes]) -> bool:
        return any(self._outline.source.text.find(text, where.start_byte, where.end_byte) >= 0 for text in texts)

    def _matches_in_variant(self, pattern: str, number: int) -> list[Match]:
        if (pattern, number) not in self._matches:  # Rules share queries.
            found = run_query(pattern, self._variant(number))
            self._matches[pattern, number] = [item for item in found if self._variant_at(_start(item)) == number]
        return self._matches[pattern, number]

    def count_errors(self, near: Sequence[Spanned]) -> int:
        """The syntax errors of the code, and of the macro bodies and rival branches that `near` touches."""
        roots = {self.main, *(self.root_at(max(where.start_byte, where.end_byte - 1)) for where in near)}
        errors = {error for root in roots for error in _errors(root)}  # Rivals share the code round them.
        return self._outline.unmatched_directives + len(errors)


def _parse_at(start: int, code: bytes) -> Tree:
    """As if the code stood at an offset. Padding it would keep a copy of the file for each macro."""
    extent = Range((0, 0), (0, len(code)), start, start + len(code))
    parser = Parser(_language(), included_ranges=[extent])
    return parser.parse(lambda offset, _: code[offset - start :] if offset >= start else b" " * (start - offset))


def _start(match: Match) -> int:
    return min((node.start_byte for node in match.values()), default=0)


def _stands_alone(code: bytes) -> bool:
    balanced = all(code.count(pair[:1]) == code.count(pair[1:]) for pair in (b"{}", b"()"))
    return balanced and code.rstrip()[-1:] in b";}," and not code.lstrip().startswith((b"else", b"}", b"{"))


def _errors(root: Node) -> Iterator[Span]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            yield Span(node.start_byte, node.end_byte)
        waiting.extend(child for child in node.children if child.has_error)
