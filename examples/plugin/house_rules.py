from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Match, Severity


class ThreadSynchronize(CppCodemod):
    """`cudaThreadSynchronize` is called.

    It is an old name of `cudaDeviceSynchronize`, and CUDA 13 no longer has it.
    """

    name = "thread-synchronize"
    severity = Severity.WARNING
    triggers = (b"cudaThreadSynchronize",)
    query = "(call_expression function: (_) @callee)"
    commit = """Call cudaDeviceSynchronize by its current name

    The two names mean the same function.
    """
    examples = (
        Example("void f() { cudaThreadSynchronize(); }", "void f() { cudaDeviceSynchronize(); }"),
        Example.clean("void cudaThreadSynchronize(int ours) { cudaThreadSynchronize(ours); }"),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        callee = match["callee"]
        if file.refers_to(callee, "cudaThreadSynchronize"):
            fix = Fix.safe(Edit.replace(callee, "cudaDeviceSynchronize"), title="Call `cudaDeviceSynchronize`")
            yield self.finding(callee, "`cudaThreadSynchronize` is deprecated", fix=fix)
