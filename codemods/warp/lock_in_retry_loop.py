from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Match, field, syntax

from ..analyses.warps.calls import called_name
from ..analyses.warps.hangs import When, in_its_function, worst_hang
from ..helpers import RETRY


class LockInRetryLoop(CppCodemod):
    """Threads of one wave take a lock, work and give it back in one loop, which each leaves by a flag.

    This is the way to write a lock for lanes that run in step. But clang sees that the work is followed by the end of
    the loop, and moves it behind the loop. The lane that holds the lock then waits for the others to leave, and the
    kernel hangs.

    The fix hides the condition's value from the optimizer, so that the work stays in the loop.
    """

    name = "lock-in-retry-loop"
    group = "warp"
    triggers = (b"atomic",)
    reports_unparsed = False
    query = "[(while_statement) (do_statement) (for_statement)] @loop"
    commit = """Keep the work under a lock inside its retry loop on AMD

    clang would move it behind the loop, where a wave never gets. On NVIDIA the macro is only its operand.
    """
    examples = (
        Example(
            """
            __global__ void count(int* lock, int* total) {
              for (bool done = false; !done;)
                if (atomicCAS(lock, 0, 1) == 0) { *total += 1; atomicExch(lock, 0); done = true; }
            }
            """,
            """
            __global__ void count(int* lock, int* total) {
              for (bool done = false; PORTFIX_RETRY_WHILE(!done);)
                if (atomicCAS(lock, 0, 1) == 0) { *total += 1; atomicExch(lock, 0); done = true; }
            }
            """,
        ),
        Example.clean("""
            __global__ void count(int* lock, int* total) {
              if (threadIdx.x != 0) return;
              for (bool done = false; !done;)
                if (atomicCAS(lock, 0, 1) == 0) { *total += 1; atomicExch(lock, 0); done = true; }
            }
        """),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        loop = match["loop"]
        test = field(loop, "condition")
        if test and test.type in ("condition_clause", "parenthesized_expression"):
            test = field(test, "value") or syntax.first_child(test)
        if test is None or test.type == "declaration" or called_name(test).endswith("_RETRY_WHILE"):
            return
        hang = worst_hang(in_its_function(loop, file), When.IN_THE_LOOP)
        if hang and hang.split.matters_in(file):
            edits = Edit.wrap(test, "PORTFIX_RETRY_WHILE(", ")")
            fix = Fix.safe(*edits, title="Keep the work in the loop", needs=[RETRY])
            message = f"clang may move the release of `{hang.name}` behind this loop, which hangs on {hang.split.gpus}"
            yield self.finding(test, message, fix=fix)
