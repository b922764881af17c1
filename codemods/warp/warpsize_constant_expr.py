from collections.abc import Iterator

from portfix.api import Edit, Example, Finding, Fix, NameRule, RocmRange, Use

from ..analyses.warps.host_reach import may_reach_host
from ..analyses.warps.plan import plan_for
from ..analyses.warps.size_uses import HOST_ADVICE, is_in_host_function, must_be_constant
from ..helpers import WAVE_SIZE


class WarpsizeConstantExpr(NameRule):
    """`warpSize` is used as a constant expression, which it no longer is in ROCm 7.

    The fix uses `PORTFIX_WAVE_SIZE`, which is 64 or 32 by the architecture. The host pass cannot know the
    architecture, so there is no fix where the value may get to host code, and from there into a launch
    configuration.
    """

    name = "warpsize-constant-expr"
    group = "warp"
    needless_with_toolkit = True
    rocm = RocmRange.parse(">=7")
    names = ("warpSize",)
    diagnostics = (
        "must be initialized by a constant expression",
        "non-constexpr function 'operator int' cannot be used in a constant expression",
        "variable length array declaration cannot have 'static' storage duration",
    )
    commit = """Take a constant wave size from the architecture

    The macro has the value that `warpSize` had in device code before ROCm 7, and is 32 on NVIDIA.
    """
    examples = (
        Example(
            "__global__ void k() { __shared__ float partial[256 / warpSize]; }",
            "__global__ void k() { __shared__ float partial[256 / PORTFIX_WAVE_SIZE]; }",
        ),
        Example(
            """
            constexpr int kThreads = 4 * warpSize;
            void launch() { k<<<1, kThreads>>>(); }
            """
        ),
        Example.clean("__global__ void k(int* out) { const int lane = threadIdx.x % warpSize; out[lane] = 0; }"),
    )

    def check(self, use: Use) -> Iterator[Finding]:
        node, file = use.name, use.file
        if is_in_host_function(node, file) or not must_be_constant(node, file) or plan_for(file).claims(node, file):
            return
        message = "`warpSize` is no constant expression in ROCm 7"
        if may_reach_host(node, file):
            yield self.finding(node, message, advice=HOST_ADVICE)
        else:
            fix = Fix.safe(Edit.replace(node, "PORTFIX_WAVE_SIZE"), title="Use `PORTFIX_WAVE_SIZE`", needs=[WAVE_SIZE])
            yield self.finding(node, message, fix=fix)
