from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity


class HipCachingAllocator(CppCodemod):
    """PyTorch's allocator is named as only the first generation of its hipify named it.

    The second generation leaves `c10::cuda::CUDACachingAllocator` as it is, so PyTorch 2.13 has no
    `c10::hip::HIPCachingAllocator`. In a source that hipify reads, CUDA's name works with both.
    """

    name = "hip-caching-allocator"
    group = "pytorch"
    severity = Severity.WARNING
    triggers = (b"HIPCachingAllocator",)
    diagnostics = ("no member named 'HIPCachingAllocator' in namespace 'c10::hip'",)
    reports_unparsed = False
    examples = (
        Example("void trim() { c10::hip::HIPCachingAllocator::emptyCache(); }"),
        Example.clean("void trim() { c10::cuda::CUDACachingAllocator::emptyCache(); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for use in filter(file.is_live, file.words("HIPCachingAllocator")):
            advice = "Write `c10::cuda::CUDACachingAllocator`, or choose the name by `TORCH_VERSION_MINOR`"
            yield self.finding(use, "recent releases of PyTorch have no `HIPCachingAllocator`", advice=advice)
