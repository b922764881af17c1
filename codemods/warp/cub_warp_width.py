from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Severity, syntax

from . import evidence
from .names import TABLE
from .plan import plan_for

_BEFORE_THE_WIDTH: dict[str, int] = TABLE["cub"]


class CubWarpWidth(CppCodemod):
    """One of CUB's warp classes is used with its default width, in code that works on 32 lanes.

    In hipCUB the default is the hardware's wave, so `WarpReduce<float>` sums 64 lanes on gfx9 while the
    code round it counts warps of 32. The fix names the width, which is CUB's default on NVIDIA.
    """

    name = "cub-warp-width"
    group = "warp"
    needless_with_toolkit = True
    severity = Severity.WARNING
    wave_sizes = (64,)
    triggers = tuple(name.encode() for name in _BEFORE_THE_WIDTH)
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

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for word, count in _BEFORE_THE_WIDTH.items():
            for name in file.mentions(word):
                written = syntax.qualified_name(name)
                given = written.template_arguments.named_children if written and written.template_arguments else []
                is_cubs = file.refers_to(name, f"cub::{word}", f"hipcub::{word}")
                # In a migrated tree, code that speaks of `cub` was written for NVIDIA.
                is_cudas = bool(file.compat and file.refers_to(name, f"cub::{word}"))
                if not given or len(given) > count or not is_cubs or not (is_cudas or _counts_32_lanes(file)):
                    continue
                message = f"`{word}` spans up to 64 lanes by default on AMD, in code that works on 32"
                if len(given) < count:
                    yield self.finding(
                        name, message, advice="Spell out the template arguments up to the width, and pass 32"
                    )
                else:
                    fix = Fix.safe(Edit.after(given[-1], ", 32"), title="Pass the width")
                    doubt = None if is_cudas else "it assumes that 32 lanes are meant here too"
                    yield self.finding(name, message, fix=fix.unsafe_if(doubt))


def _counts_32_lanes(file: CppFile) -> bool:
    if any(map(evidence.wide_definitions, (file, *file.headers))):
        return False
    cuts = ((evidence.lanes_of(cut, file), cut) for cut in evidence.thread_index_cuts(file))
    lanes = {count for count, cut in cuts if count == 32 or (count == 64 and evidence.is_named_as_a_lane(cut))}
    return lanes == {32} or plan_for(file).is_purely_logical
