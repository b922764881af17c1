"""CMake, Ninja, Meson, autoconf and ccache, each with the real tool. All compile the same tiny source."""

import os
import re
import shutil
from functools import cache

import pytest
from support.command import make_files
from support.compilers import tool
from support.emulated import emulated
from support.toolkit import shell, variables

from portfix.toolkit import scripts
from portfix.toolkit.nvcc import setup

installed = cache(scripts.installed)

SOURCE = """#include <stdio.h>
__global__ void put(int* p) {
#ifdef __CUDA_ARCH__
  *p = 1;
#endif
}
int main() {
  int* p;
  cudaMallocManaged(&p, 4), put<<<1, 1>>>(p), cudaDeviceSynchronize();
#ifndef __CUDA_ARCH__
  printf("%d", *p + 10);
#endif
}
"""
PROGRAM = "add_executable(app k.cu)\nset_target_properties(app PROPERTIES CUDA_ARCHITECTURES OFF)\n"
TARGETS = "cudart cudart_static cuda_driver cublas cublasLt cufft_static_nocallback curand cusolver cusparse nvrtc nvml"
QUESTIONS = f"""
include(CheckLanguage)
check_language(CUDA)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
find_package(Thrust 2 REQUIRED CONFIG)
find_package(CCCL REQUIRED)
thrust_create_target(Thrust)
include(CheckLibraryExists)
check_library_exists(CUDA::cudart cudaMalloc "" HAS_MALLOC)
if(NOT HAS_MALLOC)
  message(SEND_ERROR "cudaMalloc was not found")
endif()
find_path(CUB cub/version.cuh HINTS ${{CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}} NO_DEFAULT_PATH REQUIRED)
foreach(name {TARGETS} nvJitLink nvrtc_static nvptxcompiler_static bin2c)
  get_target_property(place CUDA::${{name}} IMPORTED_LOCATION)
  if(NOT place MATCHES /toolkits/)
    message(SEND_ERROR "${{name}} is ${{place}}")
  endif()
endforeach()
foreach(architectures native all all-major)
  add_executable(${{architectures}}-app k.cu)
  set_target_properties(${{architectures}}-app PROPERTIES CUDA_ARCHITECTURES ${{architectures}})
  target_link_libraries(${{architectures}}-app Thrust CCCL::CUB)
endforeach()
message(STATUS "<${{CMAKE_CUDA_ARCHITECTURES_NATIVE}} ${{CUDAToolkit_VERSION}} ${{CMAKE_CUDA_HOST_COMPILER_ID}}>")
"""


@pytest.fixture(autouse=True)
def _rocm(monkeypatch, tmp_path):
    for name, value in variables(archs=["gfx942"]).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "ccache"))


def enter_the_toolkit(monkeypatch):
    """Sets the variables of `portfix build`, without the cost of its verdict."""
    for name, value in setup.environment_for(setup.set_up(installed(), os.environ), os.environ).items():
        monkeypatch.setenv(name, value)


def project(folder, lists, hooked=True):
    hook = f"include({installed()}/hip.cmake)\n" if hooked else ""
    return make_files(
        folder, {"k.cu": SOURCE, "CMakeLists.txt": f"cmake_minimum_required(VERSION 3.21)\n{hook}{lists}"}
    )


def gpus_of(path):
    return {name.decode() for name in re.findall(rb"amdhsa--(gfx\w+)", path.read_bytes())}


def test_the_oldest_cmake_keeps_its_cache_and_rebuilds_for_another_gpu(tmp_path):
    cmake = tool("cmake-3.21")
    tree = project(tmp_path / "my tree", f"project(p CUDA)\n{PROGRAM}")
    shell(f"{cmake} -B b -DKEPT=yes && {cmake} --build b", tree)
    assert gpus_of(tree / "b" / "app") == {"gfx942"}
    assert "Building" not in shell(f"env -u HIP_ARCH -u HIPCC {cmake} b && {cmake} --build b", tree)
    shell(f"{cmake} b -DCMAKE_HIP_ARCHITECTURES=gfx1100 && {cmake} --build b", tree)
    assert gpus_of(tree / "b" / "app") == {"gfx1100"}
    assert "KEPT:UNINITIALIZED=yes" in (tree / "b" / "CMakeCache.txt").read_text()


def test_a_program_in_c_links_with_a_shared_library_of_kernels(tmp_path):
    lists = (
        "project(p C CUDA)\nadd_library(k SHARED k.cu)\nset_target_properties(k PROPERTIES CUDA_ARCHITECTURES OFF)\n"
    )
    lists += "add_executable(app empty.c)\ntarget_link_libraries(app k)\ninstall(TARGETS k app)\n"
    tree = make_files(project(tmp_path, lists), {"empty.c": ""})
    cmake = tool("cmake")
    shell(f"{cmake} -B b && {cmake} --build b && {cmake} --install b --prefix installed", tree)
    assert emulated(tree / "b" / "app").stdout == "11"


def test_a_ninja_build_follows_the_gpu_that_portfix_build_is_given(tmp_path):
    project(tmp_path, f"project(p CUDA)\n{PROGRAM}", hooked=False)
    ninja = tool("ninja")
    shell(f"portfix build -- sh -c 'cmake -G Ninja -B b -DKEPT=yes && {ninja} -C b'", tmp_path)
    shell(f"HIP_ARCH=gfx1100 portfix build -- {ninja} -C b", tmp_path)
    assert gpus_of(tmp_path / "b" / "app") == {"gfx1100"}
    assert "no work to do" in shell(f"env -u HIP_ARCH portfix build -- {ninja} -C b", tmp_path)
    assert "KEPT:UNINITIALIZED=yes" in (tmp_path / "b" / "CMakeCache.txt").read_text()


def test_the_newest_cmake_finds_what_a_real_toolkit_has(tmp_path):
    cmake = tool("cmake-newest")
    project(tmp_path, f"project(p C CXX)\nset(CMAKE_CUDA_COMPILER /usr/local/cuda/bin/nvcc)\n{QUESTIONS}")
    assert "<80-real 12.4.0 GNU>" in shell(f"{cmake} -B b", tmp_path)
    assert "<75-real 12.8.0 GNU>" in shell(f"{cmake} b -DPORTFIX_CUDA_VERSION=12.8 -DPORTFIX_CAPABILITY=75", tmp_path)


def test_a_cmake_folder_outlives_the_cache_and_refuses_nvidia(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    source = shutil.copytree(installed(), tmp_path / "copy")
    hook = f"if(USE_HIP)\ninclude({source}/hip.cmake)\nendif()\n"
    project(tmp_path, f"{hook}project(p CUDA)\nadd_custom_target(ask ALL ${{CMAKE_CUDA_COMPILER}} -V)\n", hooked=False)
    shell(f"{tool('cmake')} -B b -DUSE_HIP=ON && rm -r cache", tmp_path)
    assert "from portfix" in shell("cmake --build b", tmp_path)
    assert "configured with USE_HIP" in shell("! cmake b -DUSE_HIP=OFF 2>&1", tmp_path)


@pytest.mark.parametrize("meson", ["meson", "meson-newest"])
def test_meson(tmp_path, monkeypatch, meson):
    lists = "project('p', 'cuda')\nexecutable('app', 'k.cu', dependencies: dependency('cuda', modules: ['cudart']))\n"
    make_files(tmp_path, {"k.cu": SOURCE, "meson.build": lists})
    configure = f"{tool(meson)} setup --buildtype=plain --warnlevel=0 b"
    enter_the_toolkit(monkeypatch)
    shell(f"export CCACHE_DISABLE=1; {configure} && ninja -C b", tmp_path)
    assert emulated(tmp_path / "b" / "app", arch="gfx942").stdout == "11"


def test_autoconf_finds_the_functions_that_the_toolkit_has(tmp_path, monkeypatch):
    checks = """AC_INIT([p], [1])
AC_CHECK_LIB([cudart], [cudaNoSuchCall], [AC_MSG_ERROR([found a call that is not there])])
AC_CHECK_LIB([cuda], [cuInit], [:], [AC_MSG_ERROR([no driver])])
AC_SEARCH_LIBS([cudaMalloc], [cudart], [], [AC_MSG_ERROR([no runtime])])
AC_PATH_PROG([NVCC], [nvcc])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""
    makefile = "SHELL = @SHELL@\napp: k.cu\n\t@NVCC@ -c k.cu\n\t@CC@ k.o /opt/cuda/lib64/libcudart_static.a -o app\n"
    make_files(tmp_path, {"k.cu": SOURCE, "configure.ac": checks, "Makefile.in": makefile})
    enter_the_toolkit(monkeypatch)
    shell(f"{tool('autoconf')} && ./configure && make", tmp_path)
    assert emulated(tmp_path / "app", arch="gfx942").stdout == "11"


@pytest.mark.usefixtures("overlay")
def test_ccache_returns_an_object_only_for_the_same_code_and_gpu(tmp_path):
    """One toolkit serves all GPUs here, so ccache cannot tell them apart by the compiler's date."""
    ccache = tool("ccache")
    nvcc = setup.set_up(installed(), os.environ | {"HIP_ARCH": ""}) / "bin" / "nvcc"

    def compiled(source, gpu="gfx942"):
        make_files(tmp_path, {"k.cu": source})
        shell(f"touch -d yesterday k.cu; HIP_ARCH={gpu} {ccache} {nvcc} -c k.cu -o k.o && {nvcc} k.o", tmp_path)
        return emulated(tmp_path / "a.out", arch=gpu).stdout

    assert compiled(SOURCE) == compiled(SOURCE) == compiled(SOURCE, "gfx1100") == "11"
    assert "preprocessed_cache_hit\t1" in shell(f"{ccache} --print-stats", tmp_path)
    assert gpus_of(tmp_path / "k.o") == {"gfx1100"}
    assert compiled(SOURCE.replace("p = 1", "p = 2")) == "12"
    assert compiled(SOURCE.replace("+ 10", "+ 20")) == "21"


def test_ccache_may_stand_in_for_the_host_compiler(tmp_path, monkeypatch):
    make_files(tmp_path, {"h.cpp": "#include <cuda_runtime.h>\n"})
    (tmp_path / "links").mkdir()
    (tmp_path / "links" / "g++").symlink_to(tool("ccache"))
    monkeypatch.setenv("PATH", str(tmp_path / "links"), prepend=os.pathsep)
    enter_the_toolkit(monkeypatch)
    shell("timeout 120 make h.o", tmp_path)
    assert "cache_miss\t1" in shell("ccache --print-stats", tmp_path)
