from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Node, RocmRange, Span, Truth, syntax

from ..helpers import WAVE_SIZE
from .host_reach import may_reach_host, uses_of
from .names import builtin_warp_sizes
from .plan import plan_for

HOST_ADVICE = (
    "Host code may read this value, and no constant can tell it the GPU's wave size. Ask "
    "`hipDeviceAttributeWarpSize` on the host, and choose 64 or 32 by `__GFX9__` in device code only"
)


class WarpsizeConstantExpr(CppCodemod):
    """`warpSize` is used as a constant expression, which it no longer is in ROCm 7.

    The fix uses `PORTFIX_WAVE_SIZE`, which is 64 or 32 by the architecture. The host pass cannot know the
    architecture, so there is no fix where the value may get to host code, and from there into a launch
    configuration.
    """

    name = "warpsize-constant-expr"
    group = "warp"
    needless_with_toolkit = True
    rocm = RocmRange.parse(">=7")
    triggers = (b"warpSize",)
    diagnostics = (
        "must be initialized by a constant expression",
        "non-constexpr function 'operator int' cannot be used in a constant expression",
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

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for node in builtin_warp_sizes(file):
            is_host_function = (
                file.function_around(node)
                and file.runs_on_device(node) is Truth.NO
                and not _in_constexpr_function(node, file)
            )
            if (
                is_host_function
                or not _must_be_constant(node, file)
                or plan_for(file).claims(Span(*node.byte_range), file)
            ):
                continue
            message = "`warpSize` is no constant expression in ROCm 7"
            if may_reach_host(node, file):
                yield self.finding(node, message, advice=HOST_ADVICE)
            else:
                fix = Fix.safe(
                    Edit.replace(node, "PORTFIX_WAVE_SIZE"), title="Use `PORTFIX_WAVE_SIZE`", needs=[WAVE_SIZE]
                )
                yield self.finding(node, message, fix=fix)


def _in_constexpr_function(node: Node, file: CppFile) -> bool:
    function = file.function_around(node)
    return function is not None and "constexpr" in file.specifiers(function)


def _must_be_constant(node: Node, file: CppFile, depth: int = 4) -> bool:
    """Also if it gets into a constant expression through a macro or a `const` variable."""
    if file.values.must_be_constant(node) or _in_constexpr_function(node, file):
        return True
    function, macro = file.function_around(node), file.macro_around(node)
    holder = syntax.enclosing(node, "init_declarator", "field_declaration")
    if function is None and macro is None:
        return holder is not None and (holder.type == "init_declarator" or "static" in file.specifiers(holder))
    if not depth:
        return False
    if function and holder and holder.parent and "const" in file.specifiers(holder.parent):
        symbols = file.resolve(syntax.declarator_chain(holder)[-1]).symbols
        if any(_must_be_constant(use, file, depth - 1) for symbol in symbols for use in file.values.uses(symbol)):
            return True
    return macro is not None and any(_must_be_constant(use, user, depth - 1) for user, use in uses_of(macro.name, file))
