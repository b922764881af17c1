"""Which memory an expression means, through pointers, references and parameters."""

from typing import NamedTuple

from portfix.api import Node, syntax

from .calls import Place, passed_for
from .members import object_of

_ONLY_LEAD_ON = ("pointer_expression", "parenthesized_expression")


class Storage(NamedTuple):
    name: str
    """A variable's or a member's."""
    indexes: tuple[Place, ...]
    is_shared: bool


def storage_of(place: Place, indexes: tuple[Place, ...] = ()) -> Storage | None:
    node = place.node
    if cast := syntax.cast_parts(node):
        return storage_of(place.at(cast[1]), indexes)
    if node.type in _ONLY_LEAD_ON and node.named_child_count:
        return storage_of(place.at(node.named_children[0]), indexes)
    if node.type == "subscript_expression" or (node.type == "binary_expression" and syntax.operator(node) == "+"):
        return storage_of(place.at(node.named_children[0]), (place.at(node.named_children[-1]), *indexes))
    if node.type == "field_expression":
        owner = storage_of(place.at(node.named_children[0]), indexes)
        member = syntax.spelling(node.named_children[-1])
        return owner._replace(name=member) if owner else Storage(member, indexes, False)
    return _of_name(place, indexes) if node.type in (*syntax.NAMES, "type_identifier") else None


def _of_name(name: Place, indexes: tuple[Place, ...]) -> Storage | None:
    symbol = name.symbol
    passed = passed_for(name)
    if passed and not name.frame.is_kernel:
        return storage_of(passed, indexes)
    if symbol is None:
        return Storage(syntax.spelling(name.node), indexes, False)
    if symbol.declaration.type == "field_declaration":
        owner = object_of(name)
        found = storage_of(owner, indexes) if owner else None
        return found._replace(name=symbol.name) if found else Storage(symbol.name, indexes, False)
    target = symbol.initial_value
    if target and symbol.file is name.file and target.end_byte < name.node.start_byte and _refers(symbol.declarator):
        return storage_of(name.at(target), indexes)
    return Storage(symbol.name, indexes, "__shared__" in symbol.file.specifiers(symbol.declaration))


def _refers(declarator: Node | None) -> bool:
    kinds = {part.type for part in syntax.declarator_chain(declarator)}
    return bool(kinds & {"pointer_declarator", "reference_declarator"})
