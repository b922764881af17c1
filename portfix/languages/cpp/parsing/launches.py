"""Kernel launches, as rules see them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Protocol

from tree_sitter import Node

from portfix.core.model import Span
from portfix.languages.cpp import lexer, syntax
from portfix.languages.cpp.parsing.chevrons import Chevrons
from portfix.languages.cpp.parsing.trees import Trees
from portfix.languages.cpp.preprocessing.outline import Outline

TRIGGERS = (b"<<", b"< <")
"""For a rule about launches."""
_GROUP = rb"\([^;{}()]*\)"
# A name with any template arguments or subscript, or something in parentheses.
_KERNEL = re.compile(rb"(?:[\w:]++\s*+(?:<(?:[^;{}()]|%b)*>|\[[^;{}]*\])?|%b)\s*\Z" % (_GROUP, _GROUP))
_LONGEST_KERNEL = 1024


class _File(Protocol):
    @property
    def outline(self) -> Outline: ...
    @property
    def trees(self) -> Trees: ...


@dataclass(frozen=True)
class Launch(Chevrons):
    """`kernel<<<grid, block>>>(x)`, which is parsed as `kernel(grid, block)(x)`. Its span is that of the chevrons."""

    file: _File = field(compare=False, repr=False)

    @property
    def kernel(self) -> Node | None:
        return syntax.field(self._configured(), "function")

    @property
    def arguments(self) -> list[Node]:
        """What stands between the chevrons: the grid, the block, and then any shared memory and stream."""
        configured = self._configured()
        return syntax.arguments(configured) if configured else []

    @property
    def grid(self) -> Node | None:
        return self._argument(0)

    @property
    def block(self) -> Node | None:
        return self._argument(1)

    @property
    def kernel_arguments(self) -> list[Node]:
        """What stands in the parentheses."""
        configured = self._configured()
        call = syntax.call_of(configured) if configured else None
        return syntax.arguments(call) if call else []

    def _argument(self, place: int) -> Node | None:
        """None if one macro stands for the whole configuration."""
        arguments = self.arguments
        return arguments[place] if len(arguments) > 1 else None

    def _configured(self) -> Node | None:
        """The call `kernel(grid, block)`."""
        return self._configured_under(self.file.trees.root_at(self.start_byte)) or self._configured_alone()

    def _configured_alone(self) -> Node | None:
        """So that a launch has its nodes in dead and in garbled code too."""
        code = self.file.outline.code
        kernel = _KERNEL.search(code, max(0, self.start_byte - _LONGEST_KERNEL), self.start_byte)
        closing = lexer.closing_bracket(code, lexer.skip_space(code, self.end_byte), len(code))
        if kernel is None or closing is None:
            return None
        return self._configured_under(self.file.trees.as_expression(Span(kernel.start(), closing + 1)))

    def _configured_under(self, root: Node) -> Node | None:
        listed = root.named_descendant_for_byte_range(self.start_byte, self.end_byte)
        if listed is None or listed.type != "argument_list" or listed.start_byte != self.start_byte:
            return None
        return listed.parent if listed.parent and listed.parent.type == "call_expression" else None
