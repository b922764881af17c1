from collections.abc import Iterator

from portfix.api import Example, Finding, NameRule, Use

from ..analyses.warps.plan import plan_for
from ..analyses.warps.size_uses import is_in_host_function


class WarpsizeInHostCode(NameRule):
    """Host code reads `warpSize`.

    ROCm 7 rejects that. Older releases give 64 whatever the GPU, which is silently wrong on RDNA. One
    program may drive GPUs of both wave sizes, so only the runtime knows.
    """

    name = "warpsize-in-host-code"
    group = "warp"
    needless_with_toolkit = True
    names = ("warpSize",)
    diagnostics = ("reference to __device__ function 'operator int' in __host__ function",)
    reports_unparsed = False  # `warpsize-constant-expr` speaks for all rules on this name.
    examples = (
        Example("int block_threads() { return 4 * warpSize; }"),
        Example.clean("int block_threads(hipDeviceProp_t prop) { return 4 * prop.warpSize; }"),
    )

    def check(self, use: Use) -> Iterator[Finding]:
        node, file = use.name, use.file
        is_in_macro = file.function_around(node) is None and file.macro_around(node) is not None
        is_host_read = (is_in_macro or is_in_host_function(node, file)) and file.runs_on_host(node)
        if is_host_read and not plan_for(file).claims(node, file):
            advice = "Ask at run time: `hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, device)`"
            yield self.finding(node, "`warpSize` is read in host code", advice=advice)
