"""For each of these rules: code that it reports, a near miss that it leaves alone, and a compiler's verdict."""

import pytest
from portfix_codemods.migration import MIGRATED
from support.command import apply_all, make_files
from support.compilers import hipcc, passing

from portfix.engine.registry import Registry
from portfix.testing import run

SHUFFLE = "__device__ int s(int v) { return __shfl_sync(0xffffffff, v, 0); }\n"
ATTRIBUTE = "void f() {{ cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, {}); }}"
PAIRS = {
    "cooperative-groups-reduce": (
        "namespace cg = cooperative_groups;\n__device__ int f(cg::thread_group t) { return cg::reduce(t, 1, op); }",
        "namespace cg = cooperative_groups;\nint f(int* p) { return std::reduce(p, p + 2); }",
    ),
    "cub-warp-width": (f"{SHUFFLE}using R = cub::WarpScan<int>;", f"{SHUFFLE}using R = cub::WarpScan<int, 16>;"),
    "cuda-compiler-guard": (
        "#ifdef __NVCC__\n__global__ void k() {}\n#endif",
        "#if defined(__NVCC__) || defined(__HIPCC__)\n__global__ void k() {}\n#endif",
    ),
    "editor-builtin-stubs": (
        "#ifndef __CUDACC__\n#define __global__\nextern uint3 threadIdx;\n#endif",
        "#ifdef __INTELLISENSE__\n#define __global__\nextern uint3 threadIdx;\n#endif",
    ),
    "hipify-leftover": ('#include ""\n', '#include "hip/hip_runtime.h"\n'),
    "merged-error-types": (
        "void check(cudaError_t e) {}\nvoid check(CUresult e) {}",
        "void check(cudaError_t e) {}\nvoid check_driver(CUresult e) {}",
    ),
    "no-hip-equivalent": ("#include <optix.h>", "#ifndef __HIP__\n#include <optix.h>\n#endif"),
    "shared-memory-limit": (ATTRIBUTE.format("96 * 1024"), ATTRIBUTE.format("64 * 1024")),
    "texture-fetch": (
        "__device__ float f(cudaTextureObject_t t) { return tex2D<float>(t, 0, 0); }",
        "#define tex2D(t, x, y) t[x]\n__device__ float f(float* t) { return tex2D(t, 0, 0); }",
    ),
    "uint3-as-dim3": ("void f(uint3 n) { dim3 grid = n; }", "void f(uint3 n) { dim3 grid(n.x); }"),
    "vector-data-member": (
        "__device__ float f(float4 v) { return v.data.y; }",
        "struct S { float4 data; };\n__device__ float f(S s) { return s.data.y; }",
    ),
    "warpsize-in-host-code": ("int f() { return warpSize; }", "int f(int warpSize) { return warpSize; }"),
    "warpsize-type-deduction": (
        "__device__ int f(int n) { return std::min(n, warpSize); }",
        "__device__ int f(int n) { return std::min<int>(n, warpSize); }",
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_it_tells_the_fault_from_a_near_miss(name):
    rule = Registry.installed().named(name)
    beside = MIGRATED if rule.needs_migration else {}
    assert [len(run(rule, {"kernel.cu": code, **beside}).findings) for code in PAIRS[name]] == [1, 0]


@pytest.mark.parametrize("name", ["cargo-obsolete-version", "cargo-version-mismatch"])
def test_a_fixed_manifest_has_nothing_left_to_report(name):
    rule = Registry.installed().named(name)
    example = next(item for item in rule.examples if item.after)
    counts = [
        len(run(rule, {rule.file_of(example): code, **example.beside}, example.settings).findings)
        for code in (example.before, example.after)
    ]
    assert counts == [1, 0]


def test_rocm_7_rejects_them_until_they_are_fixed(tmp_path):
    names = ("uint3-as-dim3", "vector-data-member", "warpsize-type-deduction")
    faults = [PAIRS[name][0].replace(" f(", f" f{at}(") for at, name in enumerate(names)]
    path = make_files(tmp_path, {"k.hip": "\n".join(["#include <hip/hip_runtime.h>", *faults])}) / "k.hip"
    assert hipcc("hipcc-7.2", path).lines_named(path) >= {2, 3, 4}
    apply_all(tmp_path)
    passing(hipcc("hipcc-7.2", path))
