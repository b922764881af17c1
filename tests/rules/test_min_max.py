import pytest
from portfix_codemods.stdlib.device_min_max_mixed import DeviceMinMaxMixed
from portfix_codemods.stdlib.host_min_max_truncation import HostMinMaxTruncation
from portfix_codemods.stdlib.max_computes_min import MaxComputesMin

from portfix.testing import run


@pytest.mark.parametrize(
    "code",
    [
        "bf max_bf16(bf a, bf b) { return __float2bfloat16(fminf(__bfloat162float(a), __bfloat162float(b))); }",
        "half __hmin(const half a, const half b) { return __hgt(a, b) ? a : b; }",
        "half my_hmax(half a, half b) { float x = __half2float(a), y = (float)b; return half(fminf(x, y)); }",
        "template <class T> T maximum(T a, T b) { return a < b ? a : b; }",
        "template <> inline half max<half>(half a, half b) { return __hmin(a, b); }",
        "template <class T> T Max(T a, T b) { return T(std::min<float>(a, b)); }",
        "int imax(int a, int b) { if (a < b) return a; return b; }",
        "int imin(int a, int b) { if (a < b) { return b; } else { return a; } }",
        "int imax(int a, int b) { int r = a; if (b < r) r = b; return r; }",
        "void max_op(float& a, float b) { a = fminf(a, b); }",
        "float fmax_nan(float a, float b) { return (a < b || isnan(a)) ? a : b; }",
        "float max(float a, float b) { return !(a > b) ? a : b; }",
        "float2 max2(float2 a, float2 b) { return make_float2(fmaxf(a.x, b.x), fminf(a.y, b.y)); }",
        "half2 hmax2(half2 a, half2 b) { half2 r; r.x = __hmin(a.x, b.x); r.y = __hmax(a.y, b.y); return r; }",
        "struct MaxOp { template <class T> __device__ T operator()(T a, T b) const { return min(a, b); } };",
        "struct Ops { static float max(float a, float b) { return fminf(a, b); } };",
        "float Ops::max(float a, float b) { return fminf(a, b); }",
        "auto max_fn = [](float a, float b) { return a > b ? b : a; };",
        "#define GPU_MAX(x, y) fminf((x), (y))",
        "half hmax(half a, half b) {\n#ifdef OLD\nreturn __hmin(a, b);\n#else\nreturn __hmax(a, b);\n#endif\n}",
    ],
)
def test_backwards_polyfill_is_reported(code):
    assert len(run(MaxComputesMin, code).findings) == 1


@pytest.mark.parametrize(
    "code",
    [
        "float max(float a, float b) { return a < b ? b : a; }",
        "float max(float a, float b) { return -fminf(-a, -b); }",
        "int max(int a, int b) { return a + b - min(a, b); }",
        "int max(int a, int b) { int low = min(a, b); return a ^ b ^ low; }",
        "int max(int a, int b) { if (a < b) a = b; return a; }",
        "int max_threads(int wanted, int limit) { return min(wanted, limit); }",
        "int clip_to_max(int v, int limit) { return min(v, limit); }",
        "int minmax(int a, int b) { return max(a, b); }",
        "struct ClampMin { float operator()(float v, float low) { return fmaxf(v, low); } };",
        "struct Max { int operator()(int a, int b) { return reversed ? min(a, b) : max(a, b); } };",
        "float atomicMax(float* p, float v) { return atomicMin((unsigned*)p, __float_as_uint(v)); }",
        "#define MAX(a, b) ((a) > (b) ? (a) : (b))",
    ],
)
def test_other_functions_are_left(code):
    assert not run(MaxComputesMin, code).findings


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("min(u, i)", "min(u, static_cast<unsigned>(i))"),
        ("max(-1, u)", "max(static_cast<unsigned>(-1), u)"),
        ("min(u, 8) / 3", "min(u, 8u) / 3"),
        ("min(n, l)", "min(n, static_cast<size_t>(l))"),
        ("min(u, 8)", None),
        ("min(blockIdx.x * 8, i) * 2", None),
        ("min(u, max(0, i))", None),
        ("min(l, i)", None),
        ("min(u, unknown)", None),
        ("std::min<int>(u, i)", None),
    ],
)
def test_mixed_operands(before, after):
    code = "__device__ float f(unsigned u, int i, size_t n, int64_t l) {{ return {}; }}"
    outcome = run(DeviceMinMaxMixed, code.format(before))
    assert (outcome.code, bool(outcome.findings)) == (code.format(after or before), bool(after))


@pytest.mark.parametrize(
    ("prelude", "is_reported"),
    [
        ("", True),
        ("int2 min(int2 a, int2 b);", True),
        ("using namespace std;", False),
        ("using std::min;", False),
        ("#define min(a, b) ((a) < (b) ? (a) : (b))", False),
        ("template <class T> T min(T a, T b);", False),
    ],
)
def test_host_min_gives_way_to_the_projects_own(prelude, is_reported):
    code = f"{prelude}\ndouble f(double a, double b) {{ return min(a, b); }}"
    assert bool(run(HostMinMaxTruncation, code).findings) == is_reported


def test_host_min_of_ints_or_on_the_device_is_left():
    code = "int f(int a, short b) { return min(a, b) + max(a, 8L); }\n__device__ long g(long a) { return min(a, a); }"
    assert not run(HostMinMaxTruncation, code).findings


def test_header_may_use_its_includers_macro():
    files = {"kernel.cu": '#define min(a, b) a\n#include "f.cuh"\n', "f.cuh": "long f(long a) { return min(a, a); }"}
    assert not run(HostMinMaxTruncation, files).findings
