import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Node, RocmRange, Severity, Span, syntax

from ..analyses.api_calls import calls_matching
from ..analyses.survived_errors import survivals

_MAY_FAIL = re.compile(rb"\bhip(?:\w*Malloc\w*|HostAlloc|Device(?:En|Dis)ablePeerAccess|Host(?:R|Unr)egister)\b")
_READS_THE_ERROR = (b"hipGetLastError", b"hipPeekAtLastError")
_CLEAR = "(void)hipGetLastError()"


class StaleLastError(CppCodemod):
    """A failure is handled, and its error is left for a later check to find.

    Before ROCm 7, `hipGetLastError` gave the result of the latest call, so a call that worked wiped an earlier error.
    Now the error stays until it is read, as in CUDA, and the check after some later launch reports it.

    An allocation that is tried again or in another way is reported, and so is a test for an error such as
    `hipErrorPeerAccessAlreadyEnabled`, if the file or its headers read the last error. Code with CUDA's names is left
    alone, since it has always behaved so. The fix reads the error where the failure is handled.
    """

    name = "stale-last-error"
    group = "runtime"
    severity = Severity.WARNING
    rocm = RocmRange.parse(">=7")
    reports_unparsed = False
    checks_strings = False
    triggers = (b"hipSuccess", b"hipErrorPeerAccess", b"hipErrorHostMemory")
    commit = """Clear the errors that are handled

    From ROCm 7 on, the next check of the last error would report them.
    """
    examples = (
        Example(
            """
            bool run(void** p, size_t n) {
              if (hipMalloc(p, n) != hipSuccess) {
                check(hipHostMalloc(p, n));
              }
              fill<<<1, 64>>>(*p);
              return hipGetLastError() == hipSuccess;
            }
            """,
            """
            bool run(void** p, size_t n) {
              if (hipMalloc(p, n) != hipSuccess) {
                (void)hipGetLastError();
                check(hipHostMalloc(p, n));
              }
              fill<<<1, 64>>>(*p);
              return hipGetLastError() == hipSuccess;
            }
            """,
        ),
        Example.clean("bool run(void** p) { if (hipMalloc(p, 8) != hipSuccess) abort(); return hipGetLastError(); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not any(map(file.is_named_near, _READS_THE_ERROR)):
            return
        for call in calls_matching(_MAY_FAIL, file):
            for _, then in survivals(call, file):
                if not _is_cleared(then, file):
                    fix = Fix.safe(*_clearing(then, file), title="Clear the error")
                    yield self.finding(call, "from ROCm 7 on, a later check still sees this call's error", fix=fix)


def _is_cleared(then: Node, file: CppFile) -> bool:
    """Where the failure is handled, or by a later statement that does nothing else."""
    if b"LastError" in file.outline.code[then.start_byte : then.end_byte]:
        return True
    function = file.function_around(then)
    later = file.mentions("hipGetLastError", Span(then.end_byte, function.end_byte)) if function else ()
    users = (call.parent for call in map(syntax.call_of, later) if call)
    return any(user and user.type in ("expression_statement", "cast_expression") for user in users)


def _clearing(then: Node, file: CppFile) -> tuple[Edit, ...]:
    if not then.type.endswith("_statement"):
        return Edit.wrap(then, f"({_CLEAR}, ", ")")
    if then.type != "compound_statement":
        return Edit.wrap(then, f"{{ {_CLEAR}; ", " }")
    first = syntax.first_child(then)
    indent = file.text(Span(file.source.line_at(first.start_byte).start_byte, first.start_byte)) if first else "{"
    if first is None or indent.strip() or file.macro_around(then) or not file.in_same_branch(then, first):
        return (Edit.after(then.children[0], f" {_CLEAR};"),)
    return (Edit.before(first, f"{_CLEAR};\n{indent}"),)
