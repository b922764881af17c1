from collections.abc import Iterator

from portfix.api import Codemod, Example, Finding, Language, Severity, SourceFile


class UnreadKernel(Codemod):
    """A kernel is compiled at run time, from text that portfix could not find.

    portfix follows the argument of `RawKernel`, `load_inline`, `nvrtcCreateProgram` and their kin back to its string
    literals, and checks those. A C++ file that Python reads by name is checked as the file that it is. Where the text
    comes from anywhere else, such as another module, this note says so. It fails no run.
    """

    name = "unread-kernel"
    group = "runtime"
    languages = (Language.PYTHON, Language.CPP)
    triggers = (b"RawKernel", b"RawModule", b"load_inline", b"_compile_kernel", b"rtcCreateProgram", b"using_nvrtc")
    severity = Severity.NOTE
    examples = (
        Example('import cupy\n\nfrom kernels import SOURCE\n\nfill = cupy.RawKernel(SOURCE, "fill")', file="run.py"),
        Example.clean('import cupy\n\nfill = cupy.RawKernel("__global__ void fill() {}", "fill")', file="run.py"),
    )

    def check_file(self, file: SourceFile) -> Iterator[Finding]:
        for place in file.unread_kernels:
            advice = "If the text is in a `.cu` file of the project, it is checked there. If not, check it by hand"
            yield self.finding(place, "this kernel was not checked: its text could not be read", advice=advice)
