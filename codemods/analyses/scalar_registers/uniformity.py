"""Whether an expression has the same value in every lane of a wave, in a way that the compiler can see."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from portfix.api import CppFile, Kind, Node, Symbol, contains, field, syntax

from ..shapes import declares_reference

_READS_ONE_LANE = re.compile(r"read_?(first_?)?lane|^rfl|^__builtin_amdgcn_s_", re.IGNORECASE)
_GIVES_THE_LANE = re.compile(
    r"(?<![a-z])lane_?id|LaneId|mbcnt|workitem_id|thread_rank|get_thread_local|^(unsafeA|a)tomic[A-Z]|^__shfl_(up|down|xor)"
)
_PER_LANE = frozenset({"threadIdx", "hipThreadIdx_x", "hipThreadIdx_y", "hipThreadIdx_z"})
_PER_BLOCK = re.compile(r"blockIdx|blockDim|gridDim|warpSize|hip(BlockIdx|BlockDim|GridDim)_[xyz]")
_COMBINING = ("binary_expression", "unary_expression", "conditional_expression", "parenthesized_expression")
_CONTROL = ("if_statement", "for_statement", "while_statement", "do_statement", "switch_statement")


class Spread(IntEnum):
    UNIFORM = 0
    UNKNOWN = 1
    DIVERGENT = 2


def spread(expression: Node, file: CppFile) -> Spread:
    return _Analysis(file, {}).of(expression)


class _Analysis:
    def __init__(self, file: CppFile, known: dict[Symbol | Node, Spread]) -> None:
        self._file = file
        self._known = known

    def _elsewhere(self, file: CppFile, node: Node | None) -> Spread:
        """Of a macro's body or a function's result."""
        if node is None:
            return Spread.UNKNOWN
        if node not in self._known:
            self._known[node] = Spread.UNKNOWN
            self._known[node] = _Analysis(file, self._known).of(node)
        return self._known[node]

    def of(self, node: Node) -> Spread:
        if self._file.values.is_constant(node):
            return Spread.UNIFORM
        if cast := syntax.cast_parts(node):
            return max(self.of(cast[1]), self._of_arithmetic(node, cast[1]))
        if node.type in syntax.NAMES:
            return self._of_name(node)
        if node.type == "call_expression":
            return self._of_call(node)
        if self._is_wave_number(node):
            return Spread.UNKNOWN
        if node.type in _COMBINING:
            return max(self._worst(node.named_children), self._of_arithmetic(node, *node.named_children))
        return self._of_access(node)

    def _of_access(self, node: Node) -> Spread:
        operand = field(node, "argument")
        if operand and node.type == "field_expression" and syntax.operator(node) == ".":
            return self.of(operand)
        if operand and node.type == "pointer_expression" and syntax.operator(node) == "&":
            return self._of_address(operand)
        if node.type == "subscript_argument_list":
            return self._worst(node.named_children)
        # A load goes through vector registers, unless the compiler can prove that nothing writes there.
        parts = (child for child in node.named_children if child.type != "field_identifier")
        return max(Spread.UNKNOWN, self._worst(parts))

    def _of_arithmetic(self, node: Node, *operands: Node) -> Spread:
        """Only the vector unit computes with floating-point numbers."""
        types = map(self._file.type_of, (node, *operands)) if node.type != "parenthesized_expression" else ()
        return Spread.UNKNOWN if any(found and found.is_floating for found in types) else Spread.UNIFORM

    def _of_address(self, operand: Node) -> Spread:
        if operand.type == "subscript_expression":
            return self._worst(operand.named_children)
        is_global = any(symbol.namespace is not None for symbol in self._file.resolve(operand).symbols)
        return Spread.UNIFORM if is_global else max(Spread.UNKNOWN, self.of(operand))

    def _worst(self, nodes: Iterable[Node]) -> Spread:
        return max(map(self.of, nodes), default=Spread.UNIFORM)

    def _is_wave_number(self, node: Node) -> bool:
        """`threadIdx.x / 64` is the same across a wave, though the compiler cannot prove it."""
        symbol, right = syntax.operator(node), field(node, "right")
        if node.type != "binary_expression" or right is None or symbol not in ("/", ">>"):
            return False
        amount = self._file.values.integer(right) or 0
        if symbol == ">>":
            is_whole_wave = amount >= 6
        else:
            is_whole_wave = (amount != 0 and amount % 64 == 0) or syntax.spelling(right) == "warpSize"
        is_loaded = any(syntax.descendants(node, "subscript_expression", "pointer_expression"))
        return is_whole_wave and not is_loaded and self._worst(node.named_children) is Spread.DIVERGENT

    def _of_call(self, call: Node) -> Spread:
        function = field(call, "function")
        name = syntax.spelling(function) if function else ""
        if _READS_ONE_LANE.search(name):
            return Spread.UNIFORM
        if function is None or _GIVES_THE_LANE.search(name):
            return Spread.DIVERGENT
        symbols = self._file.resolve(function).symbols
        results = [self._elsewhere(file, result) for file, result in self._results(function)]
        if results and max(results) is not Spread.UNKNOWN:
            return max(results)
        is_constexpr = bool(symbols) and all("constexpr" in item.file.specifiers(item.declaration) for item in symbols)
        worst = self._worst(syntax.arguments(call))
        return worst if is_constexpr else max(Spread.UNKNOWN, worst)

    def _results(self, function: Node) -> Iterator[tuple[CppFile, Node | None]]:
        """What a function or a macro may give back."""
        yield from map(self._file.body_of, self._file.macros_at(syntax.spelling(function), function))
        for symbol in self._file.resolve(function).symbols:
            returns = list(syntax.descendants(symbol.declaration, "return_statement"))
            yield self._file.home_of(symbol), syntax.first_child(returns[0]) if len(returns) == 1 else None

    def _of_name(self, node: Node) -> Spread:
        if expansions := self._file.expansions(node):
            return max(self._elsewhere(file, body) for file, body in expansions)
        symbols = self._file.resolve(node).symbols
        if not symbols:
            return _of_builtin(syntax.spelling(node))
        symbol = symbols[-1]
        if symbol.namespace is not None:
            found = self._file.type_of(node)
            return Spread.UNIFORM if found and found.layers[-1:] == ("[]",) else Spread.UNKNOWN
        if symbol.file is not self._file or symbol.kind is Kind.MACRO_PARAMETER:
            return Spread.UNKNOWN
        return self._of_local(symbol, node)

    def _of_local(self, symbol: Symbol, use: Node) -> Spread:
        changes = list(self._file.values.assignments(symbol))
        sure = _last_sure_assignment(changes, use)
        key = sure or symbol
        if key in self._known:
            return self._known[key]
        self._known[key] = Spread.UNIFORM  # What `i += 4` adds to itself.
        if sure:
            spreads = [self.of(sure.named_children[-1])]
            changes = [item for item in changes if item.start_byte > sure.start_byte]
        else:
            spreads = [self._at_first(symbol)]
            if self._file.values.may_escape(symbol):
                spreads.append(Spread.UNKNOWN)
        spreads += [self._of_change(item, use) for item in changes]
        self._known[key] = max(spreads)
        return self._known[key]

    def _at_first(self, symbol: Symbol) -> Spread:
        if symbol.kind is Kind.PARAMETER:
            function = self._file.function_around(symbol.node)
            is_kernel = function is not None and "__global__" in self._file.specifiers(function)
            return Spread.UNIFORM if is_kernel and not declares_reference(symbol.declarator) else Spread.UNKNOWN
        if value := symbol.initial_value:
            return self.of(value)
        return Spread.UNIFORM if self._is_scalar_output(symbol) else Spread.UNKNOWN

    def _is_scalar_output(self, symbol: Symbol) -> bool:
        operands = (item for statement in self._file.asm_statements for item in statement.operands)
        outputs = [item for item in operands if item.constraint == "=s"]
        return any(contains(item, use) for use in self._file.values.uses(symbol) for item in outputs)

    def _of_change(self, change: Node, use: Node) -> Spread:
        """A variable that only some of the lanes at `use` have assigned to differs by lane."""
        value = field(change, "right")
        inputs = [value] if value else []
        for statement in _deciding_statements(change, use):
            if test := field(statement, "condition"):
                inputs.append(field(test, "value") or test)
        return self._worst(inputs)


def _of_builtin(name: str) -> Spread:
    if name in _PER_LANE:
        return Spread.DIVERGENT
    return Spread.UNIFORM if _PER_BLOCK.fullmatch(name) else Spread.UNKNOWN


def _deciding_statements(change: Node, use: Node) -> Iterator[Node]:
    """Those that decide whether a change is made before a use: the ones round it, and the tests that leave them."""
    controls = [item for item in syntax.ancestors(change) if item.type in _CONTROL and not contains(item, use)]
    yield from controls
    for control in controls:
        if control.type == "if_statement":
            continue
        for jump in syntax.descendants(control, "break_statement", "continue_statement"):
            if guard := syntax.enclosing(jump, "if_statement"):
                yield guard


def _last_sure_assignment(changes: list[Node], use: Node) -> Node | None:
    """The last plain `x = ...;` that every way to a use passes."""
    for change in reversed(changes):
        is_plain = syntax.operator(change) == "=" and change.named_children[0].type == "identifier"
        statement = change.parent
        if not is_plain or statement is None or statement.type != "expression_statement":
            continue
        block = statement.parent
        if block and block.type == "compound_statement" and change.end_byte <= use.start_byte < block.end_byte:
            return change
    return None
