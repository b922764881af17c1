from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Match, Node, Spanned, syntax
from portfix.toolkit import cuda

from ..analyses.api_calls import api_names
from ..analyses.function_values import is_function
from ..analyses.shapes import argument_at
from ..tables import table

_FUNCTIONS: dict[str, int] = table("kernel_parameters")
_ANY_FUNCTION = "|".join(_FUNCTIONS)
_PLACES = {vendor + name: place for name, place in _FUNCTIONS.items() for vendor in ("cuda", "hip")}


class KernelPointerToVoid(CppCodemod):
    """A kernel is passed where HIP takes only a `const void*`.

    CUDA has templates of `cudaFuncSetAttribute`, `cudaFuncGetAttributes`, `cudaFuncSetCacheConfig` and
    `cudaLaunchKernel` that take any kernel. HIP has only the C functions, and C++ does not turn a function
    into a `void*` unasked. The fix adds the cast that CUDA's templates make.
    """

    name = "kernel-pointer-to-void"
    group = "runtime"
    finds_cuda_only = True
    triggers = tuple(name.encode() for name in _FUNCTIONS)
    query = f'((call_expression function: (_) @function) @call (#match? @function "{_ANY_FUNCTION}"))'
    diagnostics = tuple(f"no matching function for call to 'hip{name}'" for name in _FUNCTIONS)
    commit = """Cast kernels that are passed to the runtime

    It is the cast that CUDA's own templates make.
    """
    examples = (
        Example(
            """
            __global__ void work();
            int prefer(cudaFuncCache c) { return cudaFuncSetCacheConfig(work, c); }
            """,
            """
            __global__ void work();
            int prefer(cudaFuncCache c) { return cudaFuncSetCacheConfig(reinterpret_cast<const void*>(work), c); }
            """,
        ),
        Example.clean("cudaError_t prefer(const void* f, cudaFuncCache c) { return cudaFuncSetCacheConfig(f, c); }"),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        call = match["call"]
        function = min(api_names(call, file) & _PLACES.keys(), default=None)
        if function is None or file.path.suffix == ".c":
            return
        kernel = argument_at(call, _PLACES[function])
        is_adapted = function in cuda.adapted() and file.is_supplied(function)
        if kernel and not is_adapted and is_function(kernel, file):
            yield self._report(function, call, kernel)

    def _report(self, function: str, call: Node, kernel: Node) -> Finding:
        message = f"on HIP `{function}` takes a kernel only as a `const void*`"
        name = syntax.callee_name(call)
        if name and name.template_arguments:
            advice = "Drop the template arguments; cast the kernel to its own type, and then to `const void*`"
            return self.finding(kernel, message, advice=advice)
        fix = Fix.safe(*Edit.wrap(kernel, "reinterpret_cast<const void*>(", ")"), title="Cast it to `const void*`")
        return self.finding(kernel, message, fix=fix)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        return (word for name in _PLACES for word in file.words(name))
