from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, Severity, field

from ..analyses.warps.plan import plan_for
from ..analyses.warps.size_uses import is_computed_with

_ATTRIBUTES = ("cudaDevAttrWarpSize", "hipDeviceAttributeWarpSize", "CU_DEVICE_ATTRIBUTE_WARP_SIZE")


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

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        members = (node.parent for node in file.mentions("warpSize") if node.type == "field_identifier")
        queries = [
            node for node in members if node and _is_device_property(node, file) and is_computed_with(node, file)
        ]
        queries += [
            node
            for name in _ATTRIBUTES
            for node in file.mentions(name)
            if node.parent and node.parent.type == "argument_list"
        ]
        if queries and plan_for(file).is_purely_logical:
            for node in queries:
                message = f"`{file.text(node)}` may give 64, but the kernels here work on warps of 32 lanes"
                yield self.finding(
                    node, message, advice="Use 32 wherever the value sizes a launch or a buffer for those kernels"
                )


def _is_device_property(member: Node, file: CppFile) -> bool:
    owner = file.type_of(field(member, "argument"))
    return owner is None or owner.definition is None
