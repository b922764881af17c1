"""What nvcc accepts compiles with the stand-in and means the same, and what it rejects still fails."""

import os
import re
from pathlib import Path

import pytest
from support.command import make_files, portfix
from support.compilers import hipcc, nvcc, passing
from support.toolkit import printed, stand_in, variables

CASES = Path(__file__).parents[1] / "cases"
MENDED = CASES / "nvcc_alone_accepts.cu"
ONE_GPU = ["gfx942"]


def test_what_both_compilers_accept(tmp_path):
    passing(nvcc(CASES / "nvcc_accepts.cu"))
    passing(stand_in(tmp_path, "--extended-lambda", "-c", CASES / "nvcc_accepts.cu", archs=ONE_GPU))


def test_what_only_nvcc_accepts_is_right_without_an_edit(tmp_path):
    source = b"\xef\xbb\xbf" + MENDED.read_bytes().replace(b"\n", b"\r\n")
    (tmp_path / "k.cu").write_bytes(source)
    built = passing(stand_in(tmp_path, "k.cu", "-MD", "-MF", "k.d", "-o", "prog", archs=ONE_GPU))
    assert printed(tmp_path / "prog", ONE_GPU) == "status 0"
    assert "warning: reference to __host__ function 'note'" in built.log
    assert (tmp_path / "k.cu").read_bytes() == source
    assert all((tmp_path / name).exists() for name in re.findall(r"\S+\.(?:h|cu)\b", (tmp_path / "k.d").read_text()))


def test_nvcc_finds_the_same_checks_true():
    """Its optimizer works them out, and leaves only the reports that may be needed."""
    left = {int(line) for line in re.findall(r"\b1000(\d{3});", passing(nvcc(MENDED)).output)}
    lines = enumerate(MENDED.read_text().splitlines(), 1)
    assert left == {number for number, line in lines if line.endswith("// at run time")}


def test_clang_alone_rejects_each_of_those():
    sides = [("--cuda-device-only", "-fsyntax-only"), ("--cuda-host-only", "-fsyntax-only")]
    runs = [hipcc("hipcc-7.2", MENDED, "-include", "hip/hip_runtime.h", mode=side) for side in sides]
    named = {line for run in runs for line in run.lines_named(MENDED)}
    first, accepted = 1, []
    for paragraph in MENDED.read_text().split("\n\n"):
        last = first + paragraph.count("\n")
        if named.isdisjoint(range(first, last + 1)):
            accepted.append(paragraph.partition("\n")[0])
        first = last + 2
    assert accepted[1:] == []  # The first is the file's head.


def test_cub_comes_with_thrust(tmp_path):
    source = """#include <cstdio>
#include <thrust/reduce.h>
namespace app {
int devices() {
  cub::SwitchDevice first(0);
  return 10 * cub::DeviceCount() + cub::CurrentDevice();
}
}
int main() { printf("%d", app::devices()); }
"""
    passing(nvcc(make_files(tmp_path, {"k.cu": source}) / "k.cu"))
    passing(stand_in(tmp_path, "k.cu", "-o", "prog", archs=ONE_GPU))
    assert printed(tmp_path / "prog", ONE_GPU) == "10"


REFUSED = {
    "a template that is used": (
        "template <class T> struct S {\n void unused() { this->gone(); }\n int used() { return this->lost; } };\n"
        "int main() { return S<int>().used(); }\n",
        ["k.cu:3:28: error: no member named 'lost' in 'S<T>'"],
    ),
    "a function that CUDA's GPU may have": (
        "__host__ __device__ int both() { return cudaGetLastError(); }\n",
        ["k.cu:1:41: error: reference to __host__ function 'hipGetLastError' in __host__ __device__ function"],
    ),
    "a kernel that calls the host": (
        "int host() { return 1; }\n__global__ void k(int* p) { *p = host(); }\n",
        ["k.cu:2:34: error: no matching function for call to 'host'"],
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_mended_fails_with_its_own_error_alone(tmp_path, name):
    code, errors = REFUSED[name]
    make_files(tmp_path, {"k.cu": code})
    built = stand_in(tmp_path, "-c", "k.cu", archs=ONE_GPU)
    assert (built.ok, re.findall(r".*error: .*", built.log)) == (False, errors)


def test_a_kernel_that_only_the_wrong_side_launches_is_refused(tmp_path):
    code = """template <class T> __global__ void fill(T*) {}
void launch() { fill<int><<<1, 1>>>(nullptr); }
__host__ __device__ void both() { launch(); }
"""
    built = stand_in(make_files(tmp_path, {"k.cu": code}), "-c", "k.cu", archs=ONE_GPU)
    assert not built.ok
    assert "is used only by a host function that device code calls" in built.log


def test_fix_writes_the_words_that_every_compiler_takes(tmp_path):
    header = "/* caf\xe9 */ #define NEXT(tile) (tile).next<2>(1)\r\n"
    code = """#include "next.h"
struct Tile { template <int Step> __device__ int next(int at) { return at + Step; } };
template <class T> __global__ void walk(int* p) { *p = NEXT(T()); }
template <class T> void unused(T* p) { gone<<<1, 1>>>(p); }
void go(int* p) { walk<Tile><<<{2, 3}, {4}>>>(p); }
"""
    make_files(tmp_path, {"k.cu": code})
    (tmp_path / "next.h").write_bytes(header.encode("latin-1"))
    environment = {**os.environ, **variables(archs=ONE_GPU)}
    result = portfix("build", "--fix", "--", "nvcc", "-c", "k.cu", cwd=tmp_path, env=environment)
    assert result.status == 0, result.err
    assert (tmp_path / "next.h").read_bytes() == header.replace(".next", ".template next").encode("latin-1")
    assert (tmp_path / "k.cu").read_text() == code.replace("{2, 3}, {4}", "dim3{2, 3}, dim3{4}")
    passing(nvcc(tmp_path / "k.cu"))


def test_a_build_is_right_without_the_fixes_that_the_stand_in_makes_itself(tmp_path):
    code = "inline __host__ __device__ int twice(int x);\ninline __device__ int twice(int x) { return 2 * x; }\n"
    make_files(tmp_path, {"k.cu": code})
    environment = {**os.environ, **variables(archs=ONE_GPU)}
    result = portfix("build", "--", "nvcc", "-c", "k.cu", cwd=tmp_path, env=environment)
    assert (result.status, (tmp_path / "k.cu").read_text()) == (0, code), result.err


def test_an_error_that_clang_puts_off_in_a_kernel_template_is_shown(tmp_path):
    source = """struct Pair { int a, b; };
template <class T> __host__ __device__ constexpr const T& least(const T& a, const T& b) { return a < b ? a : b; }
template <class T> __global__ void k(T* p) { *p = least(p[0], p[1]); }
void run() { k<Pair><<<1, 1>>>(nullptr); }
"""
    built = stand_in(make_files(tmp_path, {"k.cu": source}), "-c", "k.cu", archs=ONE_GPU)
    assert not built.ok
    assert "k.cu:2:100: error: invalid operands" in built.log


def test_a_loop_that_older_clangs_vectorize_wrongly_makes_all_its_stores(tmp_path):
    source = """#include <cstdio>
__global__ void __launch_bounds__(256) fill() {
  __shared__ short cells[2048];
  for (int i = threadIdx.x; i < 4096 / sizeof *cells; i += 256) cells[i] = 7;
  __syncthreads();
  int sum = 0;
  if (threadIdx.x == 0) {
    for (volatile int i = 0; i < 2048; i = i + 1) sum += cells[i];
    printf("%d\\n", sum);
  }
}
int main() { fill<<<1, 256>>>(); cudaDeviceSynchronize(); }
"""
    make_files(tmp_path, {"k.cu": source})
    passing(stand_in(tmp_path, "k.cu", "-o", "prog", compiler="hipcc-6.4", archs=["gfx1100"]))
    assert printed(tmp_path / "prog", ["gfx1100"]) == str(7 * 2048)
