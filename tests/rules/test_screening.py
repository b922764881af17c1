"""Rules look at tokens first, to save a parse. That must never cost a finding."""

import pytest
from portfix_codemods.migration import MIGRATED

from portfix.registry import Registry
from portfix.testing import run

CAST = "__device__ W g(float x) { return (W)x; }"
LAUNCH = "k<<<1, 1>>>();"
CASES = {
    "vector-scalar-cast": [
        f"typedef float4 W __attribute__((aligned(16)));\n{CAST}",
        f"typedef float4 __align__(16) W;\n{CAST}",
        f"typedef decltype(make_float4(0, 0, 0, 0)) W;\n{CAST}",
        f"using W [[maybe_unused]] = float4;\n{CAST}",
        f"using V = float4; using W = V;\n{CAST}",
    ],
    "handle-arithmetic": [
        "typedef CUdeviceptr Address; void g(Address p, int n) { use(p + n); }",
        "using Address = CUdeviceptr; void g(Address p, int n) { use(p + n); }",
        "void g(int n) { CUdeviceptr a = get(), b = get(); use(b + n); }",
        "void g(int n) { CUdeviceptr a{0}, b{0}; use(b + n); }",
        "void g(CUdeviceptr a, int n) { f(); auto const b = a; use(b + n); }",
    ],
    "shared-var-initializer": [
        "namespace a { using T = int; }\n"
        "namespace b { struct T { int n = 0; }; __global__ void k() { __shared__ T s[4]; } }",
        '#include "sum.h"\ntemplate <typename Sum> __device__ void a(Sum) {}\n'
        "__global__ void k() { __shared__ Sum s[4]; }",
    ],
    "readfirstlane-truncates-64bit": [
        "using wide = long; __device__ void f(long a) { const wide b = __builtin_amdgcn_readfirstlane(a); }"
    ],
    "dynamic-parallelism": [
        f"#define kernel __global__\nkernel void f() {{ {LAUNCH} }}",
        f"void f() {{ auto g = [] __device__ () {{ {LAUNCH} }}; }}",
        f"namespace n {{ __device__ void f() {{ {LAUNCH} }} }}",
    ],
}


@pytest.mark.parametrize(("rule", "code"), [(rule, code) for rule, codes in CASES.items() for code in codes])
def test_it_is_still_found(rule, code):
    files = {"kernel.cu": code, "sum.h": "struct Sum { float total = 0; };", **MIGRATED}
    assert len(run(Registry.installed().named(rule), files).findings) == 1
