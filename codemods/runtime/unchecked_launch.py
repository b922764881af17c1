from collections.abc import Iterator

from portfix.api import LAUNCH_TRIGGERS, CppCodemod, CppFile, Example, Finding, Severity, Spanned

from ..analyses.error_checks import code_after, is_checked

_LAUNCH_MACROS = ("hipLaunchKernelGGL", "hipExtLaunchKernelGGL")


class UncheckedLaunch(CppCodemod):
    """A kernel is launched, and its error is never read.

    A launch that fails leaves the output untouched and the program running, so stale data passes for a
    result. Launches that work on NVIDIA do fail on AMD: there is less shared memory, and a binary holds no
    portable code for an architecture that it was not built for.

    The error counts as read if the result of `GetLastError`, `PeekAtLastError` or a synchronisation is used
    later in the function, in a macro or function that it calls, or in all of its callers. A checked copy
    does not count: it succeeds after a launch that never started.
    """

    name = "unchecked-launch"
    group = "runtime"
    severity = Severity.WARNING
    enabled_by_default = False
    triggers = (*LAUNCH_TRIGGERS, b"LaunchKernelGGL")
    examples = (
        Example("void run(int* out) { fill<<<1, 64>>>(out); }"),
        Example.clean("cudaError_t run(int* out) { fill<<<1, 64>>>(out); return cudaGetLastError(); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for launch in _launches(file):
            if code_after(launch, file) and not is_checked(launch, file):
                advice = "Check the result of `cudaGetLastError()` or `hipGetLastError()` right after the launch"
                yield self.finding(launch, "the error of this launch is never read", advice=advice)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        return (launch for launch in _launches(file) if code_after(launch, file) is None)


def _launches(file: CppFile) -> list[Spanned]:
    by_macro = (word for name in _LAUNCH_MACROS for word in file.words(name))
    return [*(launch for launch in file.launches if file.is_live(launch).possible), *by_macro]
