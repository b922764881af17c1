"""The headers that fixes write into the user's tree.

Each must compile with hipcc, hiprtc, nvcc and a plain host compiler, and survive PyTorch's hipify:
so it has an include guard, and tests `__HIP__` for AMD.
"""

from portfix.api import Helper
from portfix.toolkit.sources import HELPERS

ALIGN = Helper(HELPERS / "portfix_align.h", ("PORTFIX_SHARED_ALIGNED",))
CLAMP = Helper(HELPERS / "portfix_clamp.h", ("portfix::clamp",))
FIRST_LANE = Helper(HELPERS / "portfix_first_lane.h", ("portfix::read_first_lane",))
AMD_OR_PTX = Helper(HELPERS / "portfix_amd_or_ptx.h", ("PORTFIX_AMD_OR_PTX",))
COOPERATIVE_GROUPS = Helper(HELPERS / "portfix_cg.h", ("portfix::cg::",))
WAVE_SIZE = Helper(HELPERS / "portfix_wave_size.h", ("PORTFIX_WAVE_SIZE", "PORTFIX_AMD_WAVE_SIZE"))
WARP = Helper(
    HELPERS / "portfix_warp.h",
    (
        *("PORTFIX_WARP_SIZE", "PORTFIX_SHFL", "PORTFIX_BALLOT", "PORTFIX_ANY", "PORTFIX_ALL", "PORTFIX_UNI_SYNC"),
        *("PORTFIX_ACTIVEMASK", "PORTFIX_MATCH_", "PORTFIX_REDUCE_", "PORTFIX_SYNCWARP", "portfix::warp::"),
    ),
)
PTX = Helper(HELPERS / "portfix_asm.h", ("portfix::ptx::", "PORTFIX_AS_TEXT", "PORTFIX_HAS_TEXT"))
AS_CUDA = Helper(HELPERS / "portfix_as_cuda.h", ("PORTFIX_AS_CUDA",))
REFUSAL = Helper(HELPERS / "portfix_refusal.h", ("PORTFIX_NEEDS_INDEPENDENT_",))
RETRY = Helper(HELPERS / "portfix_retry.h", ("PORTFIX_RETRY_WHILE",))
HOST_MATH = Helper(HELPERS / "portfix_host_math.h", ("PORTFIX_HOST_",))
FP8_RANGE = Helper(HELPERS / "portfix_fp8_range.h", ("portfix::tiny_to_zero",))
