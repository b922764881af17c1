"""One shell script, read with tree-sitter-bash."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import tree_sitter_bash
from tree_sitter import Language, Node

from portfix.core.model import Span, Spanned
from portfix.languages.buildfiles.file import BuildFile, descendants
from portfix.languages.parsers import parse


class ShellFile(BuildFile):
    @cached_property
    def root(self) -> Node:
        return parse(Language(tree_sitter_bash.language()), self.source.text).root_node

    def nodes(self, *types: str) -> list[Node]:
        return [node for node in descendants(self.root) if node.type in types]

    def nodes_round(self, where: Spanned) -> Iterator[Node]:
        """The named nodes that hold a place, the innermost first."""
        node = self.root.named_descendant_for_byte_range(where.start_byte, where.end_byte)
        while node:
            yield node
            node = node.parent

    @cached_property
    def comments(self) -> Sequence[Span]:
        return [Span(node.start_byte, node.end_byte) for node in self.nodes("comment")]

    def count_errors(self, near: Sequence[Spanned]) -> int:
        return sum(node.is_error or node.is_missing for node in descendants(self.root))
