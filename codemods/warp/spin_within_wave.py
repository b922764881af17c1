from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match

from ..analyses.warps.hangs import When, in_its_function, worst_hang
from ..analyses.warps.refusals import is_refused, refusal
from ..analyses.warps.spins import exit_test


class SpinWithinWave(CppCodemod):
    """A thread spins until another thread of its block writes, and the two may share a wave.

    NVIDIA schedules each warp, and since Volta each lane, by itself. On AMD the 32 or 64 lanes of a wave leave a
    loop together, so a lane that waits for what its neighbour does after the loop waits for ever.

    The rule looks at loops that wait for a flag or a lock, and follows calls from the kernel to them.
    A loop that only one thread of each wave enters is left alone. One that one thread of each warp enters is wrong
    only on GPUs with 64 lanes.

    The fix cannot make such code right. It marks the loop, so that the build stops for those GPUs. To mend the code,
    do the work in the loop and leave it by a flag, as `lock-in-retry-loop` shows, or let the threads take turns between
    calls of `__syncthreads()`.
    """

    name = "spin-within-wave"
    group = "warp"
    lacks = "independent scheduling of lanes"
    triggers = (b"volatile", b"atomic")
    reports_unparsed = False
    query = "[(while_statement) (do_statement) (for_statement)] @loop"
    commit = """Stop the build where threads of one AMD wave spin for one another

    The lanes of a wave leave a loop together, so the kernel would hang. On NVIDIA the mark is only its operand.
    """
    examples = (
        Example(
            """
            __global__ void count(int* lock, int* total) {
              while (atomicCAS(lock, 0, 1)) {}
              *total += 1;
              atomicExch(lock, 0);
            }
            """,
            """
            __global__ void count(int* lock, int* total) {
              while (PORTFIX_NEEDS_INDEPENDENT_LANES(atomicCAS(lock, 0, 1))) {}
              *total += 1;
              atomicExch(lock, 0);
            }
            """,
        ),
        Example.clean("""
            __global__ void count(int* lock, int* total) {
              if (threadIdx.x == 0) {
                while (atomicCAS(lock, 0, 1)) {}
                *total += 1;
                atomicExch(lock, 0);
              }
            }
        """),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        loop = match["loop"]
        hang = worst_hang(in_its_function(loop, file), When.AFTER_THE_LOOP)
        test = exit_test(loop) if hang else None
        if test is None or hang is None:
            return
        split, name = hang
        if split.matters_in(file) and not is_refused(test, split, file):
            message = f"{split.threads} wait for one another through `{name}`, which hangs on {split.gpus}"
            advice = "Do the work in the loop and leave it by a flag, or take turns between calls of `__syncthreads()`"
            yield self.finding(test, message, fix=refusal(test, split, file), advice=advice)
