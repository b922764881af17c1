from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Match, Node, Severity

from ..analyses.api_calls import gives_error

_DEEPEST_MACRO = 4


class NodiscardHipError(CppCodemod):
    """A `hipError_t` is discarded.

    From C++17 on the type is `[[nodiscard]]`, which `cudaError_t` is not, so a build with `-Werror` fails.
    The fix casts the call to `void`. That keeps the behaviour; checking the error is better.
    """

    name = "nodiscard-hip-error"
    group = "runtime"
    needless_with_toolkit = True
    severity = Severity.WARNING
    enabled_by_default = False
    triggers = (b"hip", b"cuda", b"gpu")
    diagnostics = (
        "ignoring return value of function declared with 'nodiscard' attribute",
        "ignoring return value of type 'hipError_t' declared with 'nodiscard' attribute",
    )
    query = """
        (expression_statement [(call_expression) (parenthesized_expression) (comma_expression)] @value)
        (for_statement initializer: [(call_expression) (comma_expression)] @value)
        (for_statement update: [(call_expression) (comma_expression)] @value)
    """
    reports_unparsed = False
    commit = """Discard hipError_t explicitly

    A cast to `void` changes no code.
    """
    examples = (
        Example("void release(void* p) { hipFree(p); }", "void release(void* p) { (void)hipFree(p); }"),
        Example.clean("hipError_t release(void* p) { return hipFree(p); }"),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        if file.path.suffix == ".c" or _is_a_result(match["value"], file):
            return
        for value in _operands(match["value"]):
            if gives_error(value, file, _DEEPEST_MACRO):
                fix = Fix.safe(Edit.before(value, "(void)"), title="Cast it to `void`")
                yield self.finding(value, "the error that this call returns is discarded", fix=fix)


def _is_a_result(value: Node, file: CppFile) -> bool:
    """The end of a macro's body or of a `({ ... })` only looks like a statement."""
    macro = file.macro_around(value)
    if macro and value.end_byte == macro.body.end_byte:
        return value.start_byte == macro.body.start_byte
    statement = value.parent
    block = statement.parent if statement and statement.next_named_sibling is None else None
    return block is not None and block.parent is not None and block.parent.type == "parenthesized_expression"


def _operands(value: Node) -> Iterator[Node]:
    if value.type in ("comma_expression", "parenthesized_expression"):
        for child in value.named_children:
            yield from _operands(child)
    else:
        yield value
