"""The half and bfloat16 rules."""

from pathlib import Path

import pytest
from portfix_codemods.half.bf16_legacy_type import Bf16LegacyType
from portfix_codemods.half.bf16_missing_include import Bf16MissingInclude
from portfix_codemods.half.fma_half import FmaHalf
from portfix_codemods.half.half2_member_access import Half2MemberAccess
from portfix_codemods.half.half_implicit_conversion import HalfImplicitConversion
from portfix_codemods.half.missing_half_intrinsic import MISSING, MissingHalfIntrinsic
from support.command import REPOSITORY, apply_all, copy_case, findings, make_files, marked_lines
from support.compilers import ROCM, amd_assembly, hipcc, hiprtc, nvcc, passing, tool

from portfix.testing import run

PYTORCH = ("-D__HIP_NO_HALF_CONVERSIONS__", "-D__HIP_NO_HALF_OPERATORS__")
SYNTAX = ("--cuda-device-only", "-fsyntax-only")
BF16 = "__global__ void copy(__hip_bfloat16* p) { p[0] = p[1]; }\n"


def function(body):
    given = "half h, half2 hh, half2* p, __hip_bfloat16 b, hip_bfloat16 old, float f, float4 v"
    return f"__device__ void k({given}) {{ {body}; }}\n"


def test_every_spelling_compiles_after_the_fix(tmp_path):
    path = copy_case("half_spellings.cu", tmp_path)
    assert {item["line"] for item in findings(tmp_path, "--select", "half")} == marked_lines(path)
    assert hipcc("hipcc-6.4", path, mode=SYNTAX).lines_named(path) >= marked_lines(path)
    apply_all(tmp_path)
    for compiler in ROCM:
        passing(hipcc(compiler, path, *PYTORCH))
    passing(nvcc(path))


def test_each_missing_function_is_probed():
    probes = "".join(path.read_text() for path in (REPOSITORY / "tests/recorded/kernels").glob("half-*.cu"))
    assert {name for name in MISSING if f"({name}(" not in probes} == set()


def test_the_include_works_under_hiprtc_and_leaves_nvidia_alone(tmp_path):
    both = f"#ifdef __HIP__\n{BF16}#endif\n"
    make_files(tmp_path, {"rtc.cu": BF16, "both.cu": both})
    headers = f"-I{Path(tool('hipcc-6.4')).parents[1] / 'root-6.4' / 'include'}"
    assert "unknown type name '__hip_bfloat16'" in hiprtc(tmp_path / "rtc.cu", headers).log
    apply_all(tmp_path)
    passing(hiprtc(tmp_path / "rtc.cu", headers))
    passing(hiprtc(tmp_path / "both.cu", headers))
    passing(nvcc(tmp_path / "both.cu"))


def test_the_half_helper_needs_no_header_under_hiprtc(tmp_path):
    make_files(tmp_path, {"k.cu": "__global__ void k(__half2* p) { atomicAdd(p, __hmax2(p[1], p[2])); }\n"})
    assert not hiprtc(tmp_path / "k.cu").ok
    apply_all(tmp_path)
    passing(hiprtc(tmp_path / "k.cu"))


def test_a_member_is_no_longer_read_as_an_integer(tmp_path):
    code = "#include <hip/hip_runtime.h>\n#include <hip/hip_fp16.h>\n"
    path = make_files(tmp_path, {"k.cu": code + "__global__ void k(half2* p, float* f) { *f = p -> y; }\n"}) / "k.cu"
    assert "v_cvt_f32_f16" not in amd_assembly("hipcc-5.7", path)
    apply_all(tmp_path, "--select", "half2-member-access")
    assert "v_cvt_f32_f16" in amd_assembly("hipcc-5.7", path)


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        (FmaHalf, "__device__ half2 fma(half2, half2, half2);\n" + function("fma(hh, hh, hh)")),
        (FmaHalf, "template <class T> __device__ T fma(T, T, T);\n" + function("fma(v, v, v)")),
        (FmaHalf, "#define fma(a, b, c) a\n" + function("fma(h, h, h)")),
        (FmaHalf, function("fma(h, h, unknown()); other::fma(hh, hh, hh); unit.fma(hh, hh, hh)")),
        (MissingHalfIntrinsic, "__device__ void atomicAdd(half2*, half2);\n" + function("atomicAdd(p, hh)")),
        (MissingHalfIntrinsic, "template <class T> __device__ void k(T* p, half h) { atomicAdd(p, h); }"),
        (MissingHalfIntrinsic, "#ifndef __HIP__\n" + function("__hmax2(hh, hh)") + "#endif\n"),
        (MissingHalfIntrinsic, "#if HIP_VERSION_MAJOR >= 8\n" + function("__hadd_rn(h, h)") + "#endif\n"),
        (MissingHalfIntrinsic, {"k.h": function("htanh(h)"), "kernel.cu": '#define htanh own\n#include "k.h"\n'}),
        (Bf16MissingInclude, {"a.h": "#include <hip/hip_bf16.h>\n", "kernel.cu": f'#include "a.h"\n{BF16}'}),
        (Bf16MissingInclude, {"a.h": BF16, "kernel.cu": '#include <hip/hip_bf16.h>\n#include "a.h"\n'}),
        (Bf16MissingInclude, f"#include <torch/extension.h>\n{BF16}"),
        (Bf16MissingInclude, f"struct __hip_bfloat16;\n{BF16}"),
        (Bf16MissingInclude, "#define bf16 __hip_bfloat16\n"),
        (Half2MemberAccess, function("hh.x = __half_as_ushort(h); h = __ushort_as_half(hh.y); f = v.x")),
        (HalfImplicitConversion, "#undef __HIP_NO_HALF_CONVERSIONS__\n" + function("f = h")),
        (HalfImplicitConversion, function("hh = hh * hh; half q = h; half* r = &h + 1")),
        (Bf16LegacyType, function("b = __float2bfloat16(f); old = hip_bfloat16(f)")),
    ],
)
def test_healthy_code_is_left_alone(rule, code):
    assert run(rule, code).findings == []


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        *((FmaHalf, body) for body in ("fma(v, f, v)", "fma(hh, unknown(), hh)")),
        *((Half2MemberAccess, body) for body in ("p->x += h", "half& r = hh.y", "std::swap(hh.x, h)")),
        *((HalfImplicitConversion, body) for body in ("h = 0", "float g = h", "half q{f}", "-h", "h < h", "sqrtf(h)")),
        *((Bf16LegacyType, body) for body in ("hip_bfloat16 q = __float2bfloat16(f)", "__hadd(old, old)")),
    ],
)
def test_reported_without_a_fix(rule, body):
    (finding,) = run(rule, function(body)).findings
    assert finding.fix is None


@pytest.mark.parametrize(("rocm", "count"), [("6.4", 2), ("7.2", 1)])
def test_the_release_narrows_the_findings(rocm, count):
    assert len(run(MissingHalfIntrinsic, function("__hadd_rn(h, h); htanh(h)"), {"rocm": rocm}).findings) == count


def test_an_unknown_operand_counts_where_only_half_can_be_meant():
    code = "#include <cuda_fp16.h>\n#define LARGER(a, b) __hmax2(a, b)\n"
    assert "PORTFIX_HMAX2(a, b)" in run(MissingHalfIntrinsic, code).code
    assert run(MissingHalfIntrinsic, f"#include <cuda_bf16.h>\n{code}").findings == []


def test_fma_in_a_template_that_is_given_half():
    code = "template <class T> __device__ T cube(T v) { return fma(v, v, v); } __device__ void f(TYPE v) { cube(v); }"
    assert [item.fix for item in run(FmaHalf, code.replace("TYPE", "half")).findings] == [None]
    assert not run(FmaHalf, code.replace("TYPE", "float")).findings
