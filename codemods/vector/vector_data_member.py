from collections.abc import Iterator

from portfix.api import (
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Node,
    RocmRange,
    Span,
    Spanned,
    field,
    lexer,
    syntax,
)

from .vectors import COMPONENTS, VectorCodemod, may_use_vectors, size_of


class VectorDataMember(VectorCodemod):
    """The `data` member of a HIP vector is used.

    It was an internal of HIP's vector types, which ROCm 7 removed and CUDA never had.

    The fix names the component. With an index that is no plain number it counts from `x`, which is unsafe only in
    that the language does not promise it.
    """

    name = "vector-data-member"
    group = "vector"
    needless_with_toolkit = True
    rocm = RocmRange.parse(">=7")
    triggers = (b"data",)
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

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        code = file.outline.code
        for word in file.words("data"):
            is_member = code.endswith((b".", b"->"), 0, lexer.skip_space_backwards(code, word.start_byte))
            if not is_member or code.startswith(b"(", lexer.skip_space(code, word.end_byte)):
                continue
            name = file.trees.node_at(word) if may_use_vectors(file) else None
            access = name.parent if name else None
            owner = file.type_of(field(access, "argument"))
            if access and owner and size_of(vector := owner.pointee if syntax.operator(access) == "->" else owner):
                fix = _fix(access, word, size_of(vector), file)
                advice = "" if fix else "Use the vector itself, or its components `x`, `y`, `z` and `w`"
                yield self.finding(word, f"`{vector}` has no member `data` on ROCm 7", fix=fix, advice=advice)


def _fix(access: Node, word: Spanned, size: int, file: CppFile) -> Fix | None:
    user = access.parent
    if user is None or user.type not in ("field_expression", "subscript_expression"):
        return None
    tail = Span(word.start_byte, user.end_byte)
    if member := field(user, "field"):
        is_component = syntax.spelling(member) in tuple(COMPONENTS[:size]) and not file.has_comments(tail)
        return Fix.safe(Edit.replace(tail, syntax.spelling(member)), title="Drop `data`") if is_component else None
    index = syntax.first_child(user.named_children[-1])
    at = file.values.integer(index) if index and syntax.unparenthesized(index).type == "number_literal" else None
    if at is not None and not 0 <= at < size:
        return None
    if at is not None and not file.has_comments(tail):
        return Fix.safe(Edit.replace(tail, COMPONENTS[at]), title=f"Use `{COMPONENTS[at]}`")
    owner = field(access, "argument")
    if owner and syntax.operator(access) == "." and syntax.unparenthesized(owner).type == "call_expression":
        return None  # A temporary has no address.
    return Fix.unsafe(
        Edit.before(access, "(&"),
        Edit.replace(word, "x)"),
        title="Count from `x`",
        because="it indexes past one member into the next, which compilers allow and the language does not",
    )
