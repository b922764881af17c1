from collections.abc import Iterator
from itertools import pairwise

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, Severity, Span, Spanned, Truth, field, syntax

from . import evidence

_LOOPS = ("for_statement", "while_statement", "do_statement")


class WarpSynchronousVolatile(CppCodemod):
    """A reduction through `volatile` memory counts on the lanes of a warp running in step.

    Each step reads what a neighbour wrote in the step before, with nothing between them. NVIDIA has not
    promised that since Volta. On AMD the width that runs in step differs by GPU, and the compiler promises
    no order between lanes either.
    """

    name = "warp-synchronous-volatile"
    group = "warp"
    severity = Severity.WARNING
    triggers = (b"volatile",)
    reports_unparsed = False
    examples = (
        Example(
            """
            __device__ void finish(volatile float* s, int t) {
              s[t] += s[t + 32];
              s[t] += s[t + 16];
            }
            """
        ),
        Example.clean(
            """
            __device__ void finish(volatile float* s, int t) {
              for (int step = 16; step > 0; step /= 2) { s[t] += s[t + step]; __syncwarp(); }
            }
            """
        ),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        functions = {
            function
            for word in _volatile_types(file)
            if (node := file.trees.node_at(word)) and (function := file.function_around(node))
        }
        for function in functions:
            steps = [node for node in syntax.descendants(function, "assignment_expression") if _is_step(node, file)]
            gaps = [(step, Span(step.end_byte, after.start_byte)) for step, after in pairwise(steps)]
            gaps += [(step, Span(*loop.byte_range)) for step in steps if (loop := syntax.enclosing(step, *_LOOPS))]
            unsynchronised = [step for step, gap in gaps if not _synchronises(gap, file)]
            if (
                unsynchronised
                and file.runs_on_device(function.named_children[-1]) is not Truth.NO
                and not evidence.is_written_for_amd(function, file)
            ):
                advice = (
                    "Use shuffles; or read into a local, call `__syncwarp()`, write, and call it again, in each step"
                )
                first = min(unsynchronised, key=lambda step: step.start_byte)
                yield self.finding(
                    first, "lanes exchange values through `volatile` memory without `__syncwarp`", advice=advice
                )


def _volatile_types(file: CppFile) -> list[Spanned]:
    """Leaves out `asm volatile`, so that most files need not be parsed."""
    in_asm = {at for statement in file.asm_statements for at in range(statement.start_byte, statement.opening)}
    return [word for word in file.words("volatile") if word.start_byte not in in_asm]


def _is_step(assignment: Node, file: CppFile) -> bool:
    """`s[t] += s[t + k]`, in any spelling: one volatile array, written at one index and read at an offset from it."""
    target, value = assignment.named_children[0], assignment.named_children[-1]
    array = field(target, "argument") if target.type == "subscript_expression" else None
    found = file.type_of(array)
    if array is None or found is None or not found.is_volatile:
        return False
    index = [token.text for token in file.tokens(target.named_children[-1])][1:-1]
    for read in syntax.descendants(value, "subscript_expression"):
        other = [token.text for token in file.tokens(read.named_children[-1])][1:-1]
        is_same_array = syntax.spelling(read.named_children[0]) == syntax.spelling(array)
        if (
            is_same_array
            and other[: len(index)] == index
            and other[len(index) : len(index) + 1] in (["+"], ["-"], ["^"])
        ):
            return True
    return False


def _synchronises(gap: Span, file: CppFile) -> bool:
    return any(word in token.text.lower() for token in file.tokens(gap) for word in ("sync", "barrier"))
