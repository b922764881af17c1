"""What the vector rules share."""

import re

from portfix.api import CppFile, CppType, Node, syntax

COMPONENTS = "xyzw"
_SCALARS = (
    *(sign + name for name in ("char", "short", "int", "longlong", "long") for sign in ("", "u")),
    "float",
    "double",
)


VECTORS = tuple(f"{scalar}{size}" for scalar in _SCALARS for size in "1234")


def size_of(found: CppType | None) -> int:
    """The number of components; 0 for what is no vector."""
    return found.vector[1] if found and found.vector and not found.is_dependent else 0


def is_scalar(value: Node, file: CppFile) -> bool:
    found = file.type_of(value)
    return found.is_arithmetic if found else file.values.integer(value) is not None


def is_zero(value: Node, file: CppFile) -> bool:
    value = syntax.unparenthesized(value)
    if cast := syntax.cast_parts(value):
        return is_zero(cast[1], file)
    if value.type == "number_literal" and re.fullmatch(r"[0.]+[fFlL]?", syntax.spelling(value)):
        return True
    if value.type == "identifier" and _is_defined_as_zero(value, file):
        return True
    return file.values.integer(value) == 0


def _is_defined_as_zero(name: Node, file: CppFile) -> bool:
    definitions = file.values.definitions(name)
    for owner, body in definitions:
        if body is None or body.type != "number_literal" or not is_zero(body, file.project.file(owner.path)):
            return False
    return bool(definitions)


def is_direct(listed: Node) -> bool:
    """Whether braces follow a name or a type with no `=`, and so may call an explicit constructor."""
    parent, before = listed.parent, listed.prev_sibling
    owners = ("init_declarator", "field_declaration", "compound_literal_expression", "field_initializer")
    return parent is not None and parent.type in owners and before is not None and before.type != "="


def lone_argument(declarator: Node) -> Node | None:
    """The `x` of a local `T v(x);`, which the grammar takes for the type of a function's parameter."""
    taken = syntax.field(declarator, "parameters") if declarator.type == "function_declarator" else None
    if taken is None or taken.named_child_count != 1 or not syntax.enclosing(declarator, "compound_statement"):
        return None
    parameter = taken.named_children[0]
    return parameter.named_children[0] if parameter.named_child_count == 1 else None
