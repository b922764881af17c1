from collections.abc import Iterator

from portfix.api import CppFile, Example, Finding, Helper, NameRule, Severity, Use
from portfix.core.model import Spanned
from portfix.toolkit.functions import macro_for
from portfix.toolkit.sources import HELPERS

from ..analyses.half_types import HALF, HALF2
from ..analyses.intrinsics import FAMILIES, HALF_LOADS, as_cuda, extends_cuda, is_plausible, is_wrapped
from ..helpers import AS_CUDA

HELPER_NAMED = {
    header: Helper(
        HELPERS / header, tuple(macro_for(name) for name in FAMILIES if FAMILIES[name].get("helper") == header)
    )
    for header in {family["helper"] for family in FAMILIES.values() if "helper" in family} - {AS_CUDA.name}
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
    lacks = "device functions"
    names = tuple(FAMILIES)
    diagnostics = tuple(f"use of undeclared identifier '{name}'" for name in FAMILIES)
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
        word, family, pointer = use.word, FAMILIES[use.word], use.argument_type(0)
        if "since" in family and not use.is_live(rocm=f"<{family['since']}"):
            return
        message = f"Older ROCm releases have no `{word}`" if "since" in family else f"HIP has no `{word}`"
        if "helper" not in family:
            yield from () if use.file.is_supplied(word) else [self.finding(use.name, message, advice=family["advice"])]
            return
        helper = HELPER_NAMED.get(family["helper"])
        fix = use.rename(macro_for(word), helper) if helper else as_cuda(use)
        if use.overloads:
            fix = fix.unsafe_if(f"on AMD the helper also takes the place of the project's own overloads of `{word}`")
        if word not in HALF_LOADS or not (pointer and pointer.name in (HALF, HALF2)):
            yield from () if use.file.is_supplied(word) else [self.finding(use.name, message, fix=fix)]
        elif word == "__ldcg":
            message = "HIP's `__ldcg` is a plain load, which may return stale data"
            yield self.finding(use.name, message, fix=fix, severity=Severity.WARNING)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        words = ((word, file.text(word)) for word in super().suspects(file))
        return (word for word, text in words if "_" in text and not file.is_supplied(text))
