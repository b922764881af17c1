"""The toolkit's runtime calls wait where CUDA's do, and stop a program at what only NVIDIA can do."""

import os
import re
import subprocess

import pytest
from support.command import make_files, portfix
from support.compilers import passing, tool
from support.emulated import emulated
from support.toolkit import stand_in

from portfix.toolkit import cuda

# Each copies between `memory` and the device.
COPIES = {
    "cudaMemcpyAsync": "gpu, memory, 4, cudaMemcpyHostToDevice",
    "cudaMemcpy2DAsync": "memory, 4, gpu, 4, 4, 1, cudaMemcpyDefault",
    "cudaMemcpy3DAsync": "volume(memory)",
    "cudaMemcpyPeerAsync": "gpu, 0, memory, 0, 4",
    "cudaMemcpyToSymbolAsync": "(const void*)&symbol, memory, 4, 0, cudaMemcpyHostToDevice",
    "cudaMemcpyFromSymbolAsync": "memory, (const void*)&symbol, 4, 0, cudaMemcpyDeviceToHost",
    "cuMemcpyAsync": "gpu, memory, 4",
    "cuMemcpyHtoDAsync": "gpu, memory, 4",
    "cuMemcpyDtoHAsync": "memory, gpu, 4",
    "cuMemcpy2DAsync": "driver_area(memory)",
    "cuMemcpy3DAsync": "driver_volume(memory)",
    "cublasSetVectorAsync": "1, 4, memory, 1, gpu, 1",
    "cublasGetVectorAsync": "2, 1, gpu, 2, memory, 2",
    "cublasSetMatrixAsync": "1, 1, 4, memory, 1, gpu, 1",
    "cublasGetMatrixAsync": "1, 1, 4, gpu, 1, memory, 1",
}
# Only C++ has the toolkit's arrays.
COPIES_OF_ARRAYS = {
    "cudaMemcpy2DToArrayAsync": "array, 0, 0, memory, 4, 4, 1, cudaMemcpyHostToDevice",
    "cudaMemcpy2DFromArrayAsync": "memory, 4, array, 0, 0, 4, 1, cudaMemcpyDeviceToHost",
    "cudaMemcpyToArrayAsync": "array, 0, 0, memory, 4, cudaMemcpyHostToDevice",
    "cudaMemcpyFromArrayAsync": "memory, array, 0, 0, 4, cudaMemcpyDeviceToHost",
    "cuMemcpyHtoAAsync": "array, 0, memory, 4",
    "cuMemcpyAtoHAsync": "memory, array, 0, 4",
}
WITHIN_THE_DEVICE = {"cuMemcpyDtoDAsync"}

# It has its own versions of HIP's copies, which do nothing, and counts the waits.
COUNTS_WAITS = """
#include <cublas_v2.h>
#include <cuda.h>
#include <stdio.h>
static int waits, symbol;
static void* gpu;
static cudaArray_t array;
hipError_t hipStreamSynchronize(hipStream_t stream) { ++waits; return hipSuccess; }
#define SUCCEEDS(name) int fake_##name(void) __asm__(#name); int fake_##name(void) { return 0; }
SUCCEEDS(hipMemcpyPeerAsync) SUCCEEDS(hipMemcpyToSymbolAsync) SUCCEEDS(hipMemcpyFromSymbolAsync)
SUCCEEDS(hipMemcpy3DAsync) SUCCEEDS(hipMemcpyParam2DAsync) SUCCEEDS(hipDrvMemcpy3DAsync)
static cudaMemcpy3DParms* volume(void* memory) {
  static cudaMemcpy3DParms copy;
  copy.srcPtr.ptr = memory;
  return &copy;
}
static CUDA_MEMCPY2D* driver_area(void* memory) {
  static CUDA_MEMCPY2D copy;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = memory;
  return &copy;
}
static CUDA_MEMCPY3D* driver_volume(void* memory) {
  static CUDA_MEMCPY3D copy;
  copy.srcMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = memory;
  return &copy;
}
#define TRY(name, ...) waits = 0; if (name(__VA_ARGS__, 0) == 0) printf("%s %d\\n", #name, waits);
static void copy_all(void* memory) {
CALLS
}
int main(void) {
  int pageable;
  void* pinned;
  cudaMalloc(&gpu, 4);
  cudaHostAlloc(&pinned, 4, 0);
#ifdef __cplusplus
  const cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
  cudaMallocArray(&array, &format, 1, 1);
#endif
  copy_all(&pageable);
  copy_all(pinned);
}
"""

STOPS = r"""
#include <cuda.h>
#include <nvrtc.h>
#include <string>
__global__ void tiles(int* out) {
  __shared__ volatile int tile[4096];
  tile[threadIdx.x] = 1;
  *out = tile[*out];
}
void load_from_nvrtc(const char* source) {
  nvrtcProgram program;
  size_t size;
  CUmodule module;
  nvrtcCreateProgram(&program, source, "k.cu", 0, 0, 0);
  nvrtcCompileProgram(program, 0, 0);
  nvrtcGetPTXSize(program, &size);
  std::string code(size, 0);
  nvrtcGetPTX(program, &code[0]);
  cuModuleLoadData(&module, code.c_str());
}
void make_texture(cudaArray_t array, cudaResourceViewFormat format) {
  cudaResourceDesc resource = {cudaResourceTypeArray, {array}};
  cudaResourceViewDesc view = {format, 4, 4};
  cudaTextureDesc how = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &how, &view);
}
int main(int, char** given) {
  const std::string what = given[1];
  CUmodule module;
  CUfunction function;
  CUlinkState link;
  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<uint2>();
  cudaMallocArray(&array, &format, 1, 1);
  void* of_a_graphics_api[16] = {};
  if (what == "load") cuModuleLoad(&module, given[2]);
  if (what == "link") {
    cuLinkCreate(0, 0, 0, &link);
    for (char** path = given + 2; *path; ++path) cuLinkAddFile(link, CU_JIT_INPUT_PTX, *path, 0, 0, 0);
  }
  if (what == "nvrtc") load_from_nvrtc(given[2]);
  if (what == "compressed") make_texture(array, cudaResViewFormatUnsignedBlockCompressed1);
  if (what == "graphics") cudaMemcpyToArray((cudaArray_t)of_a_graphics_api, 0, 0, &array, 4, cudaMemcpyDefault);
  if (what == "grant") cudaFuncSetAttribute(tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, atoi(given[2]));
  if (what == "cooperative") cudaLaunchCooperativeKernel(tiles, 1, 1, 0, 90000);
  cudaGetFuncBySymbol(&function, (const void*)tiles);
  if (what == "driver") cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 90000, 0, 0, 0);
}
"""


def asynchronous_copies():
    functions = (name for name in cuda.names().values() if name.kind == "function")
    supplied = (name.cuda for name in functions if name.hip or name.cuda in {*cuda.adapted(), *COPIES_OF_ARRAYS})
    return [name for name in supplied if re.search("(Memcpy|etVector|etMatrix).*Async", name)]


@pytest.mark.parametrize("source", ["main.c", "main.cpp"])
def test_every_asynchronous_copy_waits_for_pageable_memory_and_for_no_other(tmp_path, source):
    left_out = {*WITHIN_THE_DEVICE, *COPIES_OF_ARRAYS} if source == "main.c" else WITHIN_THE_DEVICE
    names = [name for name in asynchronous_copies() if name.removesuffix("_v2") not in left_out]
    arguments = COPIES | COPIES_OF_ARRAYS
    calls = "\n".join(f"TRY({name}, {arguments[name.removesuffix('_v2')]})" for name in names)
    make_files(tmp_path, {source: COUNTS_WAITS.replace("CALLS", calls)})
    passing(stand_in(tmp_path, source, "-lcuda"))
    done = emulated(tmp_path / "a.out", arch="gfx942")
    assert done.stdout.splitlines() == [f"{name} {waits}" for waits in (1, 0) for name in names], done.stderr
    assert len(names) >= len(COPIES)


@pytest.fixture(scope="module")
def stopping(tmp_path_factory):
    folder = make_files(tmp_path_factory.mktemp("stopping"), {"main.cu": STOPS, "k.cu": "__global__ void k() {}\n"})
    passing(stand_in(folder, "main.cu", "-lcuda", "-lnvrtc", archs=["gfx942"]))
    passing(stand_in(folder, "-ptx", "k.cu", "-o", "amd.ptx", archs=["gfx942"]))
    passing(stand_in(folder, "-ptx", "k.cu", "-o", "other.ptx", archs=["gfx1100"]))
    for kind in ("ptx", "cubin", "fatbin"):
        subprocess.run([tool("nvcc"), f"-{kind}", "k.cu", "-o", f"nvidia.{kind}"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["load", "nvidia.ptx"], "loads PTX"),
        (["load", "nvidia.cubin"], "loads a cubin"),
        (["load", "nvidia.fatbin"], "loads a fatbin"),
        (["load", "other.ptx"], "code for another GPU"),
        (["link", "nvidia.ptx"], "loads PTX"),
        (["link", "amd.ptx", "amd.ptx"], "links several pieces"),
        (["nvrtc", '__global__ void k(int* x) { asm("mov.u32 %0, %%laneid;" : "=r"(*x)); }'], "%laneid"),
        (["compressed"], "block-compressed"),
        (["graphics"], "graphics API"),
        (["grant", "60000"], "76384 bytes of shared memory"),
        (["cooperative"], "90000 bytes of shared memory"),
        (["driver"], "90000 bytes of shared memory"),
    ],
)
def test_what_only_nvidia_can_do_stops_the_program(stopping, arguments, cause):
    done = emulated("./a.out", *arguments, arch="gfx942", cwd=stopping)
    assert done.returncode != 0
    assert cause in done.stderr


@pytest.mark.parametrize("arguments", [["load", "amd.ptx"], ["load", "absent"], ["load", "k.cu"], ["grant", "90000"]])
def test_a_program_goes_on_after_an_error_that_it_may_expect(stopping, arguments):
    assert emulated("./a.out", *arguments, arch="gfx942", cwd=stopping).returncode == 0


def test_nvrtc_says_what_to_set_where_the_toolkit_is_gone(stopping):
    done = emulated("env", f"PORTFIX_TOOLKIT={os.devnull}", "./a.out", "nvrtc", "", arch="gfx942", cwd=stopping)
    assert done.returncode != 0
    assert "Set PORTFIX_TOOLKIT" in done.stderr


def test_nvrtc_takes_a_kernel_that_was_fixed_for_hiprtc(stopping, tmp_path):
    kernel = "__global__ void k(int* p) { *p = __shfl_sync(0xffffffff, *p, 1); }\n"
    make_files(tmp_path, {"k.cpp": f'void f() {{ nvrtcCreateProgram(&p, R"(\n{kernel})", 0, 0, 0, 0); }}\n'})
    portfix("apply", cwd=tmp_path)
    fixed = re.search(r'(?s)R"\((.*)\)"', (tmp_path / "k.cpp").read_text())[1]
    assert "// End of portfix_warp.h" in fixed
    done = emulated("./a.out", "nvrtc", fixed, arch="gfx942", cwd=stopping)
    assert done.returncode == 0, done.stderr


def test_c_cannot_make_a_texture(tmp_path):
    make_files(tmp_path, {"k.c": "#include <cuda_runtime.h>\nvoid f(void) { cudaCreateTextureObject(0, 0, 0, 0); }\n"})
    assert "can only be made in C++" in stand_in(tmp_path, "-c", "k.c").log
