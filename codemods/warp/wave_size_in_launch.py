from collections.abc import Iterator

from portfix.api import LAUNCH_TRIGGERS, CppCodemod, CppFile, Example, Finding, Node, field, syntax

from ..analyses.warps import evidence
from ..analyses.warps.size_origins import chosen_by_architecture

_LAUNCHERS = ("hipLaunchKernelGGL", "hipLaunchKernel", "cudaLaunchKernel", "hipLaunchCooperativeKernel")


class WaveSizeInLaunch(CppCodemod):
    """A wave size that is chosen by `__GFX9__` gets into a launch configuration.

    Architecture macros are defined only in the device pass. The host pass takes the other branch, so it
    launches blocks for 32 lanes while the kernel was compiled for 64. With `__AMDGCN_WAVEFRONT_SIZE` the host
    takes 64 lanes, so a size that is only rounded up to those suits every GPU, and is not reported.
    """

    name = "wave-size-in-launch"
    group = "warp"
    triggers = (*LAUNCH_TRIGGERS, b"LaunchKernel", b"LaunchCooperativeKernel")
    reports_unparsed = False
    examples = (
        Example(
            """
            #ifdef __GFX9__
            constexpr int kLanes = 64;
            #else
            constexpr int kLanes = 32;
            #endif
            void launch() { dim3 block(4 * kLanes); k<<<1, block>>>(); }
            """
        ),
        Example.clean(
            """
            #if __AMDGCN_WAVEFRONT_SIZE == 32
            constexpr int kWarpSize = 32;
            #else
            constexpr int kWarpSize = 64;
            #endif
            void launch(int n) { k<<<1, round_up(n, kWarpSize)>>>(); }
            """
        ),
        Example.clean("void launch(hipDeviceProp_t prop) { k<<<1, 4 * prop.warpSize>>>(); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not evidence.sees_wide_definitions(file):
            return
        for settings in _launch_settings(file):
            for name in (name for setting in settings for name in syntax.descendants(setting, "identifier")):
                if origin := chosen_by_architecture(name, file, set()):
                    message = (
                        f"the host cannot see the architecture by which `{origin}` is chosen, yet it sizes this launch"
                    )
                    yield self.finding(name, message, advice="On the host, ask `hipDeviceAttributeWarpSize` instead")
                    break


def _launch_settings(file: CppFile) -> Iterator[list[Node]]:
    for launch in file.launches:
        if node := file.trees.node_at(launch):
            yield [field(node, "arguments") or node]
    for call in file.calls(*_LAUNCHERS):
        yield syntax.arguments(call)[1:3]
