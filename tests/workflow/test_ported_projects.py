"""In a project that supports ROCm already, findings follow its own build and its own header of aliases."""

import json

import pytest
from support.command import findings, make_files, portfix
from support.compilers import hipcc, nvcc, passing

PTX = '#include "ampere.h"\n__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }\n'
SOURCES = {"ampere.cu": PTX, "ampere.h": '__device__ void f() { asm("wgmma.fence.sync.aligned;"); }\n', "both.cu": ""}
ALIASES = """#pragma once
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define cudaError_t hipError_t
#define cudaFree    hipFree
#define cudaMalloc  hipMalloc
#define cudaMemcpy  hipMemcpy
#define cudaSuccess hipSuccess
#define cudaDeviceSetLimit(limit, value) hipSuccess
#endif
"""


def reported(folder, *options):
    return {item["path"] for item in findings(folder, *options)}


@pytest.mark.parametrize(
    ("name", "script", "is_left_out"),
    [
        ("CMakeLists.txt", "if(WITH_HIP)\nadd_library(a both.cu)\nelse()\nadd_library(a ampere.cu)\nendif()", True),
        ("CMakeLists.txt", "if(BUILD_CUDA)\nset(S ampere.cu)\nelseif(BUILD_HIP)\nset(S both.cu)\nendif()", True),
        ("CMakeLists.txt", "if(BUILD_CUDA)\nset(S ampere.cu)\nelseif(BUILD_HIP)\nfile(GLOB S *.cu)\nendif()", False),
        ("CMakeLists.txt", "if(USE_CUDA)\nset(S ampere.cu)\nendif()", False),
        ("CMakeLists.txt", "if(USE_HIP AND FAST)\nset(S both.cu)\nelse()\nset(S ampere.cu)\nendif()", False),
        ("setup.py", 'import torch\nall = ["both.cu"]\nif not torch.version.hip:\n    all += ["ampere.cu"]', True),
        ("setup.py", 'import torch\nif not torch.version.hip:\n    all = ["ampere.cu"]', False),
    ],
)
def test_what_is_built_for_cuda_alone_is_left_out(tmp_path, name, script, is_left_out):
    make_files(tmp_path, {**SOURCES, name: f"{script}\n"})
    assert reported(tmp_path) == (set() if is_left_out else {"ampere.cu", "ampere.h"})


def test_the_user_hears_of_it_and_can_overrule_it(tmp_path):
    make_files(tmp_path, {**SOURCES, "CMakeLists.txt": "if(NOT USE_ROCM)\nset(S ampere.cu)\nelseif(HIP)\nendif()\n"})
    assert "Left out 2 files that AMD does not compile, going by CMakeLists.txt" in portfix("check", cwd=tmp_path).err
    assert reported(tmp_path, "ampere.cu") == {"ampere.cu"}
    assert reported(tmp_path, "--config", "follow-build=false") == {"ampere.cu", "ampere.h"}


def test_compile_commands_give_the_files_and_the_macros(tmp_path):
    make_files(tmp_path, {**SOURCES, "both.cu": '#ifndef PORTABLE\n__device__ void f() { asm("exit;"); }\n#endif\n'})
    assert "both.cu" in reported(tmp_path)
    entry = {"directory": str(tmp_path), "file": "both.cu", "command": "hipcc -DPORTABLE -c both.cu"}
    make_files(tmp_path, {"build/compile_commands.json": json.dumps([entry])})
    assert reported(tmp_path) == set()


def test_what_the_build_supplies_is_no_finding(tmp_path):
    make_files(tmp_path, {"k.cpp": "#ifdef __HIP_PLATFORM_HCC__\n#include <hipfft.h>\n#endif\n"})
    assert len(findings(tmp_path)) == 2
    script = 'macros = [("__HIP_PLATFORM_HCC__", "1")]\nfolders = [join(rocm, "include", "hipfft")]\n'
    assert findings(make_files(tmp_path, {"setup.py": script})) == []


def test_a_missing_alias_joins_the_projects_own(tmp_path):
    code = """#include <cuda_runtime.h>
#include "names.h"
cudaError_t start(void** p) { cudaDeviceSetLimit(cudaLimitStackSize, 1); return cudaMallocManaged(p, 4); }
"""
    path = make_files(tmp_path, {"names.h": ALIASES, "k.cu": code}) / "k.cu"
    assert not hipcc("hipcc-6.4", path, mode=("-fsyntax-only",)).ok
    assert "Fixed 2 problems" in portfix("apply", cwd=tmp_path).out
    added = "#define cudaMallocManaged hipMallocManaged\n#define cudaMemcpy"
    assert (tmp_path / "names.h").read_text() == ALIASES.replace("#define cudaMemcpy", added)
    passing(hipcc("hipcc-6.4", path, mode=("-fsyntax-only",)))
    passing(nvcc(path))


@pytest.mark.parametrize(
    ("body", "lacking", "having"),
    [
        ("*out = float(*(__hip_fp8_e4m3*)out);", "gfx942", "gfx950"),
        ("*out = float(*(__hip_fp8_e4m3_fnuz*)out);", "gfx950", "gfx942"),
        ("V<float, 4> c = {}; *out = __builtin_amdgcn_mfma_f32_4x4x1f32(1, 1, c, 0, 0, 0)[0];", "gfx1100", "gfx90a"),
        (
            "V<_Float16, 16> a = {}; V<float, 8> c = {};"
            " *out = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, a, c)[0];",
            "gfx1201",
            "gfx1100",
        ),
    ],
)
def test_what_one_gpu_lacks_is_reported_for_that_one(tmp_path, body, lacking, having):
    head = "#include <hip/hip_runtime.h>\n" + "#include <hip/hip_fp8.h>\n" * ("fp8" in body)
    head += "template <class T, int n> using V = T __attribute__((ext_vector_type(n)));\n"
    path = make_files(tmp_path, {"k.hip": f"{head}__global__ void k(float* out) {{ {body} }}\n"}) / "k.hip"
    for gpu in (lacking, having):
        compiles = hipcc("hipcc-7.2", path, arch=gpu, mode=("--cuda-device-only", "-S", "-o", "-")).ok
        assert (compiles, not findings(tmp_path, "--arch", gpu)) == (gpu == having,) * 2
