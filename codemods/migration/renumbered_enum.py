from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Match, Node, syntax
from portfix.languages.cpp import editing
from portfix.toolkit import cuda


class RenumberedEnum(CppCodemod):
    """A number is cast to one of CUDA's enums, whose constants have other numbers in HIP.

    `CUBLAS_OP_N` is 0, and `HIPBLAS_OP_N` is 111. So `(cublasOperation_t)transpose` compiles, and means nothing.

    The fix names the constant that a literal or a `bool` stands for. Any other number is reported, unless the enum is
    a status: a program mostly casts back one that it has stored.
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
        constants = cuda.renumbered().get(enum)
        found = file.type_of(operand) if constants else None
        if not (constants and operand and found and found.is_integer) or file.own_definitions(enum).symbols:
            return
        message, number = f"HIP numbers the constants of `{enum}` otherwise", file.values.integer(operand)
        is_literal = syntax.unparenthesized(operand).type in syntax.LITERALS
        if number in constants and not constants[number].differs:
            return
        if is_literal and number in constants:
            yield self.finding(cast, message, fix=_named(cast, constants[number].name))
        elif found.is_a("bool") and constants.keys() >= {0, 1}:
            choice = f"{editing.as_operand(operand, file)} ? {constants[1].name} : {constants[0].name}"
            if constants[0].differs or constants[1].differs:
                yield self.finding(cast, message, fix=_named(cast, editing.fitted(choice, cast, file)))
        elif number is not None or not any(cuda.names()[item.name].kind == "status" for item in constants.values()):
            yield self.finding(
                cast, message, advice="Choose the constant by name, or keep the value in the enum's type"
            )


def _parts(node: Node) -> tuple[str, Node | None]:
    if parts := syntax.cast_parts(node):
        return syntax.spelling(parts[0]).removeprefix("enum").strip(), parts[1]
    written, given = syntax.callee_name(node), syntax.arguments(node)
    return (written.parts[-1], given[0]) if written and len(given) == 1 else ("", None)


def _named(cast: Node, text: str) -> Fix:
    return Fix.safe(Edit.replace(cast, text), title="Name the constant")
