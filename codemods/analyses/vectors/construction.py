"""The ways in which a vector is built from numbers."""

from portfix.api import CppFile, Node, field, syntax
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.symbols import Kind

from .values import is_scalar, lone_argument, size_of

INDICES = ("threadIdx", "blockIdx", "blockDim", "gridDim")


def conversion_at(node: Node, file: CppFile) -> tuple[Node | None, CppType | None]:
    """A number, and the type that is built from it."""
    if node.type == "binary_expression":  # The grammar reads `(float4)-x` and `(float4)*p` as arithmetic.
        left, right = node.named_children[0], node.named_children[-1]
        found = file.type_of(right) if syntax.operator(node) in ("-", "+", "*") and right.type != node.type else None
        found = found.pointee if found and syntax.operator(node) == "*" else found
        return (right, file.types.named(syntax.first_child(left))) if found and found.is_arithmetic else (None, None)
    if node.type == "function_declarator":
        value, written = lone_argument(node), field(node.parent, "type")
        symbols = file.resolve(value).symbols if value and written and file.types.vector_named(written) else ()
        types = [file.types.declared(item) for item in symbols if item.kind in (Kind.VARIABLE, Kind.PARAMETER)]
        is_number = types and all(item and item.is_arithmetic for item in types)
        return (value, file.types.named(written)) if is_number else (None, None)
    value = field(node, "value") if node.type == "cast_expression" else syntax.first_child(node)
    call = node.parent if node.type == "argument_list" else None
    if value is None or (call and node.named_child_count != 1):
        return None, None
    cast = syntax.cast_parts(call or node)
    if cast and any(syntax.descendants(cast[0], "abstract_reference_declarator")):
        return None, None  # `(float4&)row[i]` reads four numbers in place.
    if cast and (declarator := field(cast[0], "declarator")) and declarator.type == "abstract_pointer_declarator":
        return None, None
    if call and call.type == "call_expression" and not cast:
        callee = syntax.unparenthesized(call.children[0])
        target = file.types.vector_named(callee)
    else:
        target = file.expected_type(value)
    return (value, target) if size_of(target) and is_scalar(value, file) else (None, None)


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
