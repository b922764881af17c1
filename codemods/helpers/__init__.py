"""The headers that fixes write into the user's tree.

Each must compile with hipcc, hiprtc, nvcc and a plain host compiler, and survive PyTorch's hipify:
so it has an include guard, and tests `__HIP__` for AMD.
"""

from pathlib import Path

from portfix.api import Helper

HERE = Path(__file__).parent

ALIGN = Helper(HERE / "portfix_align.h", ("PORTFIX_SHARED_ALIGNED",))
CLAMP = Helper(HERE / "portfix_clamp.h", ("portfix::clamp",))
FIRST_LANE = Helper(HERE / "portfix_first_lane.h", ("portfix::read_first_lane",))
