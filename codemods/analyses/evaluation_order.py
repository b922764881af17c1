"""Finds the operands whose values depend on the order in which a compiler evaluates them."""

from __future__ import annotations

import re
from itertools import combinations
from typing import NamedTuple

from portfix.api import CppFile, Kind, Node, field, syntax
from portfix.languages.cpp.semantics.device import marked_sides

from .effects import Effects, callees, changes_anything, effects_of, is_reference, place_of

# These only screen the operands, since reading each for its effects takes long.
_WORD = re.compile(r"(?<![\w.>])[A-Za-z_]\w*")
_CALL = r"\b(?!(?:sizeof|\w+_cast|int|unsigned|float|double|size_t|min|max|size)\b)\w+\s*(?:<[^()]*>)?\("
_MAY_CHANGE_SOMETHING = re.compile(rf"{_CALL}|\+\+|--|[^=!<>]=[^=]")
_CALL_WITHOUT_ARGUMENTS = re.compile(r"(?<![\w.>])\w+\(\)")
_TAKES_VALUES = re.compile(r"(std::)?\w*printf|make_[a-z]+[1-4]|dim3")


class Conflict(NamedTuple):
    """An argument list, or the two sides of a class's operator."""

    whole: Node
    """The call, the `new`, the declarator, the member's initializer or the operation."""
    operands: list[Node]
    """Those whose order matters, from left to right."""


def conflict_in(node: Node, file: CppFile) -> Conflict | None:
    """`node` is a binary expression, or a list of arguments. Only code that may run on the host has a conflict."""
    whole = node if node.type == "binary_expression" else node.parent
    operands = [operand for operand in node.named_children if operand.type not in syntax.LITERALS]
    if whole is None or not _may_conflict(operands, file):
        return None
    if not marked_sides(file, node).host.possible or not _is_a_call(whole, file):
        return None
    if syntax.enclosing(node, "sizeof_expression", "decltype"):
        return None
    if not any(changes_anything(operand, file) for operand in operands):
        return None
    effects = {operand: _effects_before_the_call(operand, whole, file) for operand in operands}
    involved = _interfering(effects, file)
    return Conflict(whole, involved) if involved and file.runs_on_host(node).possible else None


def _interfering(effects: dict[Node, Effects], file: CppFile) -> list[Node]:
    found = set()
    for left, right in combinations(effects, 2):
        if effects[left].interferes_with(effects[right]) and not _is_read_last(right, left, file):
            found |= {left, right}
    for operand, own in effects.items():
        if _is_a_pack(operand) and own.interferes_with(own):
            found.add(operand)
    return sorted(found, key=lambda operand: operand.start_byte)


def is_a_variable(operand: Node) -> bool:
    return syntax.unparenthesized(operand).type in ("identifier", "qualified_identifier", "field_expression")


def _is_a_pack(operand: Node) -> bool:
    return operand.type == "parameter_pack_expansion"


def _may_conflict(operands: list[Node], file: CppFile) -> bool:
    """Two may change something, or one may change what another names."""
    if len(operands) < 2:
        return any(map(_is_a_pack, operands))
    texts = [syntax.spelling(operand) for operand in operands]
    active = [text for text in texts if _may_change_something(text, file)]
    if len(active) != 1:
        return bool(active)
    texts.remove(active[0])
    shared_words = set(_WORD.findall(active[0])).intersection(_WORD.findall(" ".join(texts)))
    return bool(shared_words or _CALL_WITHOUT_ARGUMENTS.search(active[0]))


def _may_change_something(text: str, file: CppFile) -> bool:
    if _MAY_CHANGE_SOMETHING.search(text):
        return True
    return any(word.isupper() and _is_an_active_macro(word, file) for word in _WORD.findall(text))


def _is_an_active_macro(name: str, file: CppFile) -> bool:
    def has_such_a_body() -> bool:
        bodies = ("".join(token.text for token in macro.body_tokens) for macro in file.macros_named(name))
        return any(_MAY_CHANGE_SOMETHING.search(body) for body in bodies)

    return file.memo(("is an active macro", name), has_such_a_body)


def _is_a_call(whole: Node, file: CppFile) -> bool:
    if whole.type != "binary_expression":
        return not is_use_of_a_macro(whole, file)
    kinds = [file.type_of(operand) for operand in whole.named_children]
    return any(kind and not kind.is_pointer and (kind.definition or kind.vector) for kind in kinds)


def is_use_of_a_macro(call: Node, file: CppFile) -> bool:
    name = syntax.callee_name(call)
    if name is None:
        return False
    macros = file.macros_at(str(name), call)
    is_unknown_macro = (str(name).isupper() or str(name) == "assert") and not callees(call, file)
    return is_unknown_macro or any(macro.parameters is not None for macro in macros)


def _effects_before_the_call(operand: Node, whole: Node, file: CppFile) -> Effects:
    """A variable that is handed on by reference is not read until all operands have been evaluated."""
    effects = effects_of(operand, file)
    if is_a_variable(operand) and not _is_copied(operand, whole, file):
        return Effects(effects.reads - {place_of(operand, file)} | effects.writes, effects.writes)
    return effects


def takes_plain_values(call: Node, file: CppFile) -> bool:
    return bool(file.launch_of(call) or _TAKES_VALUES.fullmatch(str(syntax.callee_name(call))))


def _is_copied(argument: Node, call: Node, file: CppFile) -> bool:
    """Whether the callee is known to take it by value."""
    if call.type != "call_expression":
        return False
    if takes_plain_values(call, file):
        return True
    place = syntax.arguments(call).index(argument)
    functions = [symbol for symbol in callees(call, file) if symbol.kind is Kind.FUNCTION]
    lists = [field(_function_declarator(symbol.declarator), "parameters") for symbol in functions]
    parameters = [listed.named_children[place] for listed in lists if listed and place < listed.named_child_count]
    return bool(parameters) and not any(is_reference(field(parameter, "declarator")) for parameter in parameters)


def _function_declarator(declarator: Node | None) -> Node | None:
    return next((part for part in syntax.declarator_chain(declarator) if part.type == "function_declarator"), None)


def _is_read_last(right: Node, left: Node, file: CppFile) -> bool:
    """In `f(i++, i)`, g++ reads a local variable only when it calls, and so agrees with clang."""
    if right.type != "identifier" or file.expansions(right):
        return False
    is_local = all(symbol.namespace is None for symbol in file.resolve(right).symbols)
    updates = syntax.descendants(left, "update_expression")
    return is_local and any(place_of(update, file) == place_of(right, file) for update in updates)
