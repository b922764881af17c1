import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity, Token, syntax

from ..analyses.gpus.built_for import gpus_of, is_asked_for, is_chosen_by_gpu
from ..analyses.gpus.demands import Demand, demands
from ..analyses.gpus.emission import Emission, is_live_on, is_refused
from ..tables import table

_FP8_TYPE = re.compile(rb"__hip_fp8\w+")


class GpuSpecific(CppCodemod):
    """Code is compiled for a GPU that lacks a builtin, an instruction, a modifier or an fp8 type in it.

    MFMA is gfx9's, gfx12 has other WMMA builtins than gfx11, and `__GFX12__` is defined for gfx1250 too, which has
    neither kind. A guard that lists the GPUs without `row_bcast` lets every newer one in. What each GPU has is taken
    from clang 22 and its assembler. Of fp8, gfx942 converts only the `fnuz` formats, and gfx950 and gfx12 only
    the others.

    With `--arch`, the finding is an error. Otherwise it is a warning, for the GPUs that the project's build files
    name, or for the usual ones from gfx90a to gfx1250 if they name none. A path such as `cdna/` or `gemm_gfx11.hip`
    narrows those, and so does an `#error`. A source that a build script may choose by the GPU is left alone.

    A use is reported only if a kernel is sure to reach it. One under `if constexpr`, under an unknown macro, or in a
    function that has overloads is not.
    """

    name = "gpu-specific"
    group = "intrinsics"
    triggers = (b"__builtin_amdgcn_", b"asm", b"__hip_fp8")
    diagnostics = ("needs target feature", "instruction not supported on this GPU", "Invalid dpp_ctrl value")
    reports_unparsed = False
    checks_strings = False
    examples = (
        Example("__global__ void dot(int* v) { v[0] = __builtin_amdgcn_sudot4(true, v[0], true, v[1], 0, false); }"),
        Example(
            """
            __global__ void sum(float* v) {
            #if !defined(__gfx1030__) && !defined(__gfx1100__)
              asm("v_add_f32 %0, %0, %0 row_bcast:15 row_mask:0xa" : "+v"(*v));
            #endif
            }
            """
        ),
        Example("__global__ void widen(__hip_fp8_e4m3* in, float* out) { *out = float(*in); }"),
        Example.clean("#ifdef __gfx950__\n__global__ void widen(__hip_fp8_e4m3* in) {}\n#endif"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        reported = set()
        for demand in demands(file):
            # One guard mends all uses in a branch.
            kind = demand.feature.gpus, file.outline.branch_at(demand.where.start_byte)
            if kind not in reported and (finding := self._check(demand, file)):
                reported.add(kind)
                yield finding
        if not file.is_header and file.holds_in_code(b"__global__"):
            for word in sorted({item.decode() for item in _FP8_TYPE.findall(file.outline.code)}):
                yield from self._check_type(word, file)

    def _check(self, demand: Demand, file: CppFile) -> Finding | None:
        where, feature = demand.where, demand.feature
        failing = [gpu for gpu in gpus_of(file) if feature.is_lacking_on(gpu) and Emission(gpu).reaches(where, file)]
        if failing and Emission("gfx942").reaches(where, file):  # No guard singles out a later family.
            failing = [gpu for gpu in failing if is_asked_for(gpu, file) or _is_worth_a_guess(gpu, demand)]
        if not failing:
            return None
        advice = f"Keep it under an `#if` that names only GPUs which have it, such as {', '.join(feature.gpus)}"
        return self.finding(where, _message(failing, feature.name), advice=advice, severity=_severity(file))

    def _check_type(self, word: str, file: CppFile) -> Iterator[Finding]:
        for row in table("gpu_features")["type"]:
            if not re.fullmatch(row["names"], word) or is_chosen_by_gpu(file):
                continue
            lacking = [gpu for gpu in gpus_of(file) if gpu in row["lacking"] and not is_refused(gpu, file)]
            for use in file.words(word):
                if failing := [gpu for gpu in lacking if _is_compiled_for(gpu, use, file)]:
                    yield self.finding(use, _message(failing, word), advice=row["advice"], severity=_severity(file))
                    break


def _is_worth_a_guess(gpu: str, demand: Demand) -> bool:
    """Scalar assembly changes with every generation, so whoever writes it without a guard has one in mind."""
    if demand.is_scalar_assembly:
        return demand.feature.is_lacking_on("gfx942")
    return gpu not in table("gpu_features")["rare"]


def _message(gpus: list[str], name: str) -> str:
    if len(gpus) == 1:
        return f"{gpus[0]} lacks `{name}`"
    return f"{', '.join(gpus[:-1])} and {gpus[-1]} lack `{name}`"


def _severity(file: CppFile) -> Severity:
    return Severity.ERROR if file.amd.target.architectures else Severity.WARNING


def _is_compiled_for(gpu: str, use: Token, file: CppFile) -> bool:
    if file.macro_around(use) or not is_live_on(gpu, use, file):
        return False
    node = file.trees.node_at(use)
    return node is not None and syntax.enclosing(node, "template_declaration") is None
