"""The rules about HIP's runtime and libraries."""

import subprocess

import pytest
from support.command import CASES, REPOSITORY, apply_all, copy_case, findings, make_files, marked_lines
from support.compilers import ROCM, hipcc, nvcc, passing

from portfix.engine.registry import Registry
from portfix.testing import run

HOST_ONLY = ("--cuda-host-only", "-fsyntax-only")
RULE = Registry.installed().named
GEMM = "Ex(h, N, N, 1, 1, 1, x, x, t, 1, x, t, 1, x, x, t, 1, {}, algo)"


def reported(rule, code, **settings):
    return len(run(RULE(rule), code, settings).findings)


@pytest.mark.parametrize(
    ("case", "rules", "options"),
    [
        ("kernel_pointer_to_void.cu", "kernel-pointer-to-void", ()),
        ("removed_hip_api.cu", "pointer-attribute-memorytype,hipblas-v2-types", ()),
        ("nodiscard_hip_error.cu", "nodiscard-hip-error", ("-Werror",)),
    ],
)
def test_marked_lines_are_reported_and_then_compile(tmp_path, case, rules, options):
    path = copy_case(case, tmp_path)
    found = findings(tmp_path, "--select", rules)
    assert {item["line"] for item in found} == marked_lines(path)
    assert {item["line"] for item in found if item["fix"]["safety"] == "unsafe"} == marked_lines(path, ", unsafe")
    assert not hipcc("hipcc-7.2", path, *options, mode=HOST_ONLY).ok
    apply_all(tmp_path, "--select", rules)
    for compiler in ROCM:
        passing(hipcc(compiler, path, *options, mode=HOST_ONLY))
    if "hipblas" in rules:
        passing(hipcc("hipcc-6.4", path, "-DHIPBLAS_V2", mode=HOST_ONLY))
    elif rules == "kernel-pointer-to-void":
        assert passing(nvcc(path)).output.count(".entry") == passing(nvcc(CASES / case)).output.count(".entry")


def test_gemm_in_cudas_spelling_calls_the_same_overload(tmp_path):
    call = "cublasGemmEx(" + "0, " * 17 + "CUDA_R_32F, 0)"
    code = f"""#include <library_types.h>
        enum cublasComputeType_t {{ CUBLAS_COMPUTE_32F }};
        #include "outside.inc"
        static_assert(sizeof({call}) == 1, "");"""
    overloads = (("long", "cublasComputeType_t"), ("char", "cudaDataType"))
    library = "".join(f"{result} cublasGemmEx({'int, ' * 17}{compute}, int);\n" for result, compute in overloads)
    path = make_files(tmp_path, {"k.cu": code}) / "k.cu"
    apply_all(tmp_path)
    assert "PORTFIX_HIPBLAS_COMPUTE" in path.read_text()
    make_files(tmp_path, {"outside.inc": library})
    passing(nvcc(path))


def test_hipblas_behind_a_header_of_aliases():
    aliases = "#define cublasGemmEx hipblasGemmEx\n#define cublasComputeType_t hipblasDatatype_t\n"
    user = '#include "amd.h"\nvoid f(cublasComputeType_t c) { cublasGemm' + GEMM.format("c") + "; }"
    files = run(RULE("hipblas-v2-types"), {"amd.h": aliases, "kernel.cu": user}).files
    assert "cublasComputeType_t PORTFIX_HIPBLAS_DATATYPE" in files["amd.h"]
    assert "PORTFIX_HIPBLAS_COMPUTE(c)" in files["kernel.cu"]


def test_compute_types_are_converted_to_their_namesakes(tmp_path):
    pairs = {"R_16F": "16F", "R_32F": "32F", "C_32F": "32F", "R_64F": "64F", "C_64F": "64F", "R_32I": "32I"}
    checks = "".join(f" + !is(PORTFIX_HIPBLAS_COMPUTE(HIPBLAS_{a}), HIPBLAS_COMPUTE_{b})" for a, b in pairs.items())
    code = f"""#include "{REPOSITORY}/portfix/toolkit/include/helpers/portfix_hipblas.h"
        #include <hipblas/hipblas.h>
        bool is(hipblasComputeType_t a, hipblasComputeType_t b) {{ return a == b; }}
        int main() {{ return 0 {checks}; }}"""
    path = make_files(tmp_path, {"main.cpp": code}) / "main.cpp"
    passing(hipcc("hipcc-7.2", path, mode=("--cuda-host-only", "-no-hip-rt", "-o", tmp_path / "main")))
    assert subprocess.run([tmp_path / "main"]).returncode == 0


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("void f() { hipblasGemm" + GEMM.format("HIPBLAS_COMPUTE_32F") + "; }", 0),
        ("void f() { cublasGemm" + GEMM.format("CUBLAS_COMPUTE_32F") + "; }", 0),
        ("void f() { cublasGemm" + GEMM.format("CUDA_R_32F") + "; }", 1),
        ("void f() { hipblasGemm" + GEMM.format("unknown()") + "; }", 0),
        (
            "#if HIP_VERSION >= 60500000\n#define C HIPBLAS_COMPUTE_32F\n#else\n#define C HIPBLAS_R_32F\n#endif\n"
            "void f() { hipblasGemm" + GEMM.format("C") + "; }",
            0,
        ),
        ("#ifndef HIPBLAS_V2\nhipblasDatatype_t t;\n#endif", 0),
        ("#if hipblasVersionMajor < 3\nhipblasDatatype_t t;\n#endif", 0),
        ("#if hipblasVersionMajor >= 2\nhipblasDatatype_t t;\n#endif", 1),
        ("#if HIP_VERSION_MAJOR >= 7\nusing hipblasDatatype_t = hipDataType;\n#endif\nhipblasDatatype_t t;", 0),
        ("#define hipblasDatatype_t hipDataType\nhipblasDatatype_t t;", 0),
        ("hipblasDoubleComplex z;", 1),
    ],
)
def test_hipblas(code, count):
    assert reported("hipblas-v2-types", code) == count


@pytest.mark.parametrize(
    ("body", "after", "left"),
    [
        ("return 1 == (int)a.memoryType;", "return hipMemoryTypeDevice == (int)a.type;", 0),
        ("int k = a.memoryType; return k != 0;", "int k = a.type; return k != hipMemoryTypeHost;", 0),
        ("return a.memoryType > 0;", None, 1),
        ("return a.type == 2;", None, 1),
        ("\n#if HIP_VERSION_MAJOR < 6\nreturn a.memoryType == 1;\n#else\nreturn a.type == 2;\n#endif\n", None, 0),
    ],
)
def test_memory_types_as_numbers(body, after, left):
    function = "bool f(hipPointerAttribute_t a) {{ {} }}".format
    outcome = run(RULE("pointer-attribute-memorytype"), function(body))
    assert (outcome.code, len(outcome.left)) == (function(after or body), left)


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("int f(cudaDeviceProp* p) { return p[0].gcnArch; }", 1),
        ("int f() { return properties().gcnArch; }", 1),
        ("int f(int* n) { return hipDeviceGetAttribute(n, hipDeviceAttributeGcnArch, 0); }", 1),
        ("struct Gpu { int gcnArch; };\nint f(Gpu g) { return g.gcnArch + find().gcnArch; }", 0),
        ("#if HIP_VERSION_MAJOR < 6\nint f(hipDeviceProp_t p) { return p.gcnArch; }\n#endif", 0),
    ],
)
def test_gcn_arch(code, count):
    assert reported("deviceprop-gcnarch", code) == count


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("void f() { hipLaunchKernelGGL(k, 1, 1, 0, 0); }", 1),
        ("void f() { k<<<1, 1>>>(); cudaGetLastError(); (void)cudaDeviceSynchronize(); }", 1),
        ("void f() { CHECK(cudaGetLastError()); k<<<1, 1>>>(); }", 1),
        ("void f() { k<<<1, 1>>>(); checkCudaErrors(cudaMemcpy(a, b, 4, kind)); checkResult(); }", 1),
        ("void f() { k<<<1, 1>>>(); }\nvoid g() { f(); CHECK(cudaGetLastError()); }\nvoid h() { f(); }", 1),
        ("#define RUN(k) k<<<1, 1>>>()\nvoid f() { RUN(k); }", 1),
        ("#define VERIFY()\nvoid f() { k<<<1, 1>>>(); VERIFY(); }", 1),
        ("void f() { a<<<1, 1>>>(); b<<<1, 1>>>(); CHECK(cudaStreamSynchronize(s)); }", 0),
        ("void f() { k<<<1, 1>>>(); C10_CUDA_KERNEL_LAUNCH_CHECK(); }", 0),
        ('void f() { k<<<1, 1>>>(); getLastCudaError("k"); }', 0),
        ("#define VERIFY() do { die(hipPeekAtLastError()); } while (0)\nvoid f() { k<<<1, 1>>>(); VERIFY(); }", 0),
        ("void verify() { if (cudaGetLastError()) abort(); }\nvoid f() { k<<<1, 1>>>(); verify(); }", 0),
        ("#define GUARD(...) __VA_ARGS__; die(cudaGetLastError())\nvoid f() { GUARD(k<<<1, 1>>>()); }", 0),
        ("#define RUN(k) k<<<1, 1>>>()\nvoid f() { RUN(k); CHECK(cudaGetLastError()); }", 0),
        ("void f() { k<<<1, 1>>>(); }\nvoid g() { f(); CHECK(cudaGetLastError()); }", 0),
        ("void f() { k<<<1, 1>>>(); }\nLauncher pick() { return f; }", 0),
        ('void f() { k<<<1, 1>>>(); }\nPYBIND11_MODULE(ops, m) { m.def("f", &f); }', 1),
        (
            {
                "kernel.cu": "static void f() { k<<<1, 1>>>(); }\nvoid g() { f(); CHECK(cudaGetLastError()); }",
                "other.cpp": "static void f() {}\nvoid h() { f(); }",
            },
            0,
        ),
        ("void f() { each([&] { k<<<1, 1>>>(); }); auto e = ::hipGetLastError(); }", 0),
    ],
)
def test_unchecked_launch(code, count):
    assert reported("unchecked-launch", code) == count


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("using namespace nvcuda::wmma;\nfragment<matrix_a, 8, 32, 16, half, row_major> a;", 1),
        ("#define M 32\nconstexpr int N = M / 4;\nusing C = wmma::fragment<wmma::accumulator, M, N, 16, float>;", 1),
        ("namespace w = nvcuda::wmma;\ntemplate <class U> void f() { w::fragment<U, 8, 8, 4, double> c[2]; }", 1),
        ("template <int M> void f() { wmma::fragment<wmma::accumulator, M, 8, 16, float> c; }", 0),
        ("rocwmma::fragment<rocwmma::accumulator, 32, 32, 8, float> c;", 0),
        ("#ifndef __HIP__\nwmma::fragment<wmma::accumulator, 32, 8, 16, float> c;\n#endif", 0),
        ("template <class, int, int, int, class> struct fragment {};\nfragment<accumulator, 32, 8, 16, float> c;", 0),
    ],
)
def test_wmma_shape(code, count):
    assert reported("wmma-shape", code) == count


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("#define BOUNDS(t, b) __launch_bounds__(t, b)", 1),
        ("template <class T> __global__ __launch_bounds__ (T::threads, /* blocks */ 2) void k();", 1),
        ("#ifdef __gfx90a__\n#endif\n__global__ __launch_bounds__(256, 2) void k();", 0),
        ("__global__ __launch_bounds__(256, 1) void k();", 0),
        ("__global__ __launch_bounds__(Size<int, 2, 4>::threads) void k();", 0),
        ("#ifdef __HIP__\n__global__ __launch_bounds__(256, 2) void k();\n#endif", 0),
        ("#ifdef __HIP__\n#define B 2\n#else\n#define B 8\n#endif\n__global__ __launch_bounds__(64, B) void k();", 0),
    ],
)
def test_launch_bounds(code, count):
    assert reported("launch-bounds-min-blocks", code) == count
