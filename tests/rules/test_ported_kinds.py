"""What projects that are built as HIP suffer from, beside code for one GPU."""

import shutil
import subprocess

import pytest
from support.command import REPOSITORY, apply_all, findings, make_files
from support.compilers import TOOLCHAINS, hipcc, host_compiler, nvcc, passing, tool
from support.emulated import emulated, program

from portfix.engine.registry import Registry
from portfix.testing import run

SETUP = "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('k', ['main.cu'])\n"
TRITON = "import torch\nimport triton\nimport triton.language as tl\n"
HOST_ONLY = ("--cuda-host-only", "-fsyntax-only")
RUNS_WRONGLY = """
#include <hip/hip_runtime.h>
#include <hip/hip_fp8.h>
#include <cstdio>
typedef __hip_fp8_e5m2 Small;
__global__ void narrow(float* v) {
  __hip_fp8_e4m3 other(v[threadIdx.x]);
  v[threadIdx.x + 128] = float(other);
  v[threadIdx.x] = float(Small(v[threadIdx.x]));
}
int main() {
  float* v;
  if (hipMalloc(&v, size_t(1) << 60) != hipSuccess && hipMallocManaged(&v, 1024) != hipSuccess) return 2;
  for (int i = 0; i < 128; ++i) v[i] = ldexpf(1.5f, -i);
  narrow<<<1, 128>>>(v);
  const bool is_stale = hipGetLastError() != hipSuccess;
  if (hipDeviceSynchronize()) return 3;
  int wrong[2] = {};
  for (int i = 0; i < 256; ++i) wrong[i / 128] += i % 128 > 17 && v[i] != 0;
  printf("%d %d %d %g", is_stale, wrong[0] > 0, wrong[1] > 0, v[15]);
}
"""


def reported(rule, code, **settings):
    return run(Registry.installed().named(rule), code, settings).findings


def through_hipify(folder, compiler):
    done = subprocess.run([tool("torch-hipify"), "main.cu"], cwd=folder, capture_output=True, text=True, check=True)
    return hipcc(compiler, done.stdout.strip(), mode=HOST_ONLY)


def test_an_extension_builds_after_the_fixes(tmp_path):
    before, after = (make_files(tmp_path / name, {"setup.py": SETUP}) for name in ("before", "after"))
    for folder in (before, after):
        shutil.copy(REPOSITORY / "tests" / "cases" / "for_torch_hipify.cu", folder / "main.cu")
    rules = {item["rule"] for item in findings(before)}
    assert rules == {"torch-hipify-launch", "brace-narrowing", "host-math-function", "missing-default-argument"}
    log = through_hipify(before, "hipcc-5.7").log
    assert all(
        cause in log for cause in ("cannot be narrowed", "'rsqrtf'", "'hipStreamWaitEvent'", "'hipMalloc3DArray'")
    )
    assert "by_width[" in log
    apply_all(after)
    passing(through_hipify(after, "hipcc-5.7"))
    passing(nvcc(after / "main.cu"))


def test_a_handled_error_and_a_tiny_value_are_right_after_the_fixes(tmp_path):
    def output():
        return emulated(program("hipcc-7.2", tmp_path / "main.hip", archs=("gfx1100",)), arch="gfx1100").stdout

    make_files(tmp_path, {"main.hip": RUNS_WRONGLY})
    assert output() == "1 1 1 4.57764e-05"
    apply_all(tmp_path, "--arch", "gfx1100")
    assert output() == "0 0 0 4.57764e-05"


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("void f(at::Tensor x) { auto rows = x.size(0); dim3 grid{rows}; int n[] = {x.numel() / 2}; }", 2),
        ("template <int N> void f() { constexpr long n = 4; const long m = n * 2; dim3 grid{N, n, m}; }", 0),
        ("void f(unsigned n, short s, bool b) { long a[] = {n, s, b}; float2 p{n, n}; }", 0),
        ("constexpr long twice(long n) { return 2 * n; }\nconst long n = twice(2);\nint a[] = {n, twice(1)};", 0),
        ('#pragma clang diagnostic ignored "-Wc++11-narrowing"\nvoid f(int n) { dim3 grid{n}; }', 0),
        ({"k.cu": "void f(int n) { dim3 grid{n}; }", "Makefile": "FLAGS = -Wno-c++11-narrowing\n"}, 0),
        ({"k.cpp": "void f(long n) { int a[] = {n}; }"}, 0),
    ],
)
def test_narrowing(code, count):
    assert len(reported("brace-narrowing", code)) == count


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("while (hipMalloc(&p, n) != hipSuccess) n /= 2;", 1),
        ("hipError_t e = hipMalloc(&p, n); if (e == hipSuccess) use(p); else p = malloc(n);", 1),
        ("auto e = hipDeviceEnablePeerAccess(1, 0); if (e == hipErrorPeerAccessAlreadyEnabled) e = hipSuccess;", 1),
        ("if (hipMalloc(&p, n) != hipSuccess) p = malloc(n); (void)hipGetLastError();", 0),
        ('if (hipMalloc(&p, n) != hipSuccess) puts("no memory");', 0),
        ("if (cudaMalloc(&p, n) != cudaSuccess) p = malloc(n);", 0),
    ],
)
def test_stale_errors(body, count):
    code = f"int f(void* p, size_t n) {{ {body} work<<<1, 1>>>(p); return hipGetLastError(); }}"
    outcome = run(Registry.installed().named("stale-last-error"), code)
    assert (len(outcome.findings), outcome.left) == (count, [])
    assert not reported("stale-last-error", code, rocm="6.4")


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ('def k(a, P: tl.constexpr):\n    tl.dot(a, a, input_precision=P)\nk[1](x, P="tf32x3")', 1),
        ('def k(a, P):\n    tl.dot(a, a, input_precision=P)\nk[1](x, "ieee" if torch.version.hip else "tf32")', 0),
        ('def k(a, FAST):\n    if FAST:\n        tl.dot(a, a, input_precision="tf32")', 0),
        ("k[1](x, maxnreg=128)\ntriton.Config({}, maxnreg=64)", 2),
        ("if torch.version.hip is None:\n    k[1](x, maxnreg=128)", 0),
    ],
)
def test_tritons_options(code, count):
    assert len(reported("triton-nvidia-option", f"{TRITON}{code}\n")) == count


def test_tf32_is_right_for_gfx942():
    code = f'{TRITON}def k(a):\n    tl.dot(a, a, input_precision="tf32")\n'
    assert not reported("triton-nvidia-option", code, arch=["gfx942"])
    assert reported("triton-nvidia-option", code, arch=["gfx942", "gfx950"])


@pytest.mark.parametrize(
    "naming",
    [
        'found = []\nfor i in range(8):\n    a, b = query(i)\n    found.append(f"sm{a}{b}")\nname = found[0]',
        'name = ["sm%d%d" % query(i) for i in range(8)][0]',
        'name = "sm{}{}".format(*query())',
        'a, b = query()\nname = "sm" + str(a) + str(b)',
    ],
)
def test_a_capability_as_text(naming):
    code = f'from torch.cuda import get_device_capability as query\n{naming}\nf = hopper if name == "sm90" else plain\n'
    assert len(reported("device-capability", code)) == 1


def test_a_barrier_that_hipcub_drops():
    code = "__global__ void k() {\n#if CUDA_VERSION < 13000\n  cub::CTA_SYNC();\n#endif\n}\n"
    rule = Registry.installed().named("removed-from-hipcub")
    assert run(rule, code).code == code.replace("cub::CTA_SYNC", "__syncthreads")
    assert not reported("removed-from-hipcub", code, rocm="7.2")


@pytest.mark.parametrize(("caller", "count"), [("", 1), ("__device__", 0)])
def test_math_in_a_function_for_both_sides_counts_if_the_host_calls_it(caller, count):
    both = "__host__ __device__ __forceinline__ float both(float x) { return rsqrtf(x); }"
    assert len(reported("host-math-function", f"{both}\n{caller} float user() {{ return both(2); }}")) == count


BINDING = """#include <cstdint>
#ifdef IN_FLOAT
  using bf = float;
#else
  #include <cuda_bf16.h>
  using bf = __nv_bfloat16;
#endif
void launch(const bf* in, __nv_bfloat162 *out);
void forward(void* in, void* out) { launch((bf*)in, static_cast<__nv_bfloat162*>(out)); }
"""


def test_a_binding_builds_with_the_hosts_compiler_after_the_fix(tmp_path):
    script = "from torch.utils.cpp_extension import load\nload('k', ['op.cpp', 'k.cu'])\n"
    before, after = (make_files(tmp_path / name, {"run.py": script, "op.cpp": BINDING}) for name in ("before", "after"))
    apply_all(after)
    assert findings(after) == []
    passing(nvcc(after / "op.cpp"))
    for folder in (before, after):
        done = subprocess.run([tool("torch-hipify"), "op.cpp"], cwd=folder, capture_output=True, text=True, check=True)
        for release in ("6.4", "7.2"):
            options = ("-fsyntax-only", "-D__HIP_PLATFORM_AMD__", f"-I{TOOLCHAINS.parent}/root-{release}/include")
            compiled = host_compiler(done.stdout.strip(), *options)
            assert compiled.ok == (folder is after), compiled.log
            assert compiled.ok or "hip_bf16.h" in compiled.log


@pytest.mark.parametrize(("sources", "count"), [("'src/k.cu'", 1), ("f'src/{name}.cu'", 1), ("'other.cu'", 0)])
def test_a_source_that_load_is_given_goes_through_hipify(tmp_path, sources, count):
    script = f"from torch.utils.cpp_extension import load\nload('k', [{sources}])\n"
    make_files(tmp_path, {"run.py": script, "src/k.cu": "#include <cuda_bf16.h>\nnv_bfloat162 pair;\n"})
    assert [item["rule"] for item in findings(tmp_path)] == ["torch-hipify-leftover"] * count
