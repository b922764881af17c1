"""Migrated projects are configured, compiled and linked for both vendors."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.command import REPOSITORY, make_files, portfix, snapshot
from support.compilers import TOOLCHAINS, tool
from support.git import git, repository
from support.toolkit import variables

KERNEL = """
#include <cuda_runtime.h>
#if !defined(FROM_OPTIONS) || (defined(__CUDA_ARCH__) && !defined(__OPTIMIZE__))
#error an option was lost
#endif
__global__ void k(float* p) { *p = __ldcs(p); }
int run() { k<<<1, 1>>>(nullptr); return cudaDeviceSynchronize(); }
"""
MAIN = "#include <cuda_runtime.h>\nint run();\nint main() { return run() + cudaDeviceReset(); }\n"


def build(folder, *command, env=None):
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_for_amd(folder, *more):
    libraries = TOOLCHAINS.parent / "hiprtc-6.3" / "lib"
    rocm = folder.parent / "rocm"
    rocm.mkdir(exist_ok=True)
    for name, target in (("lib", libraries), ("include", TOOLCHAINS.parent / "root-6.4" / "include")):
        (rocm / name).symlink_to(target)
    return build(
        folder, "make", "USE_HIP=1", f"HIPCC={tool('hipcc-6.4')}", "HIP_ARCH=gfx90a", f"ROCM_PATH={rocm}", *more
    )


def cmake_for_amd(folder):
    tool("hipcc-6.4")
    one_gpu = f"include({TOOLCHAINS / 'hip-6.4.cmake'})\nset(CMAKE_HIP_ARCHITECTURES gfx90a)\n"
    toolchain = make_files(folder.parent, {"amd.cmake": one_gpu}) / "amd.cmake"
    build(folder, tool("cmake"), "-B", "amd", "-DUSE_HIP=ON", f"-DCMAKE_TOOLCHAIN_FILE={toolchain}")
    return build(folder, tool("cmake"), "--build", "amd", "--verbose")


def build_with_the_usual_rocm(folder, *command):
    """It is cheaper, since other tests have precompiled its headers."""
    return build(folder, *command, env=os.environ | variables(archs=["gfx942"]))


def toolkit():
    dry_run = subprocess.run([tool("nvcc"), "--dryrun", "-c", "k.cu"], capture_output=True, text=True).stderr
    return Path(re.search(r'INCLUDES="-I(.*?)/+include"', dry_run)[1]).resolve()


def is_for_amd(program):
    data = program.read_bytes()
    assert (b"amdgcn-amd-amdhsa" in data) != (b".nv_fatbin" in data)
    return b"amdgcn-amd-amdhsa" in data


def migrated(folder, files=None):
    tree = (
        make_files(folder / "my tree", files)
        if files
        else shutil.copytree(REPOSITORY / "examples/heat", folder / "heat")
    )
    result = portfix("migrate", ".", cwd=tree)
    assert result.status == 0, result.out + result.err
    assert portfix("migrate", "--dry-run", cwd=tree).raw == b""
    return tree


@pytest.mark.usefixtures("overlay")
def test_the_example_builds_for_amd_with_cmake(tmp_path):
    tree = migrated(tmp_path)
    cmake_for_amd(tree)
    assert is_for_amd(tree / "amd" / "heat")


def test_the_example_builds_for_amd_with_make(tmp_path):
    tree = migrated(tmp_path)
    make_for_amd(tree, f"CUDA_PATH={toolkit()}")
    assert is_for_amd(tree / "heat")


def test_the_example_builds_for_nvidia_without_portfix(tmp_path, monkeypatch):
    tree = migrated(tmp_path)
    folders = [folder for folder in os.get_exec_path() if not shutil.which("portfix", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    build(tree, tool("cmake"), "-B", "nvidia", f"-DCMAKE_CUDA_COMPILER={shutil.which('nvcc') or tool('nvcc')}")
    build(tree, tool("cmake"), "--build", "nvidia")
    build(tree, "make", f"NVCC={tool('nvcc')}", f"CUDA_PATH={toolkit()}")
    assert not is_for_amd(tree / "nvidia" / "heat")
    assert not is_for_amd(tree / "heat")


@pytest.mark.parametrize(
    "lists",
    [
        {
            "CMakeLists.txt": """cmake_minimum_required(VERSION 3.5)
project(old)
set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)
find_package(CUDA 8.0 REQUIRED)
find_package(Threads REQUIRED)
include_directories(${CUDA_INCLUDE_DIRS})
set(CUDA_NVCC_FLAGS ${CUDA_NVCC_FLAGS}; -gencode arch=compute_80,code=sm_80; -Xcompiler -fPIC)
cuda_add_library(kernels src/k.cu OPTIONS -DFROM_OPTIONS --maxrregcount 32)
add_executable(app main.cpp)
target_link_libraries(app kernels ${CUDA_LIBRARIES} cuda Threads::Threads)
"""
        },
        {
            "CMakeLists.txt": """cmake_minimum_required(VERSION 3.18)
project(outer VERSION 1.2 LANGUAGES CXX)
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER AND PROJECT_VERSION_MINOR EQUAL 2)
  enable_language(CUDA)
  add_subdirectory(src)
endif()
add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels)
""",
            "src/CMakeLists.txt": """project(inner CUDA)
find_package(CUDAToolkit)
add_library(kernels SHARED k.cu)
target_compile_features(kernels PUBLIC cuda_std_17)
target_compile_definitions(kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:FROM_OPTIONS>)
target_compile_options(kernels PRIVATE --extended-lambda "SHELL:-Xcudafe --diag_suppress=177"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<NOT:$<CONFIG:Debug>>>:-Xptxas=-v;-lineinfo>")
target_link_libraries(kernels PUBLIC CUDA::cudart_static CUDA::toolkit)
set_source_files_properties(k.cu PROPERTIES COMPILE_FLAGS "--use_fast_math -Xptxas -v")
set_target_properties(kernels PROPERTIES COMPILE_FLAGS --maxrregcount=32)
add_custom_target(code ALL COMMAND ${CMAKE_CUDA_COMPILER} -DFROM_OPTIONS -arch=sm_80 -fatbin -o k.fatbin
  ${CMAKE_CURRENT_SOURCE_DIR}/k.cu)
""",
        },
    ],
    ids=["FindCUDA", "nested projects"],
)
def test_other_shapes_of_cmake(tmp_path, lists):
    tree = migrated(tmp_path, {**lists, "src/k.cu": KERNEL, "main.cpp": MAIN})
    build_with_the_usual_rocm(tree, tool("cmake"), "-B", "amd", "-DUSE_HIP=ON")
    build_with_the_usual_rocm(tree, tool("cmake"), "--build", "amd")
    programs = [path for path in (tree / "amd").rglob("*") if path.name in ("app", "libkernels.so")]
    assert any(b"amdgcn-amd-amdhsa" in path.read_bytes() for path in programs)


@pytest.mark.parametrize(
    "makefile",
    [
        "app: k.cu main.c\n\t@nvcc -arch sm_80 -t4 -DFROM_OPTIONS k.cu main.c -o app\n",
        "include config.mk\nCC := $(CUDA_DIR)/bin/nvcc\napp: k.cu main.c\n\t$(CC) $(FLAGS) $^ -o $@ -lcuda\n",
        "NVCC := $(shell which /nowhere/bin/nvcc)\nifeq ($(NVCC),)\n$(error no nvcc)\nendif\n"
        "include config.mk\nCC = gcc\n"
        "app: k.o main.o\n\t$(CC) $^ -o $@ -L$(CUDA_DIR)/lib64 -lcudart -lstdc++\n"
        "k.o: k.cu\n\t$(NVCC) $(FLAGS) -c $<\nCFLAGS = -I$(CUDA_DIR)/include",
    ],
    ids=["literal", "in CC", "linked by gcc"],
)
def test_other_shapes_of_make(tmp_path, makefile):
    config = "CUDA_DIR = /nowhere/cuda\nFLAGS = -Xcompiler=-fPIC,-DFROM_OPTIONS --ptxas-options=-v -m64\n"
    sources = {"k.cu": KERNEL.replace("int run", 'extern "C" int run'), "main.c": MAIN}
    tree = make_files(tmp_path / "before", {"Makefile": makefile, "config.mk": config, **sources})
    planned = subprocess.run(["make", "-n"], cwd=tree, capture_output=True).stdout
    tree = migrated(tmp_path, snapshot(tree))
    assert subprocess.run(["make", "-n"], cwd=tree, capture_output=True).stdout == planned
    build_with_the_usual_rocm(tree, "make", "USE_HIP=1")
    assert is_for_amd(tree / "app")


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("Makefile", "# Generated by configure\nNVCC = nvcc\n", "it is generated"),
        ("CMakeLists.txt", "enable_language(CUDA)\n", "it has no project()"),
        ("CMakeLists.txt", "project(p CUDA)\nif(ROCM)\nenable_language(HIP)\nendif()\n", "a HIP build of its own"),
        ("CMakeLists.txt", "project(p CUDA\n", "invalid CMake"),
    ],
)
def test_a_build_that_is_not_understood_gets_a_snippet(tmp_path, name, text, reason):
    make_files(tmp_path, {name: text, "k.cu": KERNEL})
    output = portfix("migrate", "--vendor", cwd=tmp_path).out
    assert reason in output
    assert (tmp_path / name).read_text() == text
    assert os.path.exists(tmp_path / re.search(r"portfix_compat/hip\.\w+", output)[0])


@pytest.mark.parametrize(("source", "is_hooked"), [("src/k.hip", False), ("src/moved.hip", True)])
def test_a_hip_build_whose_sources_are_gone_does_not_count(tmp_path, source, is_hooked):
    top = "if(AMD)\nproject(p HIP)\ninclude(cmake/hip.cmake)\nelse()\nproject(p CUDA)\nendif()\n"
    files = {"CMakeLists.txt": top, "cmake/hip.cmake": "add_library(k src/k.hip)\n", source: KERNEL, "k.cu": KERNEL}
    portfix("migrate", cwd=make_files(tmp_path, files))
    assert ("USE_HIP" in (tmp_path / "CMakeLists.txt").read_text()) == is_hooked


def test_a_copy_of_another_project_gets_no_hook(tmp_path):
    part = "cmake_minimum_required(VERSION 3.21)\nproject(part CUDA)\n"
    top = "project(p CUDA)\nadd_subdirectory(own)\nadd_subdirectory(third_party/other)\n"
    parts = ["own/CMakeLists.txt", "third_party/other/CMakeLists.txt"]
    portfix("migrate", cwd=make_files(tmp_path, {"CMakeLists.txt": top, "k.cu": KERNEL, **dict.fromkeys(parts, part)}))
    assert ["USE_HIP" in (tmp_path / name).read_text() for name in parts] == [True, False]


def planned_for_amd(folder, *arguments):
    """What the HIP compiler and the host's would be asked, by the recipes of a Makefile."""
    echo = '#!/bin/sh\necho "${0##*/}" "$@"\n'
    job = """echo ' "clang-job" "-cc1" "-emit-obj" "-o" "/dev/null" "-x" "hip" "k.cu"' >&2\n"""
    touch = '#!/bin/sh\nfor word; do [ "$before" = -o ] && : >"$word"; before=$word; done\n'
    tools = make_files(folder.parent / "tools", {"hipcc": echo + job, "clang-job": touch, "g++": echo, "cc": echo})
    for path in tools.iterdir():
        path.chmod(0o755)
    return build(folder, "env", f"PATH={tools}:{os.environ['PATH']}", "make", "-s", "USE_HIP=1", *arguments)


@pytest.mark.parametrize(
    ("makefile", "wanted"),
    [
        ("NVCC=nvcc\nNVCC+=-DN=4\napp:\n\t$(NVCC) k.cu\n", r"hipcc .* -DN=4 .*-c -x hip k.cu"),
        ("NVCC=nvcc\nNVCC:=$(NVCC) -DN=4\napp:\n\t$(NVCC) k.cu\n", r"hipcc .* -DN=4 .*-c -x hip k.cu"),
        ("NVCC=$(PREP) nvcc\napp:\n\t$(NVCC) k.cu\n", r"hipcc .* -x hip k.cu"),
        ("TOP := $(dir $(lastword $(MAKEFILE_LIST)))\napp:\n\tnvcc $(TOP)k.cu\n", r"hipcc .* ./k.cu"),
        ("app:\n\tnvcc -c k.cu\n\t@g++ k.o -lcudart\n", r"g\+\+ -L\S+/lib64 k.o -lcudart"),
        ("LDFLAGS=-lcudart\napp: app.o\napp.o:\n\tnvcc -c k.cu\n", r"cc -L\S+/lib64 .* app.o"),
        (
            "app:\n\tnvcc -D N=4 -U M -L /x --std c++20 -O 3 -m 64 k.cu\n",
            r"(?s) -std=c\+\+20 .* -O3 .* -DN=4 -UM .*-x hip .*g\+\+ .* -L/x ",
        ),
        (
            "app:\n\tnvcc --library cublas -l=cufft -dlto --output-file a k.cu\n",
            r"g\+\+ .* -lcublas -lcufft .* -o a ",
        ),
        ("app:\n\tnvcc -Xcompiler -isystem,/x,/bigobj -c main.cpp -x cu\n", r" -isystem /x .*-c -x hip main.cpp"),
        ("app:\n\tnvcc -odir out -c k.cu\n", r" -o out/k.o"),
        ("app:\n\tnvcc -std=c++14 -c k.cu\n", r" -std=c\+\+14 (?!.* -std=).* -c "),
        ("app:\n\tnvcc -lib k.cu.o -o k.a && ar t k.a\n", r"^k.cu.o$"),
    ],
)
def test_a_recipe_keeps_its_meaning(tmp_path, makefile, wanted):
    tree = migrated(tmp_path, {"Makefile": makefile, "k.cu": KERNEL, "main.cpp": MAIN, "k.cu.o": "object"})
    assert re.search(wanted, planned_for_amd(tree))


def test_new_recipes_need_no_second_run_and_another_folder_can_build(tmp_path):
    tree = migrated(tmp_path, {"Makefile": "# Licence: none\nNVCC = nvcc\na:\n\t$(NVCC) a.cu\n", "k.cu": KERNEL})
    with open(tree / "Makefile", "a") as makefile:
        makefile.write("CUDACC = nvcc\nb:\n\tnvcc b.cu\n\t$(CUDACC) c.cu\n")
    assert portfix("migrate", "--dry-run", cwd=tree).raw == b""
    assert (tree / "Makefile").read_text().startswith("# Licence")
    make_files(tree / "out", dict.fromkeys(("a.cu", "b.cu", "c.cu"), ""))
    assert re.findall(r"hipcc .* (\w).cu", planned_for_amd(tree / "out", "-f", "../Makefile", "a", "b")) == list("abc")


def test_git_takes_the_whole_folder_whatever_it_ignores(tmp_path):
    tree = repository(tmp_path, {".gitignore": "*.cmake\n", "CMakeLists.txt": "project(p CUDA)\n", "k.cu": KERNEL})
    portfix("migrate", "--vendor", cwd=tree)
    git("add", "-A", cwd=tree)
    assert "portfix_compat/hip.cmake" in build(tree, "git", "ls-files")
