from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, syntax

from . import MIGRATED

_HANDLES = ("CUdeviceptr", "cudaTextureObject_t", "cudaSurfaceObject_t", "CUtexObject", "CUsurfObject")
_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"})


class HandleArithmetic(CppCodemod):
    """A handle that is an integer on CUDA, and a pointer on HIP, is computed with.

    `CUdeviceptr` is a `void*` there, and texture and surface objects point to structs, so `base + offset` and
    `texture >> 32` do not compile.
    """

    name = "handle-arithmetic"
    group = "migration"
    triggers = tuple(name.encode() for name in _HANDLES)
    diagnostics = ("arithmetic on a pointer to void",)
    query = "[(binary_expression) (assignment_expression)] @operation"
    reports_unparsed = False
    examples = (
        Example("CUdeviceptr second(CUdeviceptr base) { return base + 4; }", beside=MIGRATED),
        Example("bool is_null(CUdeviceptr base) { return base == 0; }", is_clean=True, beside=MIGRATED),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        operation = match["operation"]
        if (file.compat or file.is_hipified_by_torch) and syntax.operator(operation).removesuffix("=") in _ARITHMETIC:
            found = map(file.type_of, operation.named_children)
            if handle := next((item for item in found if item and item.is_a(*_HANDLES)), None):
                advice = f"Compute with `(uintptr_t)handle`, and cast the result to `{handle}`; both vendors take that"
                yield self.finding(operation, f"`{handle}` is a pointer on HIP, not an integer", advice=advice)
