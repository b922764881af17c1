"""The rules for vectors, `min` and `max`, and the language, judged by real compilers."""

import re
import struct

import pytest
from support.command import apply_all, copy_case, findings, make_files, marked_lines, portfix
from support.compilers import ROCM, amd_assembly, hipcc, host_compiler, nvcc, passing

RULES = (
    *("vector", "device-min-max-mixed", "spaced-launch-chevrons", "template-keyword-no-args"),
    *("specialization-storage-class", "transitive-std-include", "shared-var-initializer", "std-array-index-device"),
)
SELECT = ("--select", ",".join(RULES))
SYNTAX = ("--cuda-device-only", "-fsyntax-only")


def reported_lines(folder):
    return {item["line"] for item in findings(folder, *SELECT)}


@pytest.mark.parametrize(
    ("case", "complaint"),
    [("language_and_vectors.cu", "constructor is explicit"), ("vector_operators.cu", "is ambiguous")],
)
def test_fixed_code_builds_on_rocm_and_is_the_same_on_nvidia(tmp_path, case, complaint):
    path = copy_case(case, tmp_path)
    assert reported_lines(tmp_path) == marked_lines(path)
    assert complaint in hipcc("hipcc-6.4", path, mode=SYNTAX).log
    before = passing(nvcc(path)).output
    apply_all(tmp_path, *SELECT)
    for compiler in ROCM:
        passing(hipcc(compiler, path, mode=SYNTAX))
    assert passing(nvcc(path)).output == before


def test_rocm_7_computes_what_rocm_6_did(tmp_path):
    def stores_the_sum(compiler):
        return hex(struct.unpack("I", struct.pack("f", 11 * 7 + 1))[0]) in amd_assembly(compiler, path)

    path = copy_case("vectors_on_rocm_7.cu", tmp_path)
    assert reported_lines(tmp_path) == marked_lines(path)
    assert stores_the_sum("hipcc-6.4")
    assert "no member named 'data'" in hipcc("hipcc-7.2", path, mode=SYNTAX).log
    apply_all(tmp_path, *SELECT)
    assert stores_the_sum("hipcc-5.7")
    assert stores_the_sum("hipcc-7.2")
    passing(nvcc(path))


def test_specializations_and_standard_names(tmp_path):
    code = """#include <hip/hip_runtime.h>
        template <class T> static __device__ int tag() { return 0; }
        template <> __device__ static int tag<float>() { return 1; }  // reported
        template <class T> constexpr int id = 0;
        template <> static constexpr int id<float> = 1;  // reported
        struct Table {
          template <class T> static int of() { return 0; }
          template <> static int of<int>() { return id<float>; }  // reported
        };
        size_t size(const char* s) { return strlen(s) + Table::of<int>(); }  // reported
        void rest() { std::this_thread::yield(); }  // reported
    """
    path = make_files(tmp_path, {"k.cu": code}) / "k.cu"
    assert hipcc("hipcc-7.2", path, "-Werror", mode=SYNTAX).lines_named(path) == marked_lines(path)
    assert reported_lines(tmp_path) == marked_lines(path)
    apply_all(tmp_path, *SELECT)
    passing(hipcc("hipcc-7.2", path, "-Werror", mode=SYNTAX))


def test_shared_variables_are_reported_where_clang_rejects_them(tmp_path):
    code = """#include <hip/hip_runtime.h>
        #define SHARED __shared__
        struct Zeroed { int n = 0; };
        struct Braced { int n{}; };
        struct Built { __device__ Built(int first = 0) : n(first) {} int n; };
        struct Torn { __device__ ~Torn() { n = 0; } int n; };
        struct Holder { int n; Zeroed inner[2]; };
        struct Child : public Zeroed {};
        template <class T> struct Box { T value = T(); };
        struct Empty { __device__ Empty() {} __device__ Empty(int m) : n(m) {} int n; static const int k = 1; };
        struct Pointing { Zeroed* p; int a, b; };
        typedef Zeroed Alias;
        __global__ void k() {
          __shared__ Alias a[4];  // reported
          Braced __shared__ b;  // reported
          SHARED Built c;  // reported
          static __shared__ Torn d;  // reported
          __shared__ Holder e;  // reported
          __shared__ Child f;  // reported
          __shared__ Box<int> g;  // reported
          __shared__ dim3 h;  // reported
          __shared__ int i = 0;  // reported
          __shared__ Empty j;
          __shared__ Pointing l;
          __shared__ Zeroed* m;
          __shared__ float4 n[2];
          extern __shared__ Zeroed o[];
        }
    """
    path = make_files(tmp_path, {"k.cu": code}) / "k.cu"
    log = hipcc("hipcc-6.4", path, mode=SYNTAX).log
    rejected = set(map(int, re.findall(r"k\.cu:(\d+):\d+: error: initialization is not supported", log)))
    assert reported_lines(tmp_path) == rejected == marked_lines(path)


def test_std_array_is_reported_where_clang_rejects_it(tmp_path):
    code = """#include <hip/hip_runtime.h>
        #include <array>
        using Row = std::array<int, 4>;
        __global__ void a(const Row* rows, int* out) { *out = rows[1][*out]; }  // reported
        __global__ void b(Row row, int* out) { *out = row.data()[*out] + std::get<1>(row); }
        int c(Row row) { return row[1]; }
    """
    path = make_files(tmp_path, {"k.cu": code}) / "k.cu"
    assert (
        reported_lines(tmp_path) == hipcc("hipcc-6.4-gcc15", path, mode=SYNTAX).lines_named(path) == marked_lines(path)
    )


def test_what_only_nvcc_takes_is_mended_by_a_migration(tmp_path):
    path, header = copy_case("nvcc_leniency.cu", tmp_path), copy_case("nvcc_leniency.h", tmp_path)
    before, marked = passing(nvcc(path)).output, marked_lines(path)
    portfix("migrate", "--select", "stale-compat", cwd=tmp_path)
    options = portfix("flags", cwd=tmp_path).out.split()
    assert {item["line"] for item in findings(tmp_path)} == marked
    assert not hipcc("hipcc-7.2", path, *options).ok
    assert portfix("migrate", cwd=tmp_path).status == 0
    passing(hipcc("hipcc-7.2", path, *options))
    passing(host_compiler(header, "-fsyntax-only", "-xc++"))
    assert passing(nvcc(path)).output == before
