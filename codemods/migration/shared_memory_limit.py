from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity, syntax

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
    reports_unparsed = False
    examples = (
        Example("void allow(void* k) { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 98304); }"),
        Example.clean(
            "void allow(void* k) { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536); }"
        ),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if self.settings.arch == {"gfx950"}:
            return
        for call in file.calls("cudaFuncSetAttribute", "hipFuncSetAttribute"):
            match syntax.arguments(call):
                case [_, attribute, size] if syntax.spelling(attribute).endswith(_ATTRIBUTE):
                    if (value := file.values.integer(size) or 0) > _LIMIT and not file.is_amd_only(call):
                        message = f"{value} bytes of shared memory are more than the 65536 of most AMD GPUs"
                        advice = (
                            "Choose the tile size from the device's `sharedMemPerBlockOptin`, or a smaller one on AMD"
                        )
                        yield self.finding(size, message, advice=advice)
