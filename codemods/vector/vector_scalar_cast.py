from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    CppType,
    Edit,
    Example,
    Finding,
    Fix,
    Helper,
    Match,
    Node,
    RocmRange,
    Span,
    field,
    syntax,
)
from portfix.toolkit.sources import HELPERS

from ..analyses.vectors.construction import conversion_at
from ..analyses.vectors.values import (
    VECTORS,
    is_zero,
    size_of,
)

SPLAT = Helper(HELPERS / "portfix_splat.h", ("portfix::splat",))
_LONGEST_REPEATED = 16


class VectorScalarCast(CppCodemod):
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
    in_sight = VECTORS
    reports_unparsed = False
    query = """[
        (cast_expression) (argument_list . (_) .) (function_declarator)
        (binary_expression left: (parenthesized_expression (identifier)))
    ] @node"""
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
        conversion = conversion_at(node, file)
        if conversion is None:
            return
        value, vector = conversion
        if vector is None or size_of(vector) < 2 or is_zero(value, file):
            return
        call = node.parent if node.type == "argument_list" and node.parent else node
        whole = call if call.type in ("call_expression", "cast_expression", "binary_expression") else value
        message = f"on ROCm 7, a number that is converted to `{vector}` fills only the first component"
        yield self.finding(whole, message, fix=_fix(whole, value, vector, file))


def _fix(whole: Node, value: Node, vector: CppType, file: CppFile) -> Fix:
    size = size_of(vector)
    can_be_replaced = whole.type != "binary_expression" and not file.has_comments(whole)
    # `make_float4` is not `constexpr`.
    if can_be_replaced and _can_be_repeated(value, file) and not _may_have_to_be_constant(whole, file):
        components = ", ".join([file.text(value)] * size)
        return Fix.safe(Edit.replace(whole, f"make_{vector}({components})"), title="Spell the components out")
    edits = _calling(f"portfix::splat{size}<{vector}>", whole, value)
    return Fix.safe(*edits, title="Fill every component", needs=[SPLAT])


def _can_be_repeated(value: Node, file: CppFile) -> bool:
    if value.type not in ("identifier", "type_identifier", "number_literal"):
        return False
    found = file.type_of(value)
    if len(file.text(value)) > _LONGEST_REPEATED or (found and found.is_volatile):
        return False
    return not any(body is None or syntax.has_side_effects(body) for _, body in file.expansions(value))


def _may_have_to_be_constant(node: Node, file: CppFile) -> bool:
    function = file.function_around(node)
    return function is None or "constexpr" in file.specifiers(function) or file.values.must_be_constant(node)


def _calling(helper: str, whole: Node, value: Node) -> tuple[Edit, ...]:
    """Turns a conversion, however it is spelled, into a call of a helper."""
    opening, closing = Edit.wrap(value, f"{helper}(", ")")
    if whole == value:
        return opening, closing
    if callee := field(whole, "function"):
        return (Edit.replace(callee, helper),)
    if whole.type == "binary_expression":
        return Edit.replace(whole.children[0], f"{helper}("), closing
    cast = Span(whole.start_byte, whole.children[-2].end_byte)
    if value.type == "parenthesized_expression":
        return (Edit.replace(cast, helper),)
    return Edit.replace(cast, f"{helper}("), closing
