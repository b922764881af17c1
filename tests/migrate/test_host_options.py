"""An option for the host compiler reaches the host pass, and leaves device code as it was."""

import os
import subprocess

import pytest
from portfix_codemods.pytorch.nvcc_only_option import NvccOnlyOption
from support.command import make_files, portfix
from support.compilers import amd_assembly, hipcc, passing, tool
from support.fake_torch import build
from support.toolkit import variables

from portfix.testing import run
from portfix.toolkit.nvcc import command_line
from portfix.toolkit.nvcc.nvcc_options import UNKNOWN, for_the_host_pass, hip_arguments, translate

FAST = ["-Xarch_host", "-ffast-math"]
SPELLINGS = [
    (["-Xcompiler", "-ffast-math"], FAST),
    (["-Xcompiler=-ffast-math"], FAST),
    (["--compiler-options", "-ffast-math"], FAST),
    (["--compiler-options='-ffast-math -DX'"], [*FAST, "-DX"]),
    (["-Xcompiler", "-Wall -ffast-math"], ["-Wall", *FAST]),
    (["-Xcompiler", ',"-mavx2","-ffast-math"'], ["-Xarch_host", "-mavx2", *FAST]),
    (["-Xcompiler", "-Ofast"], ["-Xarch_host", "-Ofast", "-Xarch_device", "-O3"]),
    (["-Xcompiler", "-O1"], ["-O1", "-Xarch_device", "-O3"]),
    (["-Xcompiler", "-isystem,/x,/bigobj,-fopenmp,-m64"], ["-isystem", "/x", "-fopenmp", "-m64"]),
    (["-Xcompiler", r"-Wl\,-z\,now,-lm"], ["-Wl,-z,now", "-lm"]),
    (FAST, FAST),
]
CHECKS_ITS_OPTIONS = """
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define ON_THE_GPU
#endif
#if defined(ON_THE_GPU) && (defined(__FAST_MATH__) || !defined(__OPTIMIZE__))
#error the host's option reached device code
#elif !defined(ON_THE_GPU) && !defined(__FAST_MATH__)
#error the host lost its option
#elif !defined(BOTH)
#error a definition was lost
#endif
"""
IS_NAN = "__attribute__((device, used)) bool is_nan(float x) { return __builtin_isnan(x); }\n"


def read_by_the_stand_in(arguments):
    request = command_line.read(arguments, {})
    return [*for_the_host_pass(request.host_options), *request.for_hip]


@pytest.mark.parametrize(("given", "expected"), SPELLINGS)
def test_each_spelling(given, expected):
    assert hip_arguments(translate(given)) == expected
    assert read_by_the_stand_in(given) == expected


def test_what_nvcc_forwards_is_the_hosts_too():
    assert read_by_the_stand_in(["-ffast-math", "--fmad=false"]) == FAST


def test_a_computed_option_is_kept_from_device_code():
    assert hip_arguments(translate(["-Xcompiler", UNKNOWN])) == ["-Xarch_host", UNKNOWN]


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
@pytest.mark.parametrize("option", ["-ffast-math", "-Ofast"])
def test_device_code_keeps_isnan_after_the_fix_of_a_setup_script(tmp_path, compiler, option):
    before = f"""
        from torch.utils.cpp_extension import CUDAExtension
        CUDAExtension("a", [], extra_compile_args={{"nvcc": ["-Xcompiler", "{option}", "-Xcompiler=-DBOTH"]}})
    """
    options = build(run(NvccOnlyOption, before, {"unsafe-fixes": False}).code, "amd")["a"]
    files = make_files(tmp_path, {"options.cu": CHECKS_ITS_OPTIONS, "nan.cu": IS_NAN})
    bare = ("-nogpuinc", "-nogpulib")
    passing(hipcc(compiler, files / "options.cu", *bare, *options))
    assert "v_cmp_u_f32" in amd_assembly(compiler, files / "nan.cu", *bare, *options)
    assert "v_cmp_u_f32" not in amd_assembly(compiler, files / "nan.cu", *bare, option)


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
def test_the_usual_host_options_still_work(tmp_path, compiler):
    listed = "-fPIC,-march=haswell,-mavx2,-m64,-O2,-g,-ggdb,-pg,-pthread,-Wall,-fvisibility=hidden,-fno-strict-aliasing"
    listed += ",-fno-omit-frame-pointer,-fexceptions,-fsanitize=address,-ffp-contract=off,-funroll-loops,-mcmodel=large"
    code = "#ifndef __AVX2__\n#error both passes parse the host's vector code\n#endif\n"
    path = make_files(tmp_path, {"k.cu": code}) / "k.cu"
    passing(hipcc(compiler, path, "-nogpuinc", "-nogpulib", *hip_arguments(translate(["-Xcompiler", listed]))))


def test_every_place_for_options_in_cmake(tmp_path):
    places = {
        "plain": "target_compile_options(plain PRIVATE -Xcompiler=-fPIC -Xcompiler -ffast-math)",
        "spaced": 'target_compile_options(spaced PRIVATE "-Xcompiler=-fPIC -ffast-math")',
        "shell": 'target_compile_options(shell PRIVATE "SHELL:-Xcompiler -fPIC" "SHELL:-Xcompiler -Ofast")',
        "language": "target_compile_options(language PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-g,-ffast-math>)",
        "forwarded": "target_compile_options(forwarded PRIVATE $<$<PLATFORM_ID:Linux>:-ffast-math>)\n"
        "target_sources(forwarded PRIVATE host.cpp)",
        "source": 'set_source_files_properties(source.cu PROPERTIES COMPILE_FLAGS "-Xcompiler -g,-ffast-math")',
    }
    lists = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\nadd_compile_definitions(BOTH)\n"
    lists += "".join(f"add_library({name} OBJECT {name}.cu)\n{line}\n" for name, line in places.items())
    files = {
        "CMakeLists.txt": lists + "add_subdirectory(below)\n",
        "below/CMakeLists.txt": 'set(CMAKE_CUDA_FLAGS "-Xcompiler -fPIC,-Ofast")\nadd_library(b OBJECT b.cu)\n',
        **dict.fromkeys(["host.cpp", "below/b.cu", *(f"{name}.cu" for name in places)], CHECKS_ITS_OPTIONS),
    }
    tree = make_files(tmp_path, files)
    assert portfix("migrate", ".", cwd=tree).status == 0
    environment = os.environ | variables(archs=["gfx942"])
    subprocess.run([tool("cmake"), "-B", "amd", "-DUSE_HIP=ON"], cwd=tree, env=environment, check=True)
    subprocess.run([tool("cmake"), "--build", "amd"], cwd=tree, check=True)
