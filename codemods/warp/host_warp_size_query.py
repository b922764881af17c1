from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, Node, Severity

from ..analyses.warps.plan import plan_for
from ..analyses.warps.size_uses import is_computed_with

_ATTRIBUTE = "(^|::)(cudaDevAttrWarpSize|hipDeviceAttributeWarpSize|CU_DEVICE_ATTRIBUTE_WARP_SIZE)$"


class HostWarpSizeQuery(CppCodemod):
    """The host asks the GPU for its warp size, next to kernels that work on a logical warp of 32.

    `prop.warpSize` is 64 on AMD's data-centre GPUs. A block size, or an amount of shared memory for each
    warp, that is worked out from it no longer agrees with the kernel. A value that is only printed is not
    reported.
    """

    name = "host-warp-size-query"
    group = "warp"
    needless_with_toolkit = True
    severity = Severity.WARNING
    wave_sizes = (64,)
    triggers = (b"warpSize", b"WarpSize", b"ATTRIBUTE_WARP_SIZE")
    query = f"""
        ((field_expression argument: (_) @owner field: (_) @member) @size (#eq? @member "warpSize"))
        (argument_list [(identifier) (qualified_identifier)] @size (#match? @size "{_ATTRIBUTE}"))
    """
    reports_unparsed = False
    examples = (
        Example(
            """
            __global__ void sum(float* v) { *v += PORTFIX_SHFL_DOWN_SYNC(0xffffffff, *v, 16); }
            void run(cudaDeviceProp prop, float* v) { sum<<<1, 256, 256 / prop.warpSize * sizeof(float)>>>(v); }
            """
        ),
        Example.clean(
            """
            __global__ void sum(float* v) { *v += PORTFIX_SHFL_DOWN_SYNC(0xffffffff, *v, 16); }
            void describe(cudaDeviceProp prop) { printf("%d lanes", prop.warpSize); }
            """
        ),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        size, owner = match["size"], match.get("owner")
        if owner and (_is_projects_own(owner, file) or not is_computed_with(size, file)):
            return
        if plan_for(file).is_purely_logical:
            message = f"`{file.text(size)}` may give 64, but the kernels here work on warps of 32 lanes"
            advice = "Use 32 wherever the value sizes a launch or a buffer for those kernels"
            yield self.finding(size, message, advice=advice)


def _is_projects_own(owner: Node, file: CppFile) -> bool:
    found = file.type_of(owner)
    return found is not None and found.definition is not None
