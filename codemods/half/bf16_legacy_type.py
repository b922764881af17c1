import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, CppType, Example, Finding, field, syntax

from ..analyses.half_types import BF16, handovers

_LEGACY = "hip_bfloat16"
_INTRINSIC = re.compile(r"__(bfloat16\w+|halves2bfloat162|h(add|sub|mul|div|fma|neg|abs|max|min|eq|ne|[lg][te]|is\w+))")
_ADVICE = "Use `__hip_bfloat16`, from `<hip/hip_bf16.h>`, in place of `hip_bfloat16`"


class Bf16LegacyType(CppCodemod):
    """The old `hip_bfloat16` is mixed with CUDA's bfloat16 functions.

    HIP has two such types. `__hip_bfloat16` is the counterpart of `__nv_bfloat16`, and the intrinsics take and
    return it. `hip_bfloat16` is an older, unrelated class, which clang suggests for `nv_bfloat16` and hipify-perl
    turns it into. One is not passed or initialised as the other, and on ROCm 5.7 not assigned either. Worse,
    `__hadd` on two `hip_bfloat16` compiles, as the average of two integers.

    There is no automatic fix, for the old type is part of rocBLAS's interface, and has other members.
    """

    name = "bf16-legacy-type"
    group = "half"
    triggers = (b"bfloat16", b"bf16", b"__h")
    in_sight = (_LEGACY,)
    diagnostics = (
        "no viable overloaded '='",
        "no viable conversion from '__hip_bfloat16' to 'hip_bfloat16'",
        "no matching function for call to '__bfloat162float'",
    )
    reports_unparsed = False  # The old type is no fault in itself.
    examples = (
        Example("""
            using nv_bfloat16 = hip_bfloat16;
            __global__ void narrow(float v, nv_bfloat16* out) { *out = __float2bfloat16(v); }
            """),
        Example("__device__ float widen(hip_bfloat16 v) { return __bfloat162float(v); }"),
        Example.clean("__device__ hip_bfloat16 narrow(float v) { return hip_bfloat16(v); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        yield from self._conversions(file)
        yield from self._calls(file)

    def _conversions(self, file: CppFile) -> Iterator[Finding]:
        for value, target, how in handovers(file):
            if target is None or not target.is_a(_LEGACY, BF16):
                continue
            source = file.type_of(value)
            if source is None or not source.is_a(_LEGACY, BF16) or source == target:
                continue
            message = f"`{_shown(source)}` does not convert to `{_shown(target)}`"
            if how == "copy":
                yield self.finding(value, message, advice=_ADVICE)
            elif self.settings.reported_target.may_have("<6"):  # From 6 on, it goes through `float`.
                yield self.finding(value, f"{message} on ROCm 5.7", advice=_ADVICE)

    def _calls(self, file: CppFile) -> Iterator[Finding]:
        for call in syntax.descendants(file.trees.main, "call_expression"):
            name, callee = str(syntax.callee_name(call)), field(call, "function")
            if callee and _INTRINSIC.fullmatch(name) and file.refers_to(callee, name):
                given = (file.type_of(argument) for argument in syntax.arguments(call))
                if any(item and item.is_a(_LEGACY) for item in given):
                    yield self.finding(callee, f"`{name}` is not for `{_LEGACY}`", advice=_ADVICE)


def _shown(found: CppType) -> str:
    return found.name.replace("__nv_", "__hip_")
