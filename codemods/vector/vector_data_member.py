from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Match,
    Node,
    RocmRange,
    Span,
    Spanned,
    field,
    syntax,
)

from ..analyses.vectors.values import COMPONENTS, VECTORS, size_of


class VectorDataMember(CppCodemod):
    """The `data` member of a HIP vector is used.

    It was an internal of HIP's vector types, which ROCm 7 removed and CUDA never had.

    The fix names the component. With an index that is no plain number it counts from `x`, which is unsafe only in
    that the language does not promise it.
    """

    name = "vector-data-member"
    group = "vector"
    rocm = RocmRange.parse(">=7")
    triggers = (b"data",)
    query = '((field_expression argument: (_) @owner field: (_) @member) @access (#eq? @member "data"))'
    in_sight = VECTORS
    diagnostics = ("no member named 'data' in 'HIP_vector_type<float, 4>'",)
    reports_unparsed = False  # Nearly every `data` belongs to some other type.
    commit = """Name the components of HIP's vectors

    Each component is the element of `data` that was used.
    """
    examples = (
        Example("float third(float4* v) { return v->data[2]; }", "float third(float4* v) { return v->z; }"),
        Example("float at(float4 v, int i) { return v.data[i]; }", "float at(float4 v, int i) { return (&v.x)[i]; }"),
        Example.clean("struct Row { float data[4]; };\nfloat third(Row row, float4 v) { return row.data[2] + v.z; }"),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        access, word, owner = match["access"], match["member"], file.type_of(match["owner"])
        vector = owner.pointee if owner and syntax.operator(access) == "->" else owner
        if size_of(vector) and not syntax.call_of(access):
            fix = _fix(access, word, size_of(vector), file)
            advice = "" if fix else "Use the vector itself, or its components `x`, `y`, `z` and `w`"
            yield self.finding(word, f"`{vector}` has no member `data` on ROCm 7", fix=fix, advice=advice)


def _fix(access: Node, word: Spanned, size: int, file: CppFile) -> Fix | None:
    user = access.parent
    if user is None or user.type not in ("field_expression", "subscript_expression"):
        return None
    tail = Span(word.start_byte, user.end_byte)
    if member := field(user, "field"):
        if syntax.spelling(member) not in tuple(COMPONENTS[:size]) or file.has_comments(tail):
            return None
        return Fix.safe(Edit.replace(tail, syntax.spelling(member)), title="Drop `data`")
    at = _literal_index(user, file)
    if at is not None and not 0 <= at < size:
        return None
    if at is not None and not file.has_comments(tail):
        return Fix.safe(Edit.replace(tail, COMPONENTS[at]), title=f"Use `{COMPONENTS[at]}`")
    return _counting_from_x(access, word)


def _literal_index(subscript: Node, file: CppFile) -> int | None:
    index = syntax.first_child(subscript.named_children[-1])
    if index and syntax.unparenthesized(index).type == "number_literal":
        return file.values.integer(index)
    return None


def _counting_from_x(access: Node, word: Spanned) -> Fix | None:
    owner = field(access, "argument")
    if owner and syntax.operator(access) == "." and syntax.unparenthesized(owner).type == "call_expression":
        return None  # A temporary has no address.
    return Fix.unsafe(
        Edit.before(access, "(&"),
        Edit.replace(word, "x)"),
        title="Count from `x`",
        because="it indexes past one member into the next, which compilers allow and the language does not",
    )
