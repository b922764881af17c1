"""The engine spares rules the files that cannot concern them. That must never cost a finding."""

import pytest
from portfix_codemods.migration import MIGRATED
from support.command import REPOSITORY

from portfix.engine.registry import Registry
from portfix.engine.screening import Screen
from portfix.testing import run

CAST = "__device__ W g(float x) { return (W)x; }"
LAUNCH = "k<<<1, 1>>>();"
CLAMP = "__device__ float f(float v) {{ return {}(v, 0.f, 1.f); }}"
HEADERS = {
    "sum.h": "struct Sum { float total = 0; };",
    "alias.h": "typedef float4 W;\ntypedef uint3 Place;",
    "lds.h": "#define SMEM __attribute__((shared))",
    "aligned.h": "#define ALIGNED alignas(16)",
    "open.h": "using namespace std;",
}
CASES = {
    "vector-scalar-cast": [
        f"typedef float4 W __attribute__((aligned(16)));\n{CAST}",
        f"typedef float4 __align__(16) W;\n{CAST}",
        f"typedef decltype(make_float4(0, 0, 0, 0)) W;\n{CAST}",
        f"using W [[maybe_unused]] = float4;\n{CAST}",
        f"using V = float4; using W = V;\n{CAST}",
        f'#include "alias.h"\n{CAST}',
        f'# /* why */ include \\\n "alias.h"\n{CAST}',
    ],
    "template-keyword-no-args": [
        "template <class T> void f(T t) { t. /* a */ template /* <b> */ get(); }",
        "template <class T> void f(T t) { t. // a\n template get(); }",
        "template <class T> void f(T t) { t.template get /* a */ (); }",
        "template <class T> void f(T t) { t.template \\\n get(); }",
    ],
    "spaced-launch-chevrons": ["void f() { k<< /* a */ <1, 1>>>(); }", "void f() { k< <\\\n<1, 1>>>(); }"],
    "device-min-max-mixed": ["__device__ int at(int* p, unsigned i, int n) { return p[min /* a */ (i, n)]; }"],
    "wmma-shape": [
        "__device__ void f() { nvcuda::wmma::fragment /* a */ <nvcuda::wmma::accumulator, 32, 8, 16, float> c; }"
    ],
    "max-computes-min": [
        "float my_max /* a */ (float a, float b) { return fminf(a, b); }",
        "auto my_max = /* a */ [](float a, float b) { return fminf(a, b); };",
        "float my_max(float a, float b) { if (a < b) return a; return b; }",
        "struct MaxOp { float operator()(float a, float b) { return fminf(a, b); } };",
        "auto my_max = [z = int{1}](float a, float b) { return fminf(a, b); };",
        "struct Max : B<int{1}> { float operator()(float a, float b) { return fminf(a, b); } };",
        "auto vmax = [](float a, float b = {}) { return a < b ? a : b; };",
    ],
    "builtin-index-type": [
        '#include "alias.h"\n__device__ Place f() { return blockIdx; }',
        "__device__ void f() { HIP_vector_type<unsigned, 3> v = threadIdx; }",
        "__device__ uint3 f() { return\n#define Q dim3\nthreadIdx; }",
        "__device__ void f() { const dim3* p = &gridDim; }",
    ],
    "shared-alignas": ['#include "aligned.h"\n__global__ void k() { __shared__ ALIGNED int s[4]; }'],
    "device-clamp": [
        f'#include "open.h"\n{CLAMP.format("clamp")}',
        f"namespace s = std;\n{CLAMP.format('s::clamp')}",
        CLAMP.format("std::template clamp<float>"),
        f"void set(int target, int clamp);\n{CLAMP.format('std::clamp')}",
        CLAMP.format("std /* a */ :: ranges::clamp"),
    ],
    "kernel-pointer-to-void": [
        "#define gpuFuncSetCacheConfig hipFuncSetCacheConfig\n__global__ void k();\n"
        "void f(int c) { gpuFuncSetCacheConfig(k, c); }"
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
        '#include "sum.h"\n#include "lds.h"\n__global__ void k() { __shared__ int a[4]; SMEM Sum s[4]; }',
        '#include "sum.h"\n#define LDS __shared__\n__global__ void k() { __shared__ int a[4]; LDS Sum s[4]; }',
        '#include "sum.h"\n__global__ void k() { __shared__ int a[4]; __attribute__((shared)) Sum s[4]; }',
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
    files = {"kernel.cu": code, **HEADERS, **MIGRATED}
    assert len(run(Registry.installed().named(rule), files).findings) == 1


@pytest.mark.parametrize(
    ("user", "is_fixed"),
    [
        ("__device__ int f() { return lanes(); }", True),
        ("struct A { __host__ __device__ static constexpr int lanes() { return 2 * ::lanes(); } };", True),
        ("int f() { return lanes(); }", False),
        ("#define DEV __device__\nint f() { return lanes(); }", False),
        ("#ifdef A\n__global__ void\n#else\nvoid\n#endif\nf(int* p) { *p = lanes(); }", False),
        (f"__host__ /*{' ' * 2000}*/ __device__ int f() {{ return lanes(); }}\nint g() {{ return f(); }}", False),
        ("struct A { static int lanes() { return ::lanes(); } };", False),
        ("#define BOTH __host__ __device__\nBOTH int f() { return lanes(); }\nint g() { return f(); }", False),
        ("__device__ void f() {}\nint counts[lanes()];", False),
        ("#ifdef A\n__device__ int f() {\n#else\nint f() {\n#endif\n  return lanes();\n}", False),
    ],
)
def test_a_wave_size_is_fixed_only_if_no_unparsed_user_is_host_code(user, is_fixed):
    files = {
        "lanes.h": "__host__ __device__ constexpr int lanes() { return warpSize; }\n",
        "kernel.cu": f'#include "lanes.h"\n{user}\n',
    }
    [finding] = run(Registry.installed().named("warpsize-constant-expr"), files).findings
    assert (finding.fix is not None) == is_fixed


@pytest.mark.parametrize(("own", "count"), [("operator+(", 0), ("operator + (", 0), ("operator-(", 1)])
def test_the_projects_half_operator_counts_however_it_is_spaced(own, count):
    code = f"__device__ half {own}half a, half b);\n__device__ half twice(half v) {{ return v + v; }}"
    assert len(run(Registry.installed().named("half-implicit-conversion"), code).findings) == count


def unscreened(monkeypatch):
    def every_rule(self, source, language):
        return {rule: set() for rule in self.rules if language in rule.languages}

    monkeypatch.setattr(Screen, "triggered", every_rule)
    monkeypatch.setattr(Screen, "passing", lambda self, triggered, file: triggered)


RULES = Registry.installed().rules
EXAMPLES = {
    rule.name: [({rule.file_of(item): item.before, **item.beside}, item.settings) for item in rule.examples]
    for rule in RULES
}
HAZARDS = {
    f"hazard-{path.stem}": [({path.name: path.read_text()}, {})]
    for path in sorted((REPOSITORY / "tests" / "hazards").glob("*.cu"))
}


@pytest.mark.parametrize("name", [*EXAMPLES, *HAZARDS])
def test_all_rules_find_the_same_without_screening(monkeypatch, name):
    def found():
        return [run(RULES, files, settings).findings for files, settings in (EXAMPLES | HAZARDS)[name]]

    screened = found()
    unscreened(monkeypatch)
    assert found() == screened


def test_a_trigger_that_is_too_narrow_would_show(monkeypatch):
    rule = Registry.installed().named("syncwarp")
    monkeypatch.setattr(rule, "triggers", (b"something else",))
    narrow = type("Narrow", (rule,), {})
    assert run(narrow, rule.examples[0].before).findings == []
    unscreened(monkeypatch)
    assert run(narrow, rule.examples[0].before).findings
