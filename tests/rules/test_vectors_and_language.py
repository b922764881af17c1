import pytest
from portfix_codemods.language.spaced_launch_chevrons import SpacedLaunchChevrons
from portfix_codemods.language.specialization_storage_class import SpecializationStorageClass
from portfix_codemods.language.template_keyword_no_args import TemplateKeywordNoArgs
from portfix_codemods.migration import MIGRATED
from portfix_codemods.migration.vla_initializer import VlaInitializer
from portfix_codemods.stdlib.transitive_std_include import TransitiveStdInclude
from portfix_codemods.vector.builtin_index_type import BuiltinIndexType
from portfix_codemods.vector.vector_brace_broadcast import VectorBraceBroadcast
from portfix_codemods.vector.vector_operator_overload import VectorOperatorOverload
from portfix_codemods.vector.vector_partial_init import VectorPartialInit
from portfix_codemods.vector.vector_scalar_cast import VectorScalarCast

from portfix.testing import run

PRODUCT = "constexpr float2 operator*(float2 a, float2 b) { return {a.x * b.x, a.y * b.y}; }\n"
COMPLEX = "constexpr float2 operator*(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }\n"
IN_PLACE = "constexpr void operator*=(float2& a, float2 b) { a = a * b; }\n"


@pytest.mark.parametrize(
    "code",
    [
        COMPLEX + IN_PLACE,
        "constexpr float2 operator/(float2 a, float2 b) { return {b.x / a.x, b.y / a.y}; }",
        "constexpr void operator+=(float4& a, float4 b) { a.x += b.x; a.y += b.y; a.z += b.z; }",
        "constexpr void operator+=(float2& a, float2 b) { atomicAdd(&a.x, b.x); atomicAdd(&a.y, b.y); }",
        "constexpr float operator*(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }",
        "constexpr int2 operator/(int2 a, int2 b) { if (!b.x) return a; return {a.x / b.x, a.y / b.y}; }",
        "constexpr float2 operator*(float2 a, float2 b);",
        "#define DEFINE(T, op) T operator op(const T& a, const T& b) { return f(a, b); }\nDEFINE(float2, *)\n",
        {"kernel.cu": f'#include "ops.h"\n{PRODUCT}', "ops.h": "constexpr float2 operator*(float2 a, float2 b);"},
    ],
)
def test_operator_that_may_differ_from_hips_is_not_hidden(code):
    findings = run(VectorOperatorOverload, code).findings
    assert findings
    assert not any(finding.fix for finding in findings)


def test_neighbouring_operators_share_a_guard():
    scaled = "// By a number.\nconstexpr float2 operator*(float2 a, float s) { return {a.x * s, a.y * s}; }\n"
    fixed = run(VectorOperatorOverload, PRODUCT + scaled + IN_PLACE).code
    assert fixed.split("\n", 1)[1] == f"{PRODUCT}{scaled}{IN_PLACE}#endif\n"


def test_guard_takes_nothing_else_on_the_line():
    fixed = run(VectorOperatorOverload, f"int a; {PRODUCT.strip()} int b;\n").code
    assert [line.strip()[:6] for line in fixed.splitlines()] == ["int a;", "#if !d", "conste", "#endif", "int b;"]


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        (VectorOperatorOverload, f"#ifndef USE_ROCM\n{PRODUCT}#endif\n"),
        (VectorOperatorOverload, f"struct float2 {{ float x, y; }};\n{PRODUCT}"),
        (VectorPartialInit, "#define REST 2, 3, 4\nfloat4 v = {1, REST};"),
        (VectorPartialInit, "float4 v = {unknown()};"),
        (VectorPartialInit, "struct S { S(int); float4 v; };\nS s = {0};"),
        (VectorPartialInit, "typedef float float4 __attribute__((ext_vector_type(4)));\nfloat4 v = {0};"),
        (VectorPartialInit, "float4* rows[2] = {0};"),
        (VectorScalarCast, "void f(float* p, float x) { float4 v = *(float4*)p, w = (float4)unknown; g(x); }"),
        (VectorScalarCast, "void f(float* p) { float4& v = (float4&)(p[0]); g(static_cast<const float2&>(*p)); }"),
        (TransitiveStdInclude, "#include <torch/all.h>\nint64_t n;"),
        (VectorScalarCast, "float4 zero = float4(0.f);"),
        (VectorBraceBroadcast, "void f(float4 v) { float4 w{v}; float1 x{1.f}; }"),
        (TemplateKeywordNoArgs, "template <class T> using H = Holder<typename T::type, T::template Box>;"),
        (TemplateKeywordNoArgs, "#define CALL(op, f) op.template f(1)"),
        (SpacedLaunchChevrons, "void f() { k<<<blocks<A<B<int> > >(n), 64>>>(); }"),
        (SpecializationStorageClass, "template <> int f<int>() { static int n; return n; }"),
        (TransitiveStdInclude, "typedef unsigned uint32_t;\nuint32_t f(S s, int thread) { return s.strlen(thread); }"),
    ],
)
def test_healthy_code_is_left(rule, code):
    assert not run(rule, code).findings


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(float2)(x * 2)", "portfix::splat2<float2>(x * 2)"),
        ("(float2)-x", "portfix::splat2<float2>(-x)"),
        ("(float2)*p", "portfix::splat2<float2>(*p)"),
        ("float2(/* all */ x)", "portfix::splat2<float2>(/* all */ x)"),
        ("HIP_vector_type<float, 2>(x)", "make_float2(x, x)"),
    ],
)
def test_spellings_of_a_cast(before, after):
    code = "auto f(float x, float* p) {{ return {}; }}"
    assert run(VectorScalarCast, code.format(before)).code == code.format(after)


def test_address_of_an_index_has_no_fix():
    (finding,) = run(BuiltinIndexType, "__global__ void k() { const uint3* p = &threadIdx; }").findings
    assert finding.fix is None


def test_vector_alias_from_a_header():
    files = {"kernel.cu": '#include "color.h"\nColor c = {1};\n', "color.h": "typedef float3 Color;"}
    assert "{1, 0, 0}" in run(VectorPartialInit, files).code


def test_every_direct_list_of_one_number_is_a_broadcast():
    code = "struct S { float2 a{1}; int2 b; S() : b{2} {} };\nfloat4 f(float x) { return float4{x}; }"
    assert len(run(VectorBraceBroadcast, code).findings) == 3


def test_chevrons_keep_what_is_between_them():
    fixed = run(SpacedLaunchChevrons, "#define GO k << /* grid */ <1, 2 >> \\\n>()\n").code
    assert fixed == "#define GO k <<< /* grid */ 1, 2  \\\n>>>()\n"


def test_specialization_in_a_header_stays_defined_once():
    files = {"kernel.cu": "", "f.h": "template <class T> int f();\ntemplate <> static int f<int>() { return 1; }\n"}
    assert "template <> inline int" in run(SpecializationStorageClass, files).files["f.h"]


@pytest.mark.parametrize("keyword", ["constexpr", "const"])
def test_a_macro_for_an_old_compiler_makes_no_array_variable(keyword):
    code = f"#if _MSC_VER < 1910\n#define {keyword}\n#endif\nvoid f() {{ {keyword} int n = 32; int a[n] = {{}}; }}"
    assert run(VlaInitializer, {"a.cc": code, **MIGRATED}).findings == []
    assert run(VlaInitializer, {"a.cc": code.replace(f"{keyword} int", "int"), **MIGRATED}).findings
