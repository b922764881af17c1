"""Which code gets a logical warp, and how sure the fix is."""

import pytest
from portfix_codemods.warp.logical_warp import LogicalWarp
from support.command import make_files, portfix, snapshot

from portfix.engine.registry import Registry
from portfix.testing import run

WARP_RULES = [rule for rule in Registry.installed().rules if rule.group == "warp"]
HIP = "#include <hip/hip_runtime.h>\n"
SHUFFLE = "__device__ int sum(int v) { return v + __shfl_xor_sync(0xffffffff, v, 1); }\n"
LANE = "__device__ int lane() { return threadIdx.x % warpSize; }\n"
PER_ARCH = "#ifdef __GFX9__\n#define WARP_SIZE 64\n#else\n#define WARP_SIZE 32\n#endif\n"


def safety(code):
    return {finding.fix and finding.fix.safety for finding in run(LogicalWarp, code).findings}


def test_files_that_are_compiled_together_change_together():
    files = {"sum.h": SHUFFLE, "lane.h": LANE, "kernel.cu": '#include "sum.h"\n#include "lane.h"\n', "alone.cu": LANE}
    outcome = run(LogicalWarp, files)
    assert len({finding.fix for finding in outcome.findings}) == 1
    assert "PORTFIX_WARP_SIZE" in outcome.files["lane.h"]
    assert "PORTFIX_SHFL_XOR_SYNC" in outcome.files["sum.h"]
    assert (outcome.files["alone.cu"], outcome.files["kernel.cu"]) == (LANE, files["kernel.cu"])


def test_a_shared_header_without_warp_code_does_not_tie_files_together():
    files = {"common.h": "int x;", "a.cu": f'#include "common.h"\n{SHUFFLE}', "b.cu": f'#include "common.h"\n{LANE}'}
    assert run(LogicalWarp, files).files["b.cu"] == files["b.cu"]


def test_half_a_fix_is_never_made(tmp_path):
    before = snapshot(make_files(tmp_path, {"lane.h": LANE, "kernel.cu": f'#include "lane.h"\n{SHUFFLE}'}))
    result = portfix("apply", "kernel.cu", cwd=tmp_path)
    assert "it also has to change lane.h" in result.out
    assert snapshot(tmp_path) == before


def test_new_code_follows_what_was_converted_before():
    converted = run(LogicalWarp, SHUFFLE).files
    assert "PORTFIX_WARP_SIZE" in run(LogicalWarp, converted | {"kernel.cu": converted["kernel.cu"] + LANE}).code


def test_a_suppressed_place_is_left_out_of_the_shared_fix():
    outcome = run(LogicalWarp, f"{SHUFFLE}// portfix: ignore[logical-warp]\n{LANE}")
    assert "PORTFIX_SHFL_XOR_SYNC" in outcome.code
    assert outcome.code.endswith(LANE)


@pytest.mark.parametrize(
    "code",
    [
        LANE,
        "__global__ void k(int* p) { p[threadIdx.x / 32] = threadIdx.x & 31; }",
        "#define __shfl_xor_sync(m, v, l) __shfl_xor(v, l)\n"
        + SHUFFLE
        + LANE
        + "__device__ int f() { int lane = threadIdx.x & 31; }",
        "#ifdef __HIP__\n__device__ int __shfl_xor_sync(unsigned, int v, int l) { return __shfl_xor(v, l); }\n#endif\n"
        + SHUFFLE,
        "#ifdef USE_ROCM\n#define ALL 0xffffffffffffffff\n#else\n#define ALL 0xffffffff\n#endif\n"
        + SHUFFLE.replace("0xffffffff", "ALL")
        + LANE,
        "#ifdef USE_ROCM\n#define SHFL(v) __shfl(v, 0)\n#else\n#define SHFL(v) __shfl_sync(~0u, v, 0)\n#endif\n" + LANE,
        HIP + "__device__ int f(int v) { for (int s = warpSize / 2; s; s /= 2) v += __shfl_down(v, s); return v; }",
        HIP + "__device__ int f(int v) { return __any(v) + __popcll(__ballot(v)); }",
        HIP
        + "__device__ int f(int v) { int lane = threadIdx.x & 31; return __shfl(v, lane, 32) + __shfl_xor(v, 1, 16); }",
        HIP
        + "__device__ int f(int v) { int lane = threadIdx.x % 64, half = threadIdx.x % 32; return __shfl(v, half); }",
        HIP + "__device__ int f(int v) { int lane = threadIdx.x % 32; return __shfl_xor(v, 32) + __shfl(v, 0); }",
        HIP + "__device__ int f(int v) { unsigned long long m = __activemask(); return __shfl_sync(m, v, 0); }",
        HIP + "__device__ int f(int p) { unsigned a = __ballot(p), b = __ballot(p) >> 32; return __popc(a) + b; }",
        HIP + "__device__ int f(int v) { auto m = __ballot(v); return __shfl_sync(m, v, 0) + __popcll(m); }",
        PER_ARCH + "__device__ int f(int v) { return __shfl_xor(v, WARP_SIZE / 2) + threadIdx.x % warpSize; }",
    ],
)
def test_code_that_is_right_at_64_lanes_is_left_alone(code):
    assert run(WARP_RULES, code).findings == []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (SHUFFLE + LANE, "safe"),
        ("__device__ int f(unsigned m, int v) { return __any_sync(m, v); }", "safe"),
        ("#ifdef __HIPCC__\n" + SHUFFLE + LANE + "#endif\n", "safe"),
        ("#if CUDART_VERSION < 9000\n#define __shfl_xor_sync(m, v, l) __shfl_xor(v, l)\n#endif\n" + SHUFFLE, "safe"),
        ("constexpr int WARP_SIZE_M = 64; __device__ int f() { return __any_sync(~0u, WARP_SIZE_M); }", "safe"),
        (SHUFFLE.replace("0xffffffff", "0xffffffffUL"), "unsafe"),
        (HIP + "__device__ int f(int v) { return __shfl(v, 0) + __popc(__ballot(v)); }", "unsafe"),
        (PER_ARCH + SHUFFLE, "unsafe"),
        (SHUFFLE + "__device__ int f(int v) { return __any_sync(~0ull, v); }", "unsafe"),
        ("__device__ int f(int v) { return __shfl_sync(__activemask(), v, 0); }", "unsafe"),
        (HIP + "__device__ int f(int v) { return __shfl(v, 0) + (threadIdx.x & 31); }", "unsafe"),
        (HIP + "__device__ int f() { int lane = threadIdx.x & 31; return threadIdx.x / warpSize; }", "unsafe"),
        ("__device__ int f(int v) { return __any(v); }", "unsafe"),
        (PER_ARCH + "__device__ int f(int v) { return __shfl_xor_sync(~0u, v, WARP_SIZE / 2); }", None),
        (
            '__device__ void f(int v) { asm("shfl.sync.up.b32 %0, %0, 1, 0, -1; brev.b32 %0, %0;" : "+r"(v)); }',
            "safe",
        ),
        ("#define SHUFFLE(kind, v) __shfl_##kind##_sync(~0u, v, 1)\n", None),
    ],
)
def test_safety(code, expected):
    assert safety(code) == {expected}


def test_mixed_evidence_is_named_and_the_wide_code_stays():
    wide = "__device__ int f(int v) { return __any_sync(~0ull, v) + threadIdx.x % warpSize; }\n"
    outcome = run(LogicalWarp, SHUFFLE + wide)
    assert "a 64-bit mask at kernel.cu:2" in outcome.findings[0].fix.assumption
    assert outcome.code.endswith(wide)


def test_only_32_lane_gpus_need_no_fix_for_what_compiles():
    assert not run(LogicalWarp, "__device__ int f(int v) { return __any(v); }", {"arch": ["gfx1100"]}).findings
    assert run(LogicalWarp, SHUFFLE, {"arch": ["gfx1100"]}).findings


def test_in_mixed_code_a_caller_goes_along_and_a_whole_wave_loop_stays():
    whole_wave = "__device__ int all(int v) { for (int s = 32; s; s /= 2) v += __shfl_down(v, s); return v; }\n"
    caller = "__global__ void k(int* p) { if (threadIdx.x % warpSize == 0) *p = sum(1); }\n"
    outcome = run(LogicalWarp, whole_wave + SHUFFLE + caller)
    assert {finding.fix.safety for finding in outcome.findings} == {"unsafe"}
    assert outcome.code.startswith(whole_wave)
    assert outcome.code.endswith(caller.replace("warpSize", "PORTFIX_WARP_SIZE"))


SUM = """
__global__ void sum(unsigned* out) {
  unsigned v = threadIdx.x;
  for (int d = LANES / 2; d > 0; d /= 2) v += __shfl_xor_sync(0xffffffff, v, d);
  if (threadIdx.x % LANES == 0) atomicAdd(out, v);
}
"""


@pytest.mark.parametrize(
    "code",
    [
        SUM.replace("LANES", "C10_WARP_SIZE"),
        SUM.replace("LANES", "CUB_PTX_WARP_THREADS"),
        SUM.replace("LANES", "rocprim::device_warp_size()"),
        "#define LANES C10_WARP_SIZE" + SUM,
        "constexpr int LANES = HIPCUB_WARP_THREADS;" + SUM,
        SUM,
        "constexpr int LANES = other::kGroup;" + SUM,
        SUM.replace("LANES / 2", "16"),
        SUM.replace("% LANES", "% 32"),
    ],
)
def test_a_wave_size_from_outside_the_project_rules_out_a_safe_fix(code):
    (finding,) = run(LogicalWarp, code).findings
    assert finding.fix is None or finding.fix.assumption


@pytest.mark.parametrize(
    "files",
    [
        {"k.cu": "#define LANES 32" + SUM},
        {"k.cu": "template <int LANES>" + SUM},
        {"k.cu": "template <class T>" + SUM.replace("LANES", "T::lanes")},
        {"k.cu": SUM.replace("LANES", "warpSize")},
        {"k.cuh": SUM, "main.cu": '#define LANES 32\n#include "k.cuh"'},
        {"k.cuh": SUM, "main.cu": 'constexpr int LANES = 32;\n#include "k.cuh"'},
    ],
)
def test_a_size_that_the_project_gives_keeps_the_fix_safe(files):
    assert {finding.fix.assumption for finding in run(LogicalWarp, files).findings} == {""}
