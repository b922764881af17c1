import re
from collections.abc import Iterator

from portfix.api import Branch, CppCodemod, CppFile, Example, Finding, Fix, Truth

from ..analyses.branches.arch_branches import knows_of_amd
from ..analyses.branches.arch_terms import ARCH
from ..analyses.branches.widening import extended

_KEYWORDS = ("__global__", "__device__", "__host__", "__shared__", "__constant__", "__syncthreads")
_VARIABLES = ("threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize")
_TYPE_BEFORE = rb"\b(?:uint3|dim3|int|void)\s+(?:const\s+)?"
_STUB = re.compile(_TYPE_BEFORE + rb"(?:%s|__syncthreads)\b\s*[;,=(]" % "|".join(_VARIABLES).encode())


class EditorBuiltinStubs(CppCodemod):
    """CUDA's built-ins are declared again, for an editor, in a branch that HIP compiles.

    `#ifndef __CUDA_ARCH__` or `#ifndef __CUDACC__` hides such stubs from nvcc. HIP defines neither macro, so the
    stubs collide with its own `threadIdx`, or turn its kernels into host functions. The fix hides them from HIP too.
    """

    name = "editor-builtin-stubs"
    group = "preprocessor"
    triggers = (ARCH.encode(), b"__CUDACC__", b"__NVCC__")
    diagnostics = (
        "redefinition of 'threadIdx' with a different type",
        "redeclaration of 'threadIdx' with a different type",
    )
    reports_unparsed = False
    commit = """Hide the editor's stubs from HIP

    Only HIP compilers pass the added test. Editors and nvcc see what they saw.
    """
    examples = (
        Example(
            "#ifndef __CUDA_ARCH__\nextern uint3 threadIdx;\n#endif",
            "#if !defined(__CUDA_ARCH__) && !defined(__HIPCC__)\nextern uint3 threadIdx;\n#endif",
        ),
        Example.clean("#ifdef __INTELLISENSE__\nextern uint3 threadIdx;\n#endif"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        is_hidden = bool(file.compat and file.compat.hides_hip)
        macro = "__HIP__" if is_hidden else "__HIPCC__"
        for chain in file.outline.conditionals:
            first, test = chain.branches[0], chain.branches[0].directive
            names = {token.text.encode() for token in test.tokens}
            if names.isdisjoint(self.triggers):
                continue
            if not is_hidden and knows_of_amd(item.directive for item in chain.branches):
                continue
            holds = file.holds(first, file.amd.in_pass(is_device=False), {})
            if holds is Truth.YES and len(chain.branches) == 1 and _has_stubs(first, file):
                fix = Fix.safe(*extended(test, f"&& !defined({macro})", file), title="Hide them from HIP too")
                yield self.finding(test, "HIP compiles these stubs of its own built-ins", fix=fix)


def _has_stubs(branch: Branch, file: CppFile) -> bool:
    """A definition under its own `#ifndef` gives way to HIP's."""
    macros = (item for item in file.outline.macros if item.branch is branch)
    if any(item.name in (*_KEYWORDS, *_VARIABLES) for item in macros):
        return True
    stubs = _STUB.finditer(file.outline.code, branch.start_byte, branch.end_byte)
    code = file.outline.code_without_directives
    return any(code.count(b"{", 0, item.start()) == code.count(b"}", 0, item.start()) for item in stubs)
