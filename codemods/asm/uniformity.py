"""Whether an expression has the same value in every lane of a wave, in a way that the compiler can see."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import IntEnum

from portfix.api import CppFile, Kind, Node, Symbol, contains, field, syntax

_READS_ONE_LANE = re.compile(r"read_?(first_?)?lane|first_?lane|^__builtin_amdgcn_s_", re.IGNORECASE)
_GIVES_THE_LANE = re.compile(r"lane_?id|mbcnt|workitem_id|thread_rank|get_thread_local", re.IGNORECASE)
_PER_LANE = frozenset({"threadIdx", "hipThreadIdx_x", "hipThreadIdx_y", "hipThreadIdx_z"})
_PER_BLOCK = re.compile(r"blockIdx|blockDim|gridDim|warpSize|hip(BlockIdx|BlockDim|GridDim)_[xyz]")
_COMBINING = ("binary_expression", "unary_expression", "conditional_expression", "parenthesized_expression")
_CONTROL = ("if_statement", "for_statement", "while_statement", "do_statement", "switch_statement")


class Spread(IntEnum):
    UNIFORM = 0
    UNKNOWN = 1
    DIVERGENT = 2


def spread(expression: Node, file: CppFile) -> Spread:
    return _Analysis(file).of(expression)


class _Analysis:
    def __init__(self, file: CppFile) -> None:
        self._file = file
        self._variables: dict[Symbol, Spread] = {}

    def of(self, node: Node) -> Spread:
        if self._file.values.is_constant(node):
            return Spread.UNIFORM
        if cast := syntax.cast_parts(node):
            return self.of(cast[1])
        if node.type in syntax.NAMES:
            return self._of_name(node)
        if node.type == "call_expression":
            return self._of_call(node)
        if self._is_wave_number(node):
            return Spread.UNKNOWN
        if node.type in _COMBINING:
            return self._worst(node.named_children)
        operand = field(node, "argument")
        if operand and node.type == "field_expression" and syntax.operator(node) == ".":
            return self.of(operand)
        if operand and node.type == "pointer_expression" and syntax.operator(node) == "&":
            if operand.type == "subscript_expression":
                return self._worst(operand.named_children)
            return Spread.UNKNOWN
        if node.type == "subscript_argument_list":
            return self._worst(node.named_children)
        # A load goes through vector registers, unless the compiler can prove that nothing writes there.
        parts = (child for child in node.named_children if child.type != "field_identifier")
        return max(Spread.UNKNOWN, self._worst(parts))

    def _worst(self, nodes: Iterable[Node]) -> Spread:
        return max(map(self.of, nodes), default=Spread.UNIFORM)

    def _is_wave_number(self, node: Node) -> bool:
        """`threadIdx.x / 64` is the same across a wave, though the compiler cannot prove it."""
        symbol, right = syntax.operator(node), field(node, "right")
        if node.type != "binary_expression" or right is None or symbol not in ("/", ">>"):
            return False
        amount = self._file.values.integer(right) or 0
        is_whole_wave = (
            amount >= 6 if symbol == ">>" else (amount and amount % 64 == 0) or syntax.spelling(right) == "warpSize"
        )
        return bool(is_whole_wave) and self._worst(node.named_children) is Spread.DIVERGENT

    def _of_call(self, call: Node) -> Spread:
        function = field(call, "function")
        name = syntax.spelling(function) if function else ""
        if _READS_ONE_LANE.search(name) or (function and self._wraps_a_lane_read(function)):
            return Spread.UNIFORM
        if _GIVES_THE_LANE.search(name):
            return Spread.DIVERGENT
        symbols = self._file.resolve(function).symbols if function else ()
        is_constexpr = bool(symbols) and all("constexpr" in item.file.specifiers(item.declaration) for item in symbols)
        worst = self._worst(syntax.arguments(call))
        return worst if is_constexpr else max(Spread.UNKNOWN, worst)

    def _wraps_a_lane_read(self, function: Node) -> bool:
        bodies = [symbol.file.tokens(symbol.declaration) for symbol in self._file.resolve(function).symbols]
        bodies += [macro.body_tokens for macro in self._file.macros_at(syntax.spelling(function), function)]
        return bool(bodies) and any(_READS_ONE_LANE.search(token.text) for body in bodies for token in body)

    def _of_name(self, node: Node) -> Spread:
        symbols, name = self._file.resolve(node).symbols, syntax.spelling(node)
        if not symbols:
            return (
                Spread.DIVERGENT
                if name in _PER_LANE
                else Spread.UNIFORM
                if _PER_BLOCK.fullmatch(name)
                else Spread.UNKNOWN
            )
        symbol = symbols[-1]
        if symbol.file is not self._file or symbol.namespace is not None or symbol.kind is Kind.MACRO_PARAMETER:
            return Spread.UNKNOWN
        changes = list(self._file.values.assignments(symbol))
        if (last := _last_sure_assignment(changes, node)) and (value := field(last, "right")):
            return self.of(value)
        if symbol not in self._variables:
            self._variables[symbol] = Spread.UNIFORM  # What `i += 4` adds to itself.
            self._variables[symbol] = max([self._at_first(symbol), *map(self._of_change, changes)])
        return self._variables[symbol]

    def _at_first(self, symbol: Symbol) -> Spread:
        if symbol.kind is Kind.PARAMETER:
            function = self._file.function_around(symbol.node)
            is_kernel = function is not None and "__global__" in self._file.specifiers(function)
            is_reference = any(
                item.type == "reference_declarator" for item in syntax.declarator_chain(symbol.declarator)
            )
            return Spread.UNIFORM if is_kernel and not is_reference else Spread.UNKNOWN
        if value := symbol.initial_value:
            return self.of(value)
        outputs = [
            item for statement in self._file.asm_statements for item in statement.operands if item.constraint == "=s"
        ]
        is_scalar_result = any(contains(item, use) for use in self._file.values.uses(symbol) for item in outputs)
        return Spread.UNIFORM if is_scalar_result else Spread.UNKNOWN

    def _of_change(self, change: Node) -> Spread:
        """A variable that only some lanes assign to differs by lane."""
        tests = (field(parent, "condition") for parent in syntax.ancestors(change) if parent.type in _CONTROL)
        conditions = [field(test, "value") or test for test in tests if test]
        return self._worst([*filter(None, [field(change, "right")]), *conditions])


def _last_sure_assignment(changes: list[Node], use: Node) -> Node | None:
    """A plain `x = ...;` that is the last change before a use, and in the same block."""
    earlier = [change for change in changes if change.end_byte <= use.start_byte]
    last = earlier[-1] if earlier else None
    if (
        last is None
        or syntax.operator(last) != "="
        or last.named_children[0].type != "identifier"
        or last.parent is None
    ):
        return None
    return last if last.parent.parent == syntax.enclosing(use, "compound_statement") else None
