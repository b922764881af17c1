from collections.abc import Iterator

from portfix.api import CppFile, Example, Finding, NameRule, Node, Truth, Use, syntax

from ..analyses.hip_sources import is_compiled_by_hipcc
from ..helpers import HOST_MATH

_FOR_DOUBLE = ("rsqrt", "rcbrt", "normcdf", "normcdfinv", "erfinv", "erfcinv", "sinpi", "cospi", "sincospi")
_INLINE = ("inline", "static", "constexpr", "__forceinline__", "__inline__")
_DEEPEST_CALLER = 4


class HostMathFunction(NameRule):
    """Host code calls one of CUDA's math functions that HIP has only on the device.

    nvcc gives the host `rsqrtf`, `erfinv`, `normcdf`, `sinpi` and their kin. With HIP, such a call does not compile.
    The fix goes through a macro for the same function, whose header adds the host's form on AMD. An inline function
    that is both `__host__` and `__device__` is reported only if the host calls it.
    """

    name = "host-math-function"
    group = "intrinsics"
    needless_with_toolkit = True
    reports_unparsed = False
    checks_strings = False
    names = (*_FOR_DOUBLE, *(f"{name}f" for name in _FOR_DOUBLE))
    diagnostics = ("call to __device__ function from __host__ function",)
    commit = """Give host code CUDA's math functions on AMD

    On NVIDIA each macro is the plain function.
    """
    examples = (
        Example(
            "float scale(int width) { return rsqrtf(width); }",
            "float scale(int width) { return PORTFIX_HOST_RSQRTF(width); }",
        ),
        Example.clean("__device__ float scale(int width) { return rsqrtf(width); }"),
    )

    def check(self, use: Use) -> Iterator[Finding]:
        file = use.file
        if not use.call or file.is_supplied(use.word) or not is_compiled_by_hipcc(file):
            return
        is_in_hosts_macro = file.macro_around(use.name) and file.runs_on_host(use.name)
        if is_in_hosts_macro or _is_emitted_for_the_host(use.name, file):
            fix = use.rename(f"PORTFIX_HOST_{use.word.upper()}", HOST_MATH)
            yield self.finding(use.name, f"HIP has `{use.word}` only on the device", fix=fix)


def _is_emitted_for_the_host(place: Node, file: CppFile, depth: int = _DEEPEST_CALLER) -> bool:
    if not depth or not file.runs_on_host(place):
        return False
    if file.runs_on_device(place) is Truth.NO:
        return True
    function = syntax.enclosing(place, "function_definition")
    name = syntax.function_name(function) if function else None
    if function is None or name is None:
        return False
    is_on_demand = syntax.enclosing(function, "template_declaration", "field_declaration_list") is not None
    if not is_on_demand and file.specifiers(function).isdisjoint(_INLINE):
        return True
    uses = ((user, use) for user in (file, *file.includers) for use in user.mentions(name.parts[-1]))
    calls = ((user, use) for user, use in uses if syntax.enclosing(use, "compound_statement"))
    return any(_is_emitted_for_the_host(use, user, depth - 1) for user, use in calls)
