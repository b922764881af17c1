"""The three founding rules, judged by real compilers."""

import re
import shutil
import subprocess

import pytest
from support.command import REPOSITORY, apply_all, copy_case, findings, make_files, marked_lines
from support.compilers import amd_assembly, hipcc, hiprtc, host_compiler, nvcc, passing


@pytest.mark.parametrize(
    "case", ["shared_alignas.cu", "shared_alignas_everywhere.cu", "device_clamp.cu", "scalar_asm_operand.cu"]
)
def test_exactly_the_marked_lines_are_reported(tmp_path, case):
    path = copy_case(case, tmp_path)
    found = findings(tmp_path)
    assert {item["line"] for item in found} == marked_lines(path)
    assert {item["line"] for item in found if item["fix"]["safety"] == "unsafe"} == marked_lines(path, ", unsafe")


@pytest.mark.parametrize(
    ("example", "compiler", "message"),
    [
        ("gather_rows.cu", "hipcc-6.4", "'alignas' attribute cannot be applied to types|an attribute list cannot"),
        ("quantize.cu", "hipcc-6.4-gcc14", "__glibcxx_assert_fail"),
        ("row_sums.cu", "hipcc-7.2", "The mask must be a 64-bit integer"),
        ("tile_flags.cu", "hipcc-6.4", "invalid operand for instruction"),
    ],
)
def test_example_fails_before_and_passes_after(tmp_path, example, compiler, message):
    path = shutil.copytree(REPOSITORY / "examples", tmp_path / "examples") / example
    assert re.search(message, hipcc(compiler, path).log)
    passing(nvcc(path))
    apply_all(tmp_path)
    passing(hipcc(compiler, path))
    passing(nvcc(path))


@pytest.mark.parametrize("style", ["move", "macro"])
def test_alignas_compiles_after_with_the_same_ptx(tmp_path, style):
    path = copy_case("shared_alignas.cu", tmp_path)
    use_of_the_macro = marked_lines(path, "TILE(a, 64)")
    assert (
        hipcc("hipcc-6.4", path).lines_named(path)
        >= marked_lines(path) - marked_lines(path, "(128)  //") | use_of_the_macro
    )
    before = passing(nvcc(path)).output
    apply_all(tmp_path, "--config", f"alignment-style={style}")
    for compiler in ("hipcc-6.4", "hipcc-7.2"):
        passing(hipcc(compiler, path))
    assert passing(nvcc(path)).output == before


def test_alignas_in_places_that_no_rocm_takes(tmp_path):
    path = copy_case("shared_alignas_everywhere.cu", tmp_path)
    assert hipcc("hipcc-7.2", path).lines_named(path) == marked_lines(path)
    apply_all(tmp_path, "--rocm", "7.2")
    passing(hipcc("hipcc-7.2", path))
    passing(hipcc("hipcc-5.7", path))
    assert re.findall(r"\.shared \.align (\d+)", passing(nvcc(path)).output) == ["32"] * 5


def test_alignas_under_hiprtc(tmp_path):
    code = 'extern "C" __global__ void k(int4* p) { __shared__ alignas(16) int4 s[4]; s[0] = *p; p[1] = s[1]; }\n'
    path = make_files(tmp_path, {"k.cu": code}) / "k.cu"
    assert not hiprtc(path).ok
    apply_all(tmp_path)
    passing(hiprtc(path))


@pytest.mark.parametrize("compiler", ["hipcc-6.4-gcc14", "hipcc-6.4-gcc15"])
def test_clamp_compiles_after(tmp_path, compiler):
    path = copy_case("device_clamp.cu", tmp_path)
    assert "__glibcxx_assert_fail" in hipcc(compiler, path).log
    apply_all(tmp_path)
    passing(hipcc(compiler, path))


def test_clamp_still_compiles_with_nvcc_without_a_warning(tmp_path):
    path = copy_case("device_clamp.cu", tmp_path)
    passing(nvcc(path, "-Werror", "all-warnings"))
    apply_all(tmp_path)
    passing(nvcc(path, "-Werror", "all-warnings"))


def test_clamp_computes_what_the_standard_one_does(tmp_path):
    path = copy_case("device_clamp.cu", tmp_path)
    driver = """
        #define __host__
        #define __device__
        #define __global__
        #include "device_clamp.cu"
        #include <cmath>
        #include <cstdio>
        int main() {
          for (int v : {-70, -1, 0, 1, 5, 9, 10, 70})
            for (float f : {NAN, -INFINITY, -3.f, -0.f, 0.f, .5f, 1.5f, 4.f, INFINITY}) {
              double out[17];
              compute(out, v, f);
              for (double result : out) printf("%a ", result);
            }
        }
    """
    make_files(tmp_path, {"driver.txt": driver})

    def results():
        passing(host_compiler(tmp_path / "driver.txt", "-o", tmp_path / "driver", "-x", "c++"))
        return subprocess.run([tmp_path / "driver"], capture_output=True, text=True, check=True).stdout

    before = results()
    apply_all(tmp_path)
    assert path.read_text().count("std::clamp(") == 2
    assert "nan" in before
    assert results() == before


@pytest.mark.parametrize("compiler", ["hipcc-5.7", "hipcc-6.4", "hipcc-7.2"])
def test_scalar_operands_assemble_after(tmp_path, compiler):
    path = copy_case("scalar_asm_operand.cu", tmp_path)
    before = hipcc(compiler, path)
    assert "invalid operand for instruction" in before.log
    assert before.lines_named(path) >= marked_lines(path)
    apply_all(tmp_path)
    passing(hipcc(compiler, path))


@pytest.mark.parametrize(("type_name", "words"), [("float", 1), ("short", 1), ("const int*", 2), ("double", 2)])
def test_first_lane_helper_moves_every_word_unconverted(tmp_path, type_name, words):
    code = f"""
        #include "{REPOSITORY}/portfix/toolkit/include/helpers/portfix_first_lane.h"
        using T = {type_name};
        __attribute__((device)) T f(T value) {{
          static_assert(__is_same(decltype(portfix::read_first_lane(value)), T));
          return portfix::read_first_lane(value);
        }}
    """
    assembly = amd_assembly("hipcc-6.4", make_files(tmp_path, {"k.cu": code}) / "k.cu", "-fgpu-rdc", "-Xclang", "-S")
    assert assembly.count("v_readfirstlane_b32") == words
    assert "v_cvt" not in assembly


def test_the_clang_of_rocm_7_1_needs_the_fix_too(tmp_path):
    path = shutil.copy(REPOSITORY / "tests" / "hazards" / "shared-alignas.cu", tmp_path)
    assert not hipcc("hipcc-clang20", path).ok
    apply_all(tmp_path, "--rocm", "7.1.1")
    passing(hipcc("hipcc-clang20", path))
