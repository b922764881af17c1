from collections.abc import Iterator

from portfix.api import (
    LAUNCH_TRIGGERS,
    CppCodemod,
    CppFile,
    CppProject,
    Example,
    Finding,
    Kind,
    Node,
    Source,
    Symbol,
    field,
    may_launch,
    syntax,
)

from . import evidence
from .names import SIZE_NAME

_LAUNCHERS = ("hipLaunchKernelGGL", "hipLaunchKernel", "cudaLaunchKernel", "hipLaunchCooperativeKernel")
_HELPERS = ("PORTFIX_WAVE_SIZE", "PORTFIX_AMD_WAVE_SIZE")


class WaveSizeInLaunch(CppCodemod):
    """A wave size that is chosen by `__GFX9__` gets into a launch configuration.

    Architecture macros are defined only in the device pass. The host pass takes the other branch, so it
    launches blocks for 32 lanes while the kernel was compiled for 64.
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
        Example.clean("void launch(hipDeviceProp_t prop) { k<<<1, 4 * prop.warpSize>>>(); }"),
    )

    @staticmethod
    def may_find(source: Source, project: CppProject) -> bool:
        return may_launch(source, project) or any(map(source.has_word, _LAUNCHERS))

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        has_launches = file.launches or any(map(file.source.has_word, _LAUNCHERS))
        if not has_launches or not any(map(evidence.wide_definitions, (file, *file.headers))):
            return
        settings = [
            field(file.trees.node_at(launch), "arguments") or file.trees.node_at(launch) for launch in file.launches
        ]
        settings += [argument for call in file.calls(*_LAUNCHERS) for argument in syntax.arguments(call)[1:3]]
        for name in (name for part in settings if part for name in syntax.descendants(part, "identifier")):
            if origin := _chosen_by_architecture(name, file, set()):
                message = (
                    f"the host cannot see the architecture by which `{origin}` is chosen, yet it sizes this launch"
                )
                yield self.finding(name, message, advice="On the host, ask `hipDeviceAttributeWarpSize` instead")


def _chosen_by_architecture(name: Node, file: CppFile, seen: set[Node]) -> str | None:
    """The name of a per-architecture wave size that a name's value comes from."""
    text = syntax.spelling(name)
    if text in _HELPERS:
        return text
    if name in seen:
        return None
    seen.add(name)
    symbols = file.resolve(syntax.whole_name(name)).symbols
    listed = file.expansions(name) or [(item.file, value) for item in symbols for value in _values_of(item)]
    values = [(owner, value) for owner, value in listed if value]
    is_size = SIZE_NAME.search(text) or {owner.values.integer(value) for owner, value in values} == {32, 64}
    differs = len({syntax.spelling(value) for _, value in values}) > 1
    for owner, value in values:
        if is_size and differs and evidence.is_per_architecture(value, owner):
            return text
        # `dim3 block(LANES);` parses as a function that takes the type `LANES`.
        for inner in syntax.descendants(value, "identifier", "type_identifier"):
            if origin := _chosen_by_architecture(inner, owner, seen):
                return origin
    return None


def _values_of(symbol: Symbol) -> list[Node | None]:
    """What a variable is given, or what a function that the host may call returns."""
    if symbol.kind is Kind.FUNCTION:
        words = symbol.file.specifiers(symbol.declaration)
        returns = syntax.descendants(symbol.declaration, "return_statement")
        return (
            [] if "__device__" in words and "__host__" not in words else [syntax.first_child(item) for item in returns]
        )
    if symbol.kind is not Kind.VARIABLE:
        return []
    assigned = symbol.file.values.assignments(symbol) if symbol.namespace is None else ()
    return [symbol.value or field(symbol.declarator, "parameters"), *(field(item, "right") for item in assigned)]
