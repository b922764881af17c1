"""Host code in CUDA sources behaves as under the host's compiler. tests/recorded/programs has whole programs too."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.command import REPOSITORY, make_files
from support.compilers import TOOLCHAINS, Compiled, passing, tool
from support.toolkit import printed, stand_in, variables

from portfix.toolkit.nvcc import layouts

PROGRAMS = REPOSITORY / "tests" / "recorded" / "programs"
ONE_GPU = ["gfx942"]
WITH_OPENMP = """
cmake_minimum_required(VERSION 3.21)
project(app CXX CUDA)
find_package(OpenMP REQUIRED)
add_library(unit STATIC unit.cu)
target_compile_options(unit PRIVATE --extended-lambda -Xcompiler=-fopenmp)
add_executable(app host.cpp)
target_compile_definitions(app PRIVATE HOST_PART)
target_link_libraries(app unit OpenMP::OpenMP_CXX)
"""
BESIDE_THRUST = """
#include <thrust/pair.h>
#if __cplusplus >= 201703L
#define NODISCARD [[nodiscard]]
#else
#define NODISCARD
#endif
struct NODISCARD Settings { int steps; };
"""


def test_the_version_is_that_of_the_chosen_host_compiler(tmp_path):
    files = {"cxx": '#!/bin/sh\nexec g++ -U__GNUC__ -D__GNUC__=9 "$@"\n', "k.cu": 'static_assert(__GNUC__ == 9, "");'}
    make_files(tmp_path, files)
    (tmp_path / "cxx").chmod(0o755)
    assert 'static_assert(9 == 9, "");' in stand_in(tmp_path, "-ccbin", "./cxx", "-E", "k.cu").output


@pytest.mark.parametrize(("standard", "value"), [("c++11", 201103), ("c++14", 201402)])
def test_a_source_is_compiled_as_the_standard_that_was_asked_for(tmp_path, standard, value):
    make_files(tmp_path, {"k.cu": f'#include <cuda_fp16.h>\nstatic_assert(__cplusplus == {value}, "");\n'})
    assert stand_in(tmp_path, f"-std={standard}", "-c", "k.cu", archs=ONE_GPU) == Compiled(True, "", "")


def test_thrust_gets_a_newer_standard_where_no_layout_changes(tmp_path):
    make_files(tmp_path, {"k.cu": BESIDE_THRUST})
    assert stand_in(tmp_path, "-std=c++14", "-c", "k.cu", "-MD", "-MF", "k.d", archs=ONE_GPU) == Compiled(True, "", "")
    assert (tmp_path / "k.d").read_text().startswith("./k.o: ")
    assert stand_in(tmp_path, "-std=c++14", "-E", "k.cu", archs=ONE_GPU).output.count("Settings { int steps; }") == 1


def difference(old, new):
    found = layouts.first_difference(f'# 1 "own.h"\n{old}', f'# 1 "own.h"\n{new}', Path("/toolkit"))
    return found and found.name


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("namespace a { struct S { int x; }; }", "namespace a { struct S { long x; }; }", "a::S"),
        ("typedef struct { int x; } S;", "typedef struct { int x, y; } S;", "S"),
        ("class S { S() : x{0} {} private: int x; };", "class S { S() : x{0} {} private: char x; };", "S"),
        ("struct S { F<void(int)> f; };", "struct S { G<void(int)> f; };", "S"),
        ("struct S { int x; };", "struct S { void (*f)(); int x; };", "S"),
        ("struct S { union { int x; }; };", "struct S { union { int x; long y; }; };", "S"),
        ("struct S : A { int x; };", "struct S : B { int x; };", "S"),
        ("struct S { void f(); int x; };", "struct S { virtual void f(); int x; };", "S"),
        ("struct S { int x; };", "struct alignas(16) S { int x; };", "S"),
        ("struct S { E e; int x; };", "struct S { [[no_unique_address]] E e; int x; };", "S"),
        ("struct S { char c; int x; };", "#pragma pack(push, 1)\nstruct S { char c; int x; };", "S"),
        ("typedef int Index;", "using Index = long;", "Index"),
        ("enum class E { a, b };", "enum class E { z, a, b };", "E"),
        ("const int n = 2; struct S { int x[n]; };", "const int n = 3; struct S { int x[n]; };", "n"),
        (
            "template <class T> struct optional { T t; }; struct S { optional<int> x; };",
            "using std::optional; struct S { optional<int> x; };",
            "optional",
        ),
    ],
)
def test_a_layout_that_differs_is_named(old, new, name):
    assert difference(old, new) == name


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("struct S { int x; };", "struct [[nodiscard]] S { [[maybe_unused]] int x __attribute__((unused)); };"),
        ("struct S { int f() { return 1; } int x; };", "struct S { constexpr int f() noexcept { return 2; } int x; };"),
        ("struct S { int x; };", "struct S { bool operator<(S) const { return 1; } S(view v); int x; };"),
        ("struct S { static const int n = 1; int x; };", "struct S { static inline constexpr int n = 1; int x; };"),
        ("void f() { struct S { int x; }; }", "void f() { struct S { long x; }; }"),
        ("typedef int Index;", "using Index = int; struct OnlyHere { int x; };"),
        ("template <class T> struct is_x : old<T> {};", "template <class T> struct is_x : std::is_x<T> {};"),
        ("template <class T> using bare = old<T>;", "template <class T> using bare = std::decay_t<T>;"),
        ("enum { standard = 14 }; const int n = 14;", "enum { standard = 17 }; const int n = 17;"),
        ('# 1 "/usr/s.h" 1 3\nstruct S { int x; };', '# 1 "/usr/s.h" 1 3\nstruct S { long x; };'),
    ],
)
def test_other_differences_raise_no_alarm(old, new):
    assert difference(old, new) is None


@pytest.mark.parametrize(
    "command",
    [
        "portfix migrate --external && cmake -B amd -DUSE_HIP=ON && cmake --build amd",
        "CXX=/usr/bin/g++ portfix build -- sh -c 'cmake -B amd && cmake --build amd'",
    ],
    ids=["hook", "build"],
)
def test_cmake_links_one_runtime_for_openmp(tmp_path, command):
    source = PROGRAMS / "openmp-beside-the-host.cu"
    make_files(tmp_path, {"CMakeLists.txt": WITH_OPENMP, "unit.cu": source.read_text(), "host.cpp": source.read_text()})
    shutil.copy(PROGRAMS / "arrays.h", tmp_path)
    environment = {**os.environ, **variables(archs=ONE_GPU)}
    done = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert printed(tmp_path / "amd" / "app", ONE_GPU) == source.with_suffix(".expected").read_text().strip()


def test_without_llvms_runtime_only_a_parallel_region_is_refused(tmp_path):
    root = tmp_path / "rocm"
    root.mkdir()
    for name in ("bin", "include"):
        (root / name).symlink_to(TOOLCHAINS.parent / "root-7.2" / name)
    script = Path(tool("hipcc-7.2")).read_text().replace(str(TOOLCHAINS.parent / "root-7.2"), str(root))
    region = "void f(int* x) {\n#pragma omp parallel\n*x = 1;\n}"
    make_files(tmp_path, {"hipcc": script, "plain.cu": "void f() {}", "region.cu": region})
    (tmp_path / "hipcc").chmod(0o755)

    def compiled(source):
        return stand_in(tmp_path, "-Xcompiler=-fopenmp", "-c", source, compiler=str(tmp_path / "hipcc"), archs=ONE_GPU)

    passing(compiled("plain.cu"))
    assert "OpenMP in a CUDA source needs LLVM's libomp.so" in compiled("region.cu").log
    assert not (tmp_path / "region.o").exists()


def test_the_listing_of_headers_stays_out_of_the_host_compilers_messages(tmp_path):
    """GCC names a header without a guard at the end of it, also one that only `-include` has brought."""
    make_files(tmp_path, {"k.cpp": "#warning mine\n", "first.h": '#include "open.h"\n', "open.h": "int open_end;\n"})
    log = passing(stand_in(tmp_path, "-include", "first.h", "-c", "k.cpp", archs=ONE_GPU)).log
    assert ("warning: #warning mine" in log, "open.h" in log, "guards" in log) == (True, False, False)
