from collections.abc import Iterator

from portfix.api import CppFile, CppType, Edit, Example, Finding, Fix, Helper, NameRule, Node, Spanned, Truth, Use
from portfix.toolkit.sources import HELPERS

from ..analyses.half_types import BF16, BF162, HALF, HALF2

FMA = Helper(HELPERS / "portfix_fma.h", ("portfix::fma2", "portfix::fma3", "portfix::fma4"))

_SCALARS = (HALF, BF16)
_REPLACEMENTS = {
    **dict.fromkeys(_SCALARS, "__hfma"),
    **dict.fromkeys((HALF2, BF162), "__hfma2"),
    **{f"{element}{count}": f"portfix::fma{count}" for element in ("float", "double") for count in (2, 3, 4)},
}


class FmaHalf(NameRule):
    """`fma` is called on half, bfloat16, a pair of either, or a float vector.

    OpenCL and Metal have these overloads, so code that was translated or generated from them calls it. Neither
    HIP nor CUDA has: the call is ambiguous for one number, and matches nothing for a pair or a vector.

    The fix calls `__hfma` or `__hfma2`, which round once, and which nvcc has for bfloat16 from sm_80 on. For a
    vector it calls a helper that evaluates each operand once. A call that mixes half with `float` compiles, in
    `float`, and is left alone.
    """

    name = "fma-half"
    group = "half"
    names = ("fma", "std::fma")
    diagnostics = (
        "call to 'fma' is ambiguous",
        "call to '__test' is ambiguous",
        "no matching function for call to 'fma'",
    )
    commit = """Call the fused multiply-add that half and vector types have

    The call compiled on neither vendor. The new one rounds once, as `fma` does.
    """
    examples = (
        Example(
            "__device__ half2 axpy(half2 a, half2* x, half2 y) { return fma(a, *x, y); }",
            "__device__ half2 axpy(half2 a, half2* x, half2 y) { return __hfma2(a, *x, y); }",
        ),
        Example(
            "__device__ float4 axpy(float4 a, float4* x, float4 y) { return fma(a, *x++, y); }",
            "__device__ float4 axpy(float4 a, float4* x, float4 y) { return portfix::fma4(a, *x++, y); }",
        ),
        Example.clean("__device__ float axpy(half a, half x, float y) { return fma(a, x, y); }"),
    )

    def is_projects_own(self, use: Use) -> bool:
        known = (found for argument in use.arguments for found in use.file.instances_of(argument))
        return bool(use.overloads) and any(use.has_overload_for(found) for found in known if not found.is_dependent)

    def check(self, use: Use) -> Iterator[Finding]:
        given = use.argument_types
        if len(given) != 3 or use.template_arguments:
            return
        if culprit := _culprit(given):
            yield self._report(use.name, culprit, given, use.file)
        elif len(set(given)) == 1 and given[0] and given[0].is_dependent:
            culprits = [item for item in use.file.instances_of(use.arguments[0]) if _culprit([item])]
            if culprits:
                message = f"there is no `fma` for `{_shown(culprits[0])}`, which this template is given"
                advice = "Add an overload for it that calls `__hfma`, `__hfma2`, or `fma` on each component"
                yield self.finding(use.name, message, advice=advice)

    def _report(self, name: Node, culprit: CppType, given: list[CppType | None], file: CppFile) -> Finding:
        message, replacement = f"there is no `fma` for `{_shown(culprit)}`", _REPLACEMENTS[culprit.name]
        is_intrinsic = replacement.startswith("__")
        if any(item != culprit or (item and item.is_volatile) for item in given):
            remedy = f"`{replacement}`" if is_intrinsic else "`fma` on each component"
            advice = f"Make all three operands a plain `{_shown(culprit)}`, and call {remedy}"
            return self.finding(name, message, advice=advice)
        if is_intrinsic and file.runs_on_device(name) is Truth.NO:
            advice = f"`{replacement}` is for the device only. Convert the operands to `float`, and call `fmaf`"
            return self.finding(name, message, advice=advice)
        fix = Fix.safe(Edit.replace(name, replacement), title=f"Call `{replacement}`", needs=[FMA])
        if is_intrinsic and file.runs_on_host(name):
            fix = fix.unsafe_if(f"this function is compiled for the host too, which has no `{replacement}`")
        return self.finding(name, message, fix=fix)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        for word in file.words("fma"):
            line = file.text(file.source.line_at(word.start_byte))
            if "half" in line or "bfloat16" in line:
                yield word


def _culprit(given: list[CppType | None]) -> CppType | None:
    """The operand type that is sure to make the call fail. Numbers of mixed types convert to `float`."""
    listed = [item for item in given if item and item.is_a(*_REPLACEMENTS) and not item.definition]
    if packed := [item for item in listed if not item.is_a(*_SCALARS)]:
        return packed[0]
    return listed[0] if len(listed) == len(given) and len(set(listed)) == 1 else None


def _shown(found: CppType) -> str:
    return found.name.removeprefix("__nv_")
