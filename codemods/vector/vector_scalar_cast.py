from collections.abc import Iterator

from portfix.api import (
    CppFile,
    CppType,
    Edit,
    Example,
    Finding,
    Fix,
    Helper,
    Kind,
    Match,
    Node,
    RocmRange,
    Span,
    field,
    syntax,
)

from ..helpers import HERE
from .vectors import CASTS, ConstructionCodemod, is_scalar, is_zero, lone_argument, may_name_a_vector, size_of

SPLAT = Helper(HERE / "portfix_splat.h", ("portfix::splat",))
_LONGEST_REPEATED = 16


class VectorScalarCast(ConstructionCodemod):
    """A number is cast to a vector type.

    `float4(x)`, `(float4)x` and `static_cast<float4>(x)` fill every component up to ROCm 6.4, and only the first
    on ROCm 7, with no warning. nvcc rejects them.

    The fix fills every component. A value that is more than a name or a number goes through a helper, which
    evaluates it once.
    """

    name = "vector-scalar-cast"
    group = "vector"
    needless_with_toolkit = True
    rocm = RocmRange.parse(">=7")
    triggers = (b"(",)
    query = CASTS
    commit = """Fill every component where a number becomes a vector

    That is what the cast did up to ROCm 6.4.
    """
    examples = (
        Example("float4 all(float x) { return (float4)x; }", "float4 all(float x) { return make_float4(x, x, x, x); }"),
        Example(
            "int2 next(int* n) { return int2(++*n); }", "int2 next(int* n) { return portfix::splat2<int2>(++*n); }"
        ),
        Example.clean("float4 same(float4 v) { return float4(v); }"),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        node = match["node"]
        value, vector = _conversion(node, file)
        if value is None or vector is None or size_of(vector) < 2 or is_zero(value, file):
            return
        call = node.parent if node.type == "argument_list" and node.parent else node
        whole = call if call.type in ("call_expression", "cast_expression", "binary_expression") else value
        message = f"on ROCm 7, a number that is converted to `{vector}` fills only the first component"
        yield self.finding(whole, message, fix=_fix(whole, value, vector, file))


def _conversion(node: Node, file: CppFile) -> tuple[Node | None, CppType | None]:
    """A number, and the type that is built from it."""
    if node.type == "binary_expression":  # The grammar reads `(float4)-x` and `(float4)*p` as arithmetic.
        left, right = node.named_children[0], node.named_children[-1]
        if not may_name_a_vector(left.named_children[0], file):
            return None, None
        found = file.type_of(right) if syntax.operator(node) in ("-", "+", "*") and right.type != node.type else None
        found = found.pointee if found and syntax.operator(node) == "*" else found
        return (right, file.types.named(syntax.first_child(left))) if found and found.is_arithmetic else (None, None)
    if node.type == "function_declarator":
        value, written = lone_argument(node), field(node.parent, "type")
        value = value if value and written and may_name_a_vector(written, file) else None
        symbols = file.resolve(value).symbols if value else ()
        types = [item.file.types.declared(item) for item in symbols if item.kind in (Kind.VARIABLE, Kind.PARAMETER)]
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
    if cast and not may_name_a_vector(field(cast[0], "type") or cast[0], file):
        return None, None
    declared = field(call.parent, "type") if call and call.type == "init_declarator" else None
    if declared and not may_name_a_vector(declared, file):
        return None, None
    if call and call.type == "call_expression" and not cast:
        callee = syntax.unparenthesized(call.children[0])
        target = file.types.named(callee) if may_name_a_vector(callee, file) else None
    else:
        target = file.expected_type(value)
    return (value, target) if size_of(target) and is_scalar(value, file) else (None, None)


def _fix(whole: Node, value: Node, vector: CppType, file: CppFile) -> Fix:
    size, text, found = size_of(vector), file.text(value), file.type_of(value)
    is_plain = (
        value.type in ("identifier", "type_identifier", "number_literal")
        and whole.type != "binary_expression"
        and len(text) <= _LONGEST_REPEATED
        and not (found and found.is_volatile)
        and not any(body is None or syntax.has_side_effects(body) for _, body in file.expansions(value))
    )
    # `make_float4` is not `constexpr`.
    function = file.function_around(whole)
    may_be_constant = (
        function is None or "constexpr" in file.specifiers(function) or file.values.must_be_constant(whole)
    )
    if is_plain and not may_be_constant and not file.has_comments(whole):
        edit = Edit.replace(whole, f"make_{vector}({', '.join([text] * size)})")
        return Fix.safe(edit, title="Spell the components out")
    helper = f"portfix::splat{size}<{vector}>"
    edits: tuple[Edit, ...] = Edit.wrap(value, f"{helper}(", ")")
    if callee := field(whole, "function") if whole != value else None:
        edits = (Edit.replace(callee, helper),)
    elif whole != value:
        cast = Span(whole.start_byte, whole.children[0 if whole.type == "binary_expression" else -2].end_byte)
        is_enclosed = whole.type == "cast_expression" and value.type == "parenthesized_expression"
        edits = (Edit.replace(cast, helper),) if is_enclosed else (Edit.replace(cast, f"{helper}("), edits[1])
    return Fix.safe(*edits, title="Fill every component", needs=[SPLAT])
