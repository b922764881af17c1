from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, Severity, field, syntax

from .plan import plan_for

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
            node for node in members if node and _is_device_property(node, file) and _is_computed_with(node, file)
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


def _is_computed_with(value: Node, file: CppFile, depth: int = 3) -> bool:
    """False if a value is only printed."""
    for parent in syntax.ancestors(value):
        name = syntax.callee_name(parent)
        if name and any(word in name.parts[-1].lower() for word in ("print", "log", "assert", "format")):
            return False
        if parent.type == "expression_statement":
            return syntax.operator(parent.named_children[0]) != "<<"
        if parent.type == "init_declarator" and depth and file.function_around(parent):
            symbols = file.resolve(syntax.declarator_chain(parent)[-1]).symbols
            return any(
                _is_computed_with(use, file, depth - 1) for symbol in symbols for use in file.values.uses(symbol)
            )
    return True
