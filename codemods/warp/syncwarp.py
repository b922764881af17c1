from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, RocmRange, syntax

from ..helpers import WARP


class Syncwarp(CppCodemod):
    """`__syncwarp` is missing before ROCm 7, and takes no 32-bit mask there.

    The lanes of an AMD wave run in step, so deleting the call is tempting, but the compiler may then move
    shared-memory accesses across it. The helper is a wave barrier between two fences, which is right for any
    wave size. It has a name of its own, since a shim called `__syncwarp` collides with ROCm 7's.
    """

    name = "syncwarp"
    group = "warp"
    needless_with_toolkit = True
    triggers = (b"__syncwarp",)
    diagnostics = ("use of undeclared identifier '__syncwarp'",)
    commit = """Supply __syncwarp for every ROCm

    On NVIDIA the macro is the plain intrinsic. On AMD it is a wave barrier between two fences.
    """
    examples = (
        Example("__device__ void step() { __syncwarp(); }", "__device__ void step() { PORTFIX_SYNCWARP(); }"),
        Example.clean("__device__ void step() { __syncwarp(~0ull); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        before_7 = file.on_rocm(RocmRange.seen("<7"))
        for name in file.mentions("__syncwarp"):
            if name.type == "field_identifier" or not file.refers_to(name, "__syncwarp"):
                continue
            call = syntax.call_of(name)
            operands = syntax.arguments(call) if call else []
            mask = file.type_of(operands[0]) if operands else None
            if operands and not (mask and mask.bits == 64):
                message = "`__syncwarp` with a 32-bit mask does not compile for AMD"
            elif not operands and file.is_live(name, before_7).possible:
                message = "`__syncwarp` does not exist before ROCm 7"
            else:
                continue
            fix = Fix.safe(Edit.replace(name, "PORTFIX_SYNCWARP"), title="Use `PORTFIX_SYNCWARP`", needs=[WARP])
            yield self.finding(name, message, fix=fix)
