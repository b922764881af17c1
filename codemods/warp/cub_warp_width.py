from collections.abc import Iterator

from portfix.api import CppFile, Edit, Example, Finding, Fix, NameRule, Severity, Use

from ..analyses.warps import evidence
from ..analyses.warps.names import TABLE
from ..analyses.warps.plan import plan_for

_BEFORE_THE_WIDTH: dict[str, int] = TABLE["cub"]


class CubWarpWidth(NameRule):
    """One of CUB's warp classes is used with its default width, in code that works on 32 lanes.

    In hipCUB the default is the hardware's wave, so `WarpReduce<float>` sums 64 lanes on gfx9 while the
    code round it counts warps of 32. The fix names the width, which is CUB's default on NVIDIA.
    """

    name = "cub-warp-width"
    group = "warp"
    needless_with_toolkit = True
    severity = Severity.WARNING
    wave_sizes = (64,)
    names = tuple(f"{library}::{name}" for name in _BEFORE_THE_WIDTH for library in ("cub", "hipcub"))
    commit = """Name the width of CUB's warp classes

    32 is CUB's default on NVIDIA, so nothing changes there.
    """
    examples = (
        Example(
            "__global__ void k() { using Sum = cub::WarpReduce<float>; int warp = threadIdx.x / 32; }",
            "__global__ void k() { using Sum = cub::WarpReduce<float, 32>; int warp = threadIdx.x / 32; }",
        ),
        Example.clean(
            "__global__ void k() { using Sum = hipcub::WarpReduce<float>; int warp = threadIdx.x / warpSize; }"
        ),
    )

    def check(self, use: Use) -> Iterator[Finding]:
        given, count, file = use.template_arguments, _BEFORE_THE_WIDTH[use.word], use.file
        # In a migrated tree, code that speaks of `cub` was written for NVIDIA.
        is_cudas = bool(file.compat and file.refers_to(use.name, f"cub::{use.word}"))
        if not given or len(given) > count or not (is_cudas or _counts_32_lanes(file)):
            return
        message = f"`{use.word}` spans up to 64 lanes by default on AMD, in code that works on 32"
        if len(given) < count:
            yield self.finding(
                use.name, message, advice="Spell out the template arguments up to the width, and pass 32"
            )
        else:
            fix = Fix.safe(Edit.after(given[-1], ", 32"), title="Pass the width")
            doubt = None if is_cudas else "it assumes that 32 lanes are meant here too"
            yield self.finding(use.name, message, fix=fix.unsafe_if(doubt))


def _counts_32_lanes(file: CppFile) -> bool:
    if evidence.sees_wide_definitions(file):
        return False
    cuts = ((evidence.lanes_of(cut, file), cut) for cut in evidence.thread_index_cuts(file))
    lanes = {count for count, cut in cuts if count == 32 or (count == 64 and evidence.is_named_as_a_lane(cut))}
    return lanes == {32} or plan_for(file).is_purely_logical
