from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, CppType, Edit, Example, Finding, Fix, Match, Node, editing, syntax
from portfix.toolkit import cuda, enums


class RenumberedEnum(CppCodemod):
    """A number is cast to one of CUDA's enums, whose constants have other numbers in HIP.

    `CUBLAS_OP_N` is 0, and `HIPBLAS_OP_N` is 111. So `(cublasOperation_t)transpose` compiles, and means nothing.
    The toolkit gives most such enums CUDA's numbers. In a tree that is compiled as CUDA, only those are reported that
    lie in HIP's structs and arrays, such as `CUmemorytype`.

    The fix names the constant that a literal or a `bool` stands for. Any other number is reported, unless the enum is
    a status: a program mostly casts back one that it has stored. In a project that builds for AMD already, a
    number that does not show is taken to be HIP's.
    """

    name = "renumbered-enum"
    group = "migration"
    triggers = tuple(name.encode() for name in cuda.renumbered())
    reports_unparsed = False
    query = "[(cast_expression) (call_expression)] @cast"
    commit = """Name the constants that HIP numbers otherwise

    On NVIDIA each has the number that was cast.
    """
    examples = (
        Example(
            "cublasOperation_t op(bool transpose) { return (cublasOperation_t)transpose; }",
            "cublasOperation_t op(bool transpose) { return transpose ? CUBLAS_OP_T : CUBLAS_OP_N; }",
        ),
        Example("cublasOperation_t op(int code) { return static_cast<cublasOperation_t>(code); }"),
        Example.clean("cudaError_t restored(int saved) { return saved ? (cudaError_t)saved : (cudaError_t)0; }"),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        cast = match["cast"]
        enum, operand = _parts(cast)
        if operand is None or not cuda.renumbered().get(enum):
            return
        if file.compat and file.compat.has_own_numbers and enums.is_converted(enum):
            return
        found = file.type_of(operand)
        if found is None or not found.is_integer or file.own_definitions(enum).symbols:
            return
        if _may_differ(enum, operand, found, file):
            fix = _naming(cast, enum, operand, found, file)
            advice = "" if fix else "Choose the constant by name, or keep the value in the enum's type"
            yield self.finding(cast, f"HIP numbers the constants of `{enum}` otherwise", fix=fix, advice=advice)


def _may_differ(enum: str, operand: Node, found: CppType, file: CppFile) -> bool:
    constants, number = cuda.renumbered()[enum], file.values.integer(operand)
    if number in constants and not constants[number].differs:
        return False
    if found.is_a("bool") and constants.keys() >= {0, 1}:
        return constants[0].differs or constants[1].differs
    if number is not None:
        return True
    # A number that does not show is taken to come from the same library, if it is a status or a port has run with it.
    is_a_status = any(cuda.names()[item.name].kind == "status" for item in constants.values())
    return not is_a_status and not file.settings.is_ported


def _parts(node: Node) -> tuple[str, Node | None]:
    if parts := syntax.cast_parts(node):
        return syntax.spelling(parts[0]).removeprefix("enum").strip(), parts[1]
    written, given = syntax.callee_name(node), syntax.arguments(node)
    return (written.parts[-1], given[0]) if written and len(given) == 1 else ("", None)


def _naming(cast: Node, enum: str, operand: Node, found: CppType, file: CppFile) -> Fix | None:
    constants, number = cuda.renumbered()[enum], file.values.integer(operand)
    if number in constants and syntax.unparenthesized(operand).type in syntax.LITERALS:
        text = constants[number].name
    elif found.is_a("bool") and constants.keys() >= {0, 1}:
        choice = f"{editing.as_operand(operand, file)} ? {constants[1].name} : {constants[0].name}"
        text = editing.fitted(choice, cast, file)
    else:
        return None
    return Fix.safe(Edit.replace(cast, text), title="Name the constant")
