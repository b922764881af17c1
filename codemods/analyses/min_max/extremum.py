"""Finds where a function of two operands picks the larger or the smaller one as its result."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from portfix.api import CppFile, Kind, Node, field, syntax

from ...tables import table

WORDS = table("min_max")
OPPOSITE = {"min": "max", "max": "min"}
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_EXTREMUM = re.compile(r"(?:[fhiusdv]|u?ll|arg|my|cu)?(min|max)(?:imum)?[fhsuil]?")
_DEEPEST = 8
STEMS = (b"max", b"min", b"Max", b"Min", b"MAX", b"MIN")


@cache
def promised_by(name: str) -> str | None:
    """`max` for `fmaxf`, `max_bf16` or `MaxOp`; None for `clamp_max`, `max_threads` or `minmax`."""
    parts = [part.lower() for part in _PART.findall(name)]
    matches = map(_EXTREMUM.fullmatch, parts)
    found = [(at, match[1]) for at, match in enumerate(matches) if match]
    if len(found) != 1 or not set(parts).isdisjoint(WORDS["limiting"]):
        return None
    at, direction = found[0]
    return direction if all(re.fullmatch(WORDS["suffix"], part) for part in parts[at + 1 :]) else None


class Choice(NamedTuple):
    node: Node
    direction: str


class Body:
    def __init__(self, file: CppFile, root: Node, operands: list[str]) -> None:
        self._file = file
        self._root = root
        self._operands = operands

    def choices(self) -> Iterator[Choice]:
        for node in syntax.descendants(self._root, "call_expression", "conditional_expression", "if_statement"):
            if node.type == "if_statement":
                direction, shown = self._of_if(node), field(node, "condition")
            elif self._is_result(node):
                direction, shown = self._of_expression(node), field(node, "function")
            else:
                continue
            if direction:
                yield Choice(shown or node, direction)

    def _of_expression(self, node: Node) -> str | None:
        if name := syntax.callee_name(node):
            return promised_by(name.parts[-1]) if self._are_both(syntax.arguments(node)) else None
        arms = [arm for arm in (field(node, "consequence"), field(node, "alternative")) if arm]
        return self._picking(arms[0], field(node, "condition")) if self._are_both(arms) else None

    def _of_if(self, node: Node) -> str | None:
        taken, test = field(node, "consequence"), field(field(node, "condition"), "value")
        while taken and taken.type in ("compound_statement", "expression_statement") and taken.named_child_count == 1:
            taken = taken.named_children[0]
        if taken and taken.type == "return_statement" and taken.named_child_count:
            return self._picking(taken.named_children[0], test)
        value = field(taken, "right") if taken and taken.type == "assignment_expression" else None
        return self._picking(value, test) if value and self._is_result(value) else None

    def _picking(self, picked: Node, test: Node | None) -> str | None:
        """What it comes to if a value is taken whenever a test holds."""
        if test is None or self._origin(picked) is None:
            return None
        test = syntax.unparenthesized(test)
        name = syntax.callee_name(test)
        symbol = name.parts[-1] if name else syntax.operator(test)
        if symbol == "!":
            return OPPOSITE.get(self._picking(picked, field(test, "argument")) or "")
        sides = syntax.arguments(test) if name else test.named_children
        if symbol in ("||", "&&"):  # The other side deals with NaNs or with ties.
            directions = {self._picking(picked, side) for side in sides} - {None}
            return directions.pop() if len(directions) == 1 else None
        return self._picking_by_comparison(picked, symbol, sides)

    def _picking_by_comparison(self, picked: Node, symbol: str, sides: list[Node]) -> str | None:
        direction = next((key for key, symbols in WORDS["comparisons"].items() if symbol in symbols), None)
        if direction is None or not self._are_both(sides):
            return None
        return direction if self._origin(sides[0]) == self._origin(picked) else OPPOSITE[direction]

    def _are_both(self, nodes: list[Node]) -> bool:
        return len(nodes) == 2 and {self._origin(node) for node in nodes} == set(self._operands)

    def _origin(self, node: Node | None, depth: int = 0) -> str | None:
        """The operand of which an expression is a copy, a conversion or a component."""
        if node is None or depth > _DEEPEST:
            return None
        node = syntax.unparenthesized(node)
        if cast := syntax.cast_parts(node):
            return self._origin(cast[1], depth + 1)
        if node.type in ("field_expression", "subscript_expression", "pointer_expression"):
            return self._origin(field(node, "argument"), depth + 1)
        if self._converts(node) and len(syntax.arguments(node)) == 1:
            return self._origin(syntax.arguments(node)[0], depth + 1)
        if node.type != "identifier":
            return None
        if syntax.spelling(node) in self._operands:
            return syntax.spelling(node)
        symbols = self._file.resolve(node).symbols
        is_local = len(symbols) == 1 and symbols[0].namespace is None and symbols[0].file is self._file
        return self._origin(symbols[0].initial_value, depth + 1) if is_local else None

    def _converts(self, call: Node) -> bool:
        name = syntax.callee_name(call)
        if name is None:
            return False
        symbols = self._file.resolve(name.last).symbols
        is_type = any(item.kind in (Kind.TEMPLATE_TYPE, Kind.TYPE_ALIAS) for item in symbols)
        is_known = re.fullmatch(WORDS["conversion"], name.parts[-1], re.IGNORECASE) and "_as_" not in name.parts[-1]
        return bool(is_type or is_known or syntax.cast_parts(call))

    def _is_result(self, node: Node, depth: int = 0) -> bool:
        """Whether a value reaches the caller with nothing but conversions on the way."""
        parent = node.parent
        if node == self._root or parent is None or parent.type == "return_statement":
            return True
        if parent.type in ("init_declarator", "assignment_expression"):
            is_copied = node != field(parent, "left") and syntax.operator(parent) in ("", "=")
            return is_copied and depth < _DEEPEST and self._is_handed_back(parent.named_children[0], depth + 1)
        if parent.type == "argument_list":
            call = parent.parent
            return call is not None and self._converts(call) and self._is_result(call, depth)
        passes_on = ("parenthesized_expression", "cast_expression", "initializer_list", "compound_literal_expression")
        is_arm = parent.type == "conditional_expression" and node != field(parent, "condition")
        return (is_arm or parent.type in passes_on) and self._is_result(parent, depth)

    def _is_handed_back(self, target: Node, depth: int) -> bool:
        name = next(syntax.descendants(target, "identifier"), None)
        if name is None:
            return False
        if not self._has_return:
            return syntax.spelling(name) == self._operands[0]
        uses = self._identifiers[name.text]
        return any(use.start_byte > name.start_byte and self._is_result(use, depth) for use in uses)

    @cached_property
    def _has_return(self) -> bool:
        return any(syntax.descendants(self._root, "return_statement"))

    @cached_property
    def _identifiers(self) -> dict[bytes | None, list[Node]]:
        found = defaultdict(list)
        for name in syntax.descendants(self._root, "identifier"):
            found[name.text].append(name)
        return found


def polyfills(file: CppFile) -> Iterator[tuple[str, Body]]:
    """Each macro and function of two operands whose name promises a minimum or a maximum."""
    yield from _macro_polyfills(file)
    for name in sorted(filter(promised_by, file.source.words_with(*STEMS))):
        for word in file.words(name):
            if node := file.trees.node_at(word):
                for body in _bodies_named(syntax.whole_name(node), file):
                    yield file.text(word), body


def _macro_polyfills(file: CppFile) -> Iterator[tuple[str, Body]]:
    for macro in file.outline.macros:
        operands = list(macro.parameters or ())
        if len(operands) != 2 or not promised_by(macro.name) or not file.is_live(macro).possible:
            continue
        if root := file.expression_at(macro.body):
            yield macro.name, Body(file, root, operands)


def _bodies_named(name: Node, file: CppFile) -> Iterator[Body]:
    for function in _functions_named(name):
        body = field(function, "body")
        operands = [_parameter_name(item) for item in syntax.parameters(function)]
        if body and len(operands) == 2:
            yield Body(file, body, operands)


def _parameter_name(parameter: Node) -> str:
    declarator = field(parameter, "declarator")
    return syntax.spelling(syntax.declared_name(declarator)) if declarator else ""


def _functions_named(name: Node) -> Iterator[Node]:
    parent = name.parent
    if parent is None:
        return
    value = field(parent, "value")
    if parent.type == "function_declarator":
        function = syntax.enclosing(parent, "function_definition")
        if function and syntax.function_declarator(function) == parent:
            yield function
    elif value and value.type == "lambda_expression":
        yield value
    elif parent.type in ("struct_specifier", "class_specifier"):
        for method in syntax.descendants(parent, "function_definition"):
            is_own = syntax.enclosing(method, "struct_specifier", "class_specifier") == parent
            if is_own and str(syntax.function_name(method)) in WORDS["methods"]:
                yield method
