from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Span, lexer


class LinkageSuffix(CppCodemod):
    """A qualifier follows `extern "C"` without a space.

    nvcc takes `"C"__global__` as two tokens. clang reads one string with a suffix, as C++11 asks.
    """

    name = "linkage-suffix"
    group = "language"
    triggers = (b'"_',)
    diagnostics = ("string literal with user-defined suffix cannot be used here",)
    reports_unparsed = False
    commit = """Put a space after extern "C"

    clang takes what follows for the string's suffix.
    """
    examples = (
        Example('extern "C"__global__ void k() {}', 'extern "C" __global__ void k() {}'),
        Example.clean('extern "C" __global__ void k() {}'),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for word in file.words("extern"):
            start = lexer.skip_space(file.outline.code, word.end_byte)
            if file.source.text.startswith(b'"C"_', start):
                fix = Fix.safe(Edit.after(Span(start, start + 3), " "), title="Add a space")
                yield self.finding(Span(start, start + 3), 'clang reads a suffix after `"C"`', fix=fix)
