from collections.abc import Iterator

from portfix.api import CppFile, Example, Finding, Fix, Helper, NameRule, Severity, Spanned, Use
from portfix.toolkit.function_table import AS_CUDA_HELPER, HALF_LOADS, supplied_by
from portfix.toolkit.sources import HELPERS

from ..analyses.half_types import HALF, HALF2
from ..analyses.intrinsics import PLAIN_FUNCTIONS, as_cuda, extends_cuda, is_plausible, is_wrapped

_HEADERS = {function.helper for function in PLAIN_FUNCTIONS.values() if function.helper} - {AS_CUDA_HELPER}
HELPER_NAMED = {
    header: Helper(HELPERS / header, tuple(function.macro for function in supplied_by(header))) for header in _HEADERS
}


class MissingIntrinsic(NameRule):
    """A CUDA device function is used that HIP does not have.

    Where something is equivalent, the fix calls a macro that is the plain intrinsic on NVIDIA, so the PTX stays
    the same. Its name is not CUDA's, since that would collide on the day that ROCm adds the function.

    | Functions | On AMD |
    |---|---|
    | `__dp4a`, `__dp2a_lo`, `__dp2a_hi` | The architecture's dot-product instruction, if it has one |
    | `__vadd4`, `__vsubss4`, `__vcmpeq2` and every other `__v*2` and `__v*4` | The same arithmetic |
    | `__vimax3_s32`, `__viaddmin_s16x2_relu` and the other DPX functions | The same arithmetic |
    | `__ldca`, `__stwb` | A plain access |
    | `__ldcs`, `__ldlu`, `__stcs` | A non-temporal access |
    | `__ldcg`, `__ldcv`, `__stcg`, `__stwt` | A coherent access: a plain load could return stale data |
    | `atomicAdd_block` and the rest of its scope, `atomicInc_system`, `atomicDec_system` | An atomic of that scope |
    | `__trap`, `__brkpt`, `__nanosleep`, `__isShared`, `__isLocal` | The matching builtin |
    | `umin`, `llmax` and the like, `__nv_bswap32`, `__fns` (ROCm 5.7 lacks it) | The same arithmetic |
    | `__fadd_rd` and the other directed roundings | The same rounding |
    | `__cvta_generic_to_shared` and its kin | The offset in that memory |
    | `__pipeline_memcpy_async`, `__pipeline_commit`, `__pipeline_wait_prior` | A copy that is done at once |

    Numbered barriers, clusters and profiler counters are reported with advice. A name that the project defines for
    AMD is left alone.
    """

    name = "missing-intrinsic"
    group = "intrinsics"
    finds_cuda_only = True
    lacks = "device functions"
    names = tuple(PLAIN_FUNCTIONS)
    diagnostics = tuple(f"use of undeclared identifier '{name}'" for name in PLAIN_FUNCTIONS)
    commit = """Supply the intrinsics that HIP lacks

    On NVIDIA each macro is the plain intrinsic. On AMD it is the same arithmetic, or the matching access or builtin.
    """
    examples = (
        Example(
            "__device__ int dot(const int* a, int b) { return __dp4a(__ldcs(a), b, 0); }",
            "__device__ int dot(const int* a, int b) { return PORTFIX_DP4A(PORTFIX_LDCS(a), b, 0); }",
        ),
        Example(
            "__device__ float upper(float a, float b) { return __fadd_ru(a, b); }",
            "__device__ float upper(float a, float b) { return PORTFIX_AS_CUDA(__fadd_ru)(a, b); }",
        ),
        Example("__device__ void meet() { __barrier_sync(1); }"),
        Example.clean("""
            #ifdef __HIP__
            #define __trap() abort()
            #endif
            __device__ void fail() { __trap(); }
        """),
    )

    def is_projects_own(self, use: Use) -> bool:
        return not all(map(extends_cuda, use.overloads)) or not is_plausible(use) or is_wrapped(use.name, use.file)

    def check(self, use: Use) -> Iterator[Finding]:
        function = PLAIN_FUNCTIONS[use.word]
        if function.since and not use.is_live(rocm=f"<{function.since}"):
            return
        if _is_hips_half_load(use):
            if use.word == "__ldcg":
                message = "HIP's `__ldcg` is a plain load, which may return stale data"
                yield self.finding(use.name, message, fix=_fix(use), severity=Severity.WARNING)
            return
        if use.file.is_supplied(use.word):
            return
        message = f"Older ROCm releases have no `{use.word}`" if function.since else f"HIP has no `{use.word}`"
        if function.helper:
            yield self.finding(use.name, message, fix=_fix(use), is_on_some_releases=bool(function.since))
        else:
            yield self.finding(use.name, message, advice=function.advice, is_on_some_releases=bool(function.since))

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        for word in super().suspects(file):
            name = file.text(word)
            if "_" in name and not file.is_supplied(name):
                yield word


def _is_hips_half_load(use: Use) -> bool:
    if use.word not in HALF_LOADS:
        return False
    pointer = use.argument_type(0)
    return pointer is not None and pointer.name in (HALF, HALF2)


def _fix(use: Use) -> Fix:
    function = PLAIN_FUNCTIONS[use.word]
    if function.helper in HELPER_NAMED:
        fix = use.rename(function.macro, HELPER_NAMED[function.helper])
    else:
        fix = as_cuda(use)
    if use.overloads:
        return fix.unsafe_if(f"on AMD the helper also takes the place of the project's own overloads of `{use.word}`")
    return fix
