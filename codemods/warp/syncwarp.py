from collections.abc import Iterator

from portfix.api import Example, Finding, NameRule, Use

from ..helpers import WARP


class Syncwarp(NameRule):
    """`__syncwarp` is missing before ROCm 7, and takes no 32-bit mask there.

    The lanes of an AMD wave run in step, so deleting the call is tempting, but the compiler may then move
    shared-memory accesses across it. The helper is a wave barrier between two fences, which is right for any
    wave size. It has a name of its own, since a shim called `__syncwarp` collides with ROCm 7's.
    """

    name = "syncwarp"
    group = "warp"
    finds_cuda_only = True
    needless_with_toolkit = True
    names = ("__syncwarp",)
    diagnostics = ("use of undeclared identifier '__syncwarp'",)
    commit = """Supply __syncwarp for every ROCm

    On NVIDIA the macro is the plain intrinsic. On AMD it is a wave barrier between two fences.
    """
    examples = (
        Example("__device__ void step() { __syncwarp(); }", "__device__ void step() { PORTFIX_SYNCWARP(); }"),
        Example.clean("__device__ void step() { __syncwarp(~0ull); }"),
    )

    def check(self, use: Use) -> Iterator[Finding]:
        mask, fix = use.argument_type(0), use.rename("PORTFIX_SYNCWARP", WARP)
        if use.arguments and not (mask and mask.bits == 64):
            yield self.finding(use.name, "`__syncwarp` with a 32-bit mask does not compile for AMD", fix=fix)
        elif not use.arguments and use.is_live(rocm="<7"):
            yield self.finding(use.name, "`__syncwarp` does not exist before ROCm 7", fix=fix, is_on_some_releases=True)
