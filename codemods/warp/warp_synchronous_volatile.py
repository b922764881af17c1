from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity

from ..analyses.warps import evidence
from ..analyses.warps.lockstep import unsynchronised_steps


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
        types = filter(None, map(file.trees.node_at, file.words("volatile")))
        for function in set(filter(None, map(file.function_around, types))):
            steps = unsynchronised_steps(function, file)
            is_gpu_code = steps and file.runs_on_device(function.named_children[-1]).possible
            if is_gpu_code and not evidence.is_written_for_amd(function, file):
                message = "lanes exchange values through `volatile` memory without `__syncwarp`"
                advice = (
                    "Use shuffles; or read into a local, call `__syncwarp()`, write, and call it again, in each step"
                )
                yield self.finding(min(steps, key=lambda step: step.start_byte), message, advice=advice)
