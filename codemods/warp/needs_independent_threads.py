from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding

from ..analyses.warps.refusals import Split


class NeedsIndependentThreads(CppCodemod):
    """A place is marked as one that cannot work on some AMD GPUs, so the build for them stops there.

    The fixes of `sync-across-branches` and `spin-within-wave` write the marks. `PORTFIX_NEEDS_INDEPENDENT_WARPS` stops
    a build for GPUs with 64 lanes, and `PORTFIX_NEEDS_INDEPENDENT_LANES` one for any AMD GPU. Neither changes anything
    on NVIDIA, or in code that no kernel gets to.

    Rewrite the code as those rules describe, and take the mark away. If the threads never part in the way that the rule
    supposes, take the mark away and suppress that rule on the line.
    """

    name = "needs-independent-threads"
    group = "warp"
    lacks = "independent scheduling of lanes"
    triggers = (b"_NEEDS_INDEPENDENT_",)
    reports_unparsed = False
    diagnostics = ("wait for one another here, and on",)
    examples = (
        Example("""
            __global__ void hand_over(int* box) {
              if (PORTFIX_NEEDS_INDEPENDENT_WARPS(threadIdx.x < 32)) { *box = 1; __syncthreads(); }
              else { __syncthreads(); box[threadIdx.x] = *box; }
            }
        """),
        Example.clean("""
            __global__ void hand_over(int* box) {
              if (threadIdx.x < 32) *box = 1;
              __syncthreads();
              if (threadIdx.x >= 32) box[threadIdx.x] = *box;
            }
        """),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        advice = "Let all threads make the same calls in the same order, and take the mark away"
        for split in Split:
            if split.matters_in(file):
                message = f"{split.threads} wait for one another here, so this does not build for {split.gpus}"
                for mark in file.words(file.settings.helper_prefix.own(split.mark)):
                    yield self.finding(mark, message, advice=advice)
