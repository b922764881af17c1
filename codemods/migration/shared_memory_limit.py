from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, Severity, syntax

_LIMIT = 64 * 1024
_ATTRIBUTE = "FuncAttributeMaxDynamicSharedMemorySize"


class SharedMemoryLimit(CppCodemod):
    """A kernel asks for more than 64 KB of shared memory.

    NVIDIA's GPUs give a block up to 227 KB. AMD's have 64 KB, except gfx950, so the code compiles and the launch
    fails. Only sizes that are constants are seen.
    """

    name = "shared-memory-limit"
    group = "migration"
    severity = Severity.WARNING
    triggers = (_ATTRIBUTE.encode(),)
    query = f"""(call_expression
        arguments: (argument_list . (_) . (_) @attribute . (_) @size .) (#match? @attribute "{_ATTRIBUTE}$")) @call"""
    reports_unparsed = False
    examples = (
        Example("void allow(void* k) { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 98304); }"),
        Example.clean(
            "void allow(void* k) { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536); }"
        ),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        call, size = match["call"], match["size"]
        name = syntax.callee_name(call)
        if name is None or name.parts[-1] not in ("cudaFuncSetAttribute", "hipFuncSetAttribute"):
            return
        value = file.values.integer(size) or 0
        if value > _LIMIT and self.settings.arch != {"gfx950"} and not file.is_amd_only(call):
            message = f"{value} bytes of shared memory are more than the 65536 of most AMD GPUs"
            advice = "Choose the tile size from the device's `sharedMemPerBlockOptin`, or a smaller one on AMD"
            yield self.finding(size, message, advice=advice)
