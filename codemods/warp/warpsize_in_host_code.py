from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Span, Truth

from .names import builtin_warp_sizes
from .plan import plan_for


class WarpsizeInHostCode(CppCodemod):
    """Host code reads `warpSize`.

    ROCm 7 rejects that. Older releases give 64 whatever the GPU, which is silently wrong on RDNA. One
    program may drive GPUs of both wave sizes, so only the runtime knows.
    """

    name = "warpsize-in-host-code"
    group = "warp"
    needless_with_toolkit = True
    triggers = (b"warpSize",)
    diagnostics = ("reference to __device__ function 'operator int' in __host__ function",)
    reports_unparsed = False  # `warpsize-constant-expr` speaks for all rules on this name.
    examples = (
        Example("int block_threads() { return 4 * warpSize; }"),
        Example.clean("int block_threads(hipDeviceProp_t prop) { return 4 * prop.warpSize; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for node in builtin_warp_sizes(file):
            function = file.function_around(node)
            if function is None and not file.macro_around(node):
                continue  # `warpsize-constant-expr` reports it.
            is_constexpr = function is not None and "constexpr" in file.specifiers(function)
            is_host_only = function is None or file.runs_on_device(node) is Truth.NO
            is_a_host_read = not is_constexpr and is_host_only and file.runs_on_host(node)
            if is_a_host_read and not plan_for(file).claims(Span(*node.byte_range), file):
                advice = "Ask at run time: `hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, device)`"
                yield self.finding(node, "`warpSize` is read in host code", advice=advice)
