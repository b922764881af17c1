from collections.abc import Iterator

from portfix.api import Edit, Example, Finding, Fix, NameRule, RocmRange, Use

from ..analyses.warps.plan import plan_for
from ..analyses.warps.size_uses import is_deduced_from


class WarpsizeTypeDeduction(NameRule):
    """A type is deduced from `warpSize`, which in ROCm 7 is an object that only converts to `int`.

    `auto step = warpSize` cannot be halved, `std::min(warpSize, n)` finds two types, and `printf` is handed
    the object. The fix casts it to `int`, which changes nothing anywhere else.
    """

    name = "warpsize-type-deduction"
    group = "warp"
    needless_with_toolkit = True
    rocm = RocmRange.parse(">=7")
    names = ("warpSize",)
    diagnostics = ("no viable overloaded '/='", "deduced conflicting types for parameter")
    reports_unparsed = False  # `warpsize-constant-expr` speaks for all rules on this name.
    commit = """Cast warpSize to int where a type is deduced

    It is an `int` on CUDA and before ROCm 7, so the cast changes nothing there.
    """
    examples = (
        Example(
            "__device__ void fold() { for (auto step = warpSize; step > 0; step /= 2) {} }",
            "__device__ void fold() { for (auto step = static_cast<int>(warpSize); step > 0; step /= 2) {} }",
        ),
        Example.clean("__device__ void fold() { for (auto step = warpSize / 2; step > 0; step /= 2) {} }"),
    )

    def check(self, use: Use) -> Iterator[Finding]:
        node, file = use.name, use.file
        is_read = file.runs_on_device(node).possible and not file.values.must_be_constant(node)
        if is_read and is_deduced_from(node, file) and not plan_for(file).claims(node, file):
            fix = Fix.safe(*Edit.wrap(node, "static_cast<int>(", ")"), title="Cast it to `int`")
            yield self.finding(node, "a type is deduced from `warpSize`, which is no `int` in ROCm 7", fix=fix)
