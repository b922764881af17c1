from collections.abc import Iterator

from portfix.api import Example, Finding, Fix, NameRule, Use

from ..analyses.warps import evidence
from ..analyses.warps.lane_masks import MaskFlow
from ..analyses.warps.names import builtin_warp_sizes
from ..analyses.warps.plan import plan_for
from ..analyses.warps.survey import survey

_MESSAGE = "the ballot has 64 bits on AMD, and its upper half is dropped here"
_ADVICE = "Keep it in an `unsigned long long`, and use `__popcll`, `__ffsll` and `1ull << lane` on it"


class BallotTruncated(NameRule):
    """A ballot over the whole wave is kept in 32 bits.

    HIP's `__ballot` returns 64 bits. An `unsigned` variable or `__popc` drops the votes of lanes 32 to 63,
    without a warning. The fix widens the variable together with the functions that read it, if it can follow
    every use. Code that means a CUDA warp is left to `logical-warp`.
    """

    name = "ballot-truncated"
    group = "warp"
    needless_with_toolkit = True
    wave_sizes = (64,)
    names = ("__ballot", "__ballot64", "__ballot_sync", "__activemask")
    commit = """Keep all 64 bits of a ballot

    The variable and the functions that read it are widened together. Where a wave has 32 lanes the upper bits are
    zero, so the result is the same.
    """
    examples = (
        Example(
            """
            #include <hip/hip_runtime.h>
            __device__ int count(bool keep) { unsigned votes = __ballot(keep); return __popc(votes); }
            """,
            """
            #include <hip/hip_runtime.h>
            __device__ int count(bool keep) { unsigned long long votes = __ballot(keep); return __popcll(votes); }
            """,
        ),
        Example.clean("__device__ int count(bool keep) { return __popcll(__ballot(keep)); }"),
    )

    def check(self, use: Use) -> Iterator[Finding]:
        call, file = use.call, use.file
        if call is None or evidence.is_per_architecture(call, file) or evidence.reads_upper_half(call, file):
            return
        mask = MaskFlow(file)
        mask.follow(call)
        if mask.is_truncated and not plan_for(file).claims(use.name, file):
            fix = Fix.safe(*dict.fromkeys(mask.edits), title="Keep all 64 bits") if mask.is_complete else None
            if fix and not (survey(file).wide or any(builtin_warp_sizes(file)) or file.is_hip):
                fix = fix.unsafe_if("it assumes that all lanes of the wave are meant, and not a CUDA warp's 32")
            yield self.finding(call, _MESSAGE, fix=fix, advice="" if fix else _ADVICE)
