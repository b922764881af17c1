"""The warp rules for code that was written for HIP."""

import pytest
from support.command import apply_all, copy_case, findings, make_files, marked_lines
from support.compilers import hipcc, passing, tool
from support.emulated import probe

from portfix.engine.registry import Registry
from portfix.testing import run

WARP_RULES = [rule for rule in Registry.installed().rules if rule.group == "warp"]
HIP = "#include <hip/hip_runtime.h>\n"
LOGICAL = "__global__ void k(int* v) { *v = PORTFIX_SHFL_SYNC(~0u, *v, 0); }\n"


def test_rocm_7_rejects_the_case_before_and_it_counts_the_real_lanes_after(tmp_path):
    path = copy_case("warp_size_on_rocm_7.cu", tmp_path)
    assert {item["line"] for item in findings(tmp_path)} == marked_lines(path)
    passing(hipcc("hipcc-6.4", path))
    assert hipcc("hipcc-7.2", path).lines_named(path) >= {7, 13, 15, 17, 19, 21, 23}
    apply_all(tmp_path)
    for compiler in ("hipcc-6.4", "hipcc-7.2"):
        passing(hipcc(compiler, path))
    for arch, lanes in (("gfx942", 64), ("gfx1100", 32)):
        words = [int(word, 16) for word in probe(tool("hipcc-7.2"), arch, path).split()[:11]]
        half = lanes // 2
        assert words == [256 // lanes, lanes, lanes, lanes, half, min(lanes, 48), half, lanes, lanes == 64, half, half]


def test_cub_gets_the_width_of_the_code_round_it(tmp_path):
    code = f"""{HIP}#include <hipcub/hipcub.hpp>
        __global__ void k(int* out) {{
          using Sum = hipcub::WarpReduce<int>;
          __shared__ Sum::TempStorage storage[4];
          out[threadIdx.x] = Sum(storage[threadIdx.x / 32]).Sum(1);
        }}
    """
    path = make_files(tmp_path, {"k.cu": code}) / "k.cu"
    apply_all(tmp_path)
    assert "WarpReduce<int, 32>" in path.read_text()
    passing(hipcc("hipcc-6.4", path))


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        (
            "#define LANES warpSize\n__global__ void k() { int a[LANES]; }\nvoid f() { k<<<1, LANES>>>(); }",
            "warpsize-constant-expr",
        ),
        (
            "__host__ __device__ constexpr int lanes() { return warpSize; }\nvoid f() { k<<<1, lanes()>>>(); }",
            "warpsize-constant-expr",
        ),
        (
            "struct Shape { static constexpr int n = warpSize; };\nvoid f() { k<<<1, Shape::n>>>(); }",
            "warpsize-constant-expr",
        ),
        ("#define LANES __AMDGCN_WAVEFRONT_SIZE\nvoid f() { k<<<1, LANES>>>(); }", "wavefront-size-macro"),
        (
            "#if __AMDGCN_WAVEFRONT_SIZE == 64\nconst int n = 256;\n#else\nconst int n = 128;\n#endif\n"
            "void f() { k<<<1, n>>>(); }",
            "wavefront-size-macro",
        ),
        ("void f() { const int n = 2 * PORTFIX_WAVE_SIZE; hipLaunchKernelGGL(k, 1, n, 0, 0); }", "wave-size-in-launch"),
        ("void f() { dim3 block(PORTFIX_WAVE_SIZE); k<<<1, block>>>(); }", "wave-size-in-launch"),
        ("void f() { dim3 block; block.x = PORTFIX_WAVE_SIZE; k<<<1, block>>>(); }", "wave-size-in-launch"),
        (
            "constexpr int lanes() { return PORTFIX_WAVE_SIZE; } void f() { k<<<1, lanes()>>>(); }",
            "wave-size-in-launch",
        ),
        (
            "#if __AMDGCN_WAVEFRONT_SIZE == 64\ntypedef long Mask;\n#else\ntypedef int Mask;\n#endif",
            "wavefront-size-macro",
        ),
        ("__device__ int f(int v) { return __popc(static_cast<uint32_t>(__ballot(v))); }", "ballot-truncated"),
        ("__device__ void g(unsigned mask); __device__ void f(int v) { g(__ballot(v)); }", "ballot-truncated"),
        ("__device__ unsigned f(int v) { return __ballot(v); }", "ballot-truncated"),
        ("__device__ int f(int v) { unsigned m = __ballot(v); return 31 - __clz(m); }", "ballot-truncated"),
        ("__device__ void f(int v, unsigned* out) { unsigned m = __ballot(v); *out = m; }", "ballot-truncated"),
        (
            LOGICAL + "void f() { int n; hipDeviceGetAttribute(&n, hipDeviceAttributeWarpSize, 0); }",
            "host-warp-size-query",
        ),
        (
            "__device__ void f(volatile int* s, int t) { for (int d = 16; d; d /= 2) s[t] = s[t] + s[t + d]; }",
            "warp-synchronous-volatile",
        ),
    ],
)
def test_reported_without_a_fix(code, rule):
    assert (rule, None) in [(item.rule, item.fix) for item in run(WARP_RULES, HIP + code).findings]
    assert run(WARP_RULES, HIP + code).code == HIP + code


@pytest.mark.parametrize(
    "code",
    [
        "__device__ int f(int v) { auto m = __ballot(v); unsigned high = m >> 32; return high; }",
        "__device__ int f(int v) {\n#ifdef __GFX11__\nunsigned m = __ballot(v);\n#endif\n}",
        "__device__ bool f(int v) { const bool some = __ballot(v); return some; }",
        "__device__ void f() { constexpr int warpSize = 64; int a[warpSize]; }",
        "__device__ void f(volatile int* flags, int t) { flags[t] = flags[t + 1]; }",
        "#define PICK switch (warpSize) {}\nvoid f(int warpSize) { PICK; }",
        "const int kWaveSize = 64; void g() { return; } void f() { k<<<1, (g(), 32)>>>(); }",
        "void f(hipDeviceProp_t p) { k<<<1, p.warpSize>>>(); }",
    ],
)
def test_left_alone(code):
    assert run(WARP_RULES, HIP + code).findings == []


def test_declaring_a_member_named_warp_size_is_no_query():
    code = LOGICAL + "struct Shape { int warpSize; Shape() : warpSize(32) {} };"
    assert not run(WARP_RULES, code).findings
