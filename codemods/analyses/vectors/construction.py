"""The ways in which a vector is built from numbers."""

from typing import NamedTuple

from portfix.api import CppFile, CppType, Kind, Node, field, syntax

from .values import is_scalar, lone_argument, size_of

INDICES = ("threadIdx", "blockIdx", "blockDim", "gridDim")


class Conversion(NamedTuple):
    number: Node
    target: CppType | None


def conversion_at(node: Node, file: CppFile) -> Conversion | None:
    """A number, and the type that is built from it."""
    if node.type == "binary_expression":
        return _read_as_arithmetic(node, file)
    if node.type == "function_declarator":
        return _read_as_function(node, file)
    if node.type == "cast_expression":
        return _converted(field(node, "value"), node, file)
    if node.named_child_count == 1 and node.parent:
        return _converted(node.named_children[0], node.parent, file)
    return None


def _read_as_arithmetic(node: Node, file: CppFile) -> Conversion | None:
    """The grammar reads `(float4)-x` and `(float4)*p` as arithmetic."""
    left, right = node.named_children[0], node.named_children[-1]
    symbol = syntax.operator(node)
    if symbol not in ("-", "+", "*") or right.type == "binary_expression":
        return None
    found = file.type_of(right)
    if found and symbol == "*":
        found = found.pointee
    if found and found.is_arithmetic:
        return Conversion(right, file.types.named(syntax.first_child(left)))
    return None


def _read_as_function(declarator: Node, file: CppFile) -> Conversion | None:
    """The grammar reads `float4 v(x);` as a function."""
    value, written = lone_argument(declarator), field(declarator.parent, "type")
    if value is None or written is None or not file.types.vector_named(written):
        return None
    symbols = file.resolve(value).symbols
    types = [file.types.declared(item) for item in symbols if item.kind in (Kind.VARIABLE, Kind.PARAMETER)]
    if types and all(item and item.is_arithmetic for item in types):
        return Conversion(value, file.types.named(written))
    return None


def _converted(value: Node | None, user: Node, file: CppFile) -> Conversion | None:
    """`user` is a cast, a call or an initializer, and `value` its only operand."""
    cast = syntax.cast_parts(user)
    if value is None or (cast and _reads_in_place(cast[0])):
        return None
    if user.type == "call_expression" and not cast:
        target = file.types.vector_named(syntax.unparenthesized(user.children[0]))
    else:
        target = file.expected_type(value)
    return Conversion(value, target) if size_of(target) and is_scalar(value, file) else None


def _reads_in_place(cast_type: Node) -> bool:
    """`(float4&)row[i]` and `(float4*)p` build nothing."""
    declarator = field(cast_type, "declarator")
    is_pointer = declarator is not None and declarator.type == "abstract_pointer_declarator"
    return is_pointer or any(syntax.descendants(cast_type, "abstract_reference_declarator"))


def is_address_of_a_vector(node: Node, file: CppFile) -> bool:
    target = file.expected_type(node) if node.type == "pointer_expression" else None
    return bool(target and target.pointee and target.pointee.is_a("uint3", "dim3"))


def type_wanted_of(name: Node, file: CppFile) -> CppType | None:
    value = syntax.with_parentheses(name)
    parent = value.parent
    declarator = syntax.enclosing(name, "function_declarator")
    if declarator and lone_argument(declarator) == name:
        return file.types.named(field(declarator.parent, "type"))
    if parent and parent.type == "initializer_list" and parent.named_child_count == 1:
        return file.expected_type(value) or file.expected_type(parent)
    if parent and parent.type == "binary_expression":
        other = next(side for side in parent.named_children if side != value)
        # Between two of them, the project's operator may be one for `dim3`.
        return None if syntax.spelling(other) in INDICES else file.type_of(other)
    return file.expected_type(value)
