import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, Helper, Include, editing
from portfix.toolkit.sources import HELPERS

from ..analyses.includes import HEADERS, is_probed, is_projects_own

MATH_CONSTANTS = Helper(HELPERS / "portfix_math_constants.h", ("CUDART_",))

_ORDINARY: list[str] = HEADERS["cuda-only"]["ordinary"]
_NAMES: list[str] = [*HEADERS["cuda-only"]["distinctive"], *_ORDINARY]
_CONSTANT = re.compile(rb"CUDART_\w+")


class CudaOnlyHeader(CppCodemod):
    """A header of CUDA's is included that HIP neither has nor needs.

    `hip_runtime.h` declares what `device_launch_parameters.h` and its kin do, so the fix keeps the `#include`
    for NVIDIA alone. Where constants of `math_constants.h` are used, a helper supplies them on AMD, with the
    same values. Headers that HIP has under another name, such as `cuda_runtime.h`, are not reported.
    """

    name = "cuda-only-header"
    group = "preprocessor"
    finds_cuda_only = True
    triggers = tuple(name.encode() for name in _NAMES)
    diagnostics = ("'device_launch_parameters.h' file not found", "'math_constants.h' file not found")
    reports_unparsed = False
    commit = """Keep CUDA's own headers from HIP

    NVIDIA's build includes what it did. On AMD the runtime header, or a helper with the same constants, takes their
    place.
    """
    examples = (
        Example(
            "#include <device_launch_parameters.h>", "#ifndef __HIP__\n#include <device_launch_parameters.h>\n#endif"
        ),
        Example.clean("#ifdef __NVCC__\n#include <device_launch_parameters.h>\n#endif"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for include in file.outline.includes:
            if include.name not in _NAMES or file.is_supplied(include.name):
                continue
            if is_probed(include, file) or is_projects_own(include, file):
                continue
            is_doubtful = include.name in _ORDINARY and not include.angled
            if not is_doubtful or b"cuda" in file.source.text or file.is_cuda:
                fix = _fix(include, file).unsafe_if("the header may be another library's" if is_doubtful else None)
                yield self.finding(include.argument, f"HIP has no `{include.name}`", fix=fix)


def _fix(include: Include, file: CppFile) -> Fix:
    opening, closing = editing.not_on_amd(include, file)
    if include.name != "math_constants.h" or not _needs_constants(file):
        return Fix.safe(opening, closing, title="Include it only on NVIDIA")
    opening = replace(opening, text=f"{opening.text.rstrip()}  // On AMD, {MATH_CONSTANTS.name} defines CUDART_*.\n")
    return Fix.safe(
        opening, closing, title="Include it only on NVIDIA, and define its constants on AMD", needs=[MATH_CONSTANTS]
    )


def _needs_constants(file: CppFile) -> bool:
    """Whether any file that is compiled with this one uses a constant that the project does not define."""
    graph = file.project.graph
    for path in graph.compiled_with(file.path, [b"CUDART_"]):
        user = file.project.file(path)
        if any(not user.macros_named(name.decode()) for name in _constants() & {*_CONSTANT.findall(user.outline.code)}):
            return True
    return False


@cache
def _constants() -> frozenset[bytes]:
    return frozenset(_CONSTANT.findall(MATH_CONSTANTS.template.read_bytes()))
