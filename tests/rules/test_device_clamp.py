import pytest
from portfix_codemods.stdlib.device_clamp import DeviceClamp

from portfix.testing import run


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("-std::clamp(v, 1, w)", "-(v < 1 ? 1 : (w < v ? w : v))"),
        ("UNKNOWN(std::clamp(v, 1, w))", "UNKNOWN((v < 1 ? 1 : (w < v ? w : v)))"),
        ("std::clamp(port, 1, w)", "portfix::clamp(port, 1, w)"),
        ("std::clamp(v, LOW, w)", "portfix::clamp(v, LOW, w)"),
        ("std::clamp(v, /* low */ 1, w)", "portfix::clamp(v, /* low */ 1, w)"),
        ("apply(std::clamp<int>)", "apply(portfix::clamp<int>)"),
        ("std::ranges::clamp(v + 1, 1, w)", "portfix::clamp(v + 1, 1, w)"),
    ],
)
def test_fix(before, after):
    code = "#define LOW next()\n__device__ int f(int v, int w, volatile int& port) {{ return {}; }}"
    assert run(DeviceClamp, code.format(before)).code == code.format(after)


@pytest.mark.parametrize(
    "code",
    [
        "__device__ int f(int v) { return cuda::std::clamp(v, 0, 1); }",
        "__device__ int f(Range r) { return r.clamp(1); }",
        "__device__ int f(int v) { return clamp(v, 0, 1); }",
        "using namespace std; __device__ int clamp(int, int, int); __device__ int f(int v) { return clamp(v, 0, 1); }",
        "using std::clamp; __device__ int f(F clamp) { return clamp(1, 2, 3); }",
        "__host__ __device__ int f(int v) {\n#ifndef __HIP_DEVICE_COMPILE__\nreturn std::clamp(v, 0, 1);\n#endif\n}",
        "#ifndef USE_ROCM\n__device__ int f(int v) { return std::clamp(v, 0, 1); }\n#endif",
        "#define LIMIT(v) std::clamp(v, 0, 1)\nint host(int v) { return LIMIT(v); }",
        '__device__ void f() { puts("std::clamp(v, 0, 1)"); } // std::clamp(v, 0, 1)',
    ],
)
def test_left_alone(code):
    assert run(DeviceClamp, code).findings == []


def test_a_macro_that_nobody_uses_gets_an_unsafe_fix():
    (finding,) = run(DeviceClamp, "#define LIMIT(v) std::clamp(v, 0, 1)\n").findings
    assert (finding.severity, finding.fix.safety) == ("warning", "unsafe")


def test_an_overload_for_other_types_does_not_hide_the_standard_one():
    code = "using namespace std; float3 clamp(float3, float, float); __device__ int f(int v) { return clamp(v, 0, 1); }"
    (finding,) = run(DeviceClamp, code).findings
    assert finding.fix is None


def test_a_librarys_clamp_for_vectors_gets_no_safe_fix():
    code = "using namespace std;\nusing namespace glm;\n__device__ ivec3 f(ivec3 v) { return clamp(v, v, v); }\n"
    assert [finding.fix.assumption != "" for finding in run(DeviceClamp, code).findings] == [True]
