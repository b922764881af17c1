"""What projects expect of the headers of CUDA's libraries, beyond their functions' names."""

import subprocess

import pytest
from support.command import make_files
from support.compilers import TOOLCHAINS, hipcc, host_compiler, nvcc, passing, tool
from support.toolkit import printed, stand_in, toolkit_for_any_gpu

from portfix.toolkit import cuda, scripts
from portfix.toolkit.nvcc.clang import header_options

ONE_GPU = ["gfx942"]
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")
NVIDIAS_LIBRARIES = f"-I{TOOLCHAINS / 'cuda-library-headers'}"
FOR_C = """cuda.h cuda_runtime.h cuda_profiler_api.h cuda_fp16.h cuda_bf16.h cuComplex.h cublas_v2.h cublasLt.h curand.h
    cufftXt.h cusparse.h cusolverDn.h cusolverSp.h nvrtc.h nvml.h nvtx3/nvToolsExt.h math_constants.h"""
UNCHECKED_CALLS = """
void calls(CUcontext context, cublasHandle_t blas, cublasLtHandle_t* light, cufftHandle plan) {
  cublasMath_t mode;
  nvtxRangePushA("calls");
  cudaDeviceSynchronize();
  cudaProfilerStart();
  cuCtxSetCurrent(context);
  cublasGetMathMode(blas, &mode);
  cublasLtCreate(light);
  cufftXtSetGPUs(plan, 0, NULL);
  nvmlInit();
}
"""


def includes(headers):
    return "".join(f"#include <{header}>\n" for header in headers.split())


def host_syntax(folder, source, *options):
    return stand_in(folder, "-c", source, "-Xcompiler", "-fsyntax-only", *options, archs=ONE_GPU)


@pytest.mark.parametrize(
    ("compiler", "source"), [("gcc", "k.c"), ("g++", "k.cpp"), ("clang-22", "k.c"), ("clang++-22", "k.cpp")]
)
def test_the_headers_give_no_warnings_in_a_folder_that_is_not_the_systems(tmp_path, compiler, source):
    make_files(tmp_path, {source: includes(FOR_C) + UNCHECKED_CALLS})
    include = toolkit_for_any_gpu("hipcc-7.2") / "include"
    command = [tool(compiler), "-fsyntax-only", *STRICT, f"-I{include}", tmp_path / source]
    assert subprocess.run(command, capture_output=True, text=True).stderr == ""


def test_a_projects_own_attributes_still_warn(tmp_path):
    code = """#include <cuda_runtime.h>
[[nodiscard]] int checked();
[[deprecated("old")]] void old();
void f() { checked(); old(); }
"""
    said = host_syntax(make_files(tmp_path, {"k.cpp": code}), "k.cpp").log
    assert "nodiscard" in said
    assert "is deprecated: old" in said


DECLARED = """struct CUstream_st;
struct CUgraphExec_st;
struct CUctx_st;
struct cudaDeviceProp;
struct cublasContext;
typedef struct CUevent_st* cudaEvent_t;
int given(struct CUstream_st* stream, cudaEvent_t event, struct CUgraphExec_st* graph, struct CUctx_st* context,
          struct cudaDeviceProp* properties, struct cublasContext* blas);
"""
DEFINED = """#include "declared.h"
#include <cuda.h>
#include <cuda_runtime.h>
#include <cublas_v2.h>
int given(cudaStream_t stream, cudaEvent_t event, cudaGraphExec_t graph, CUcontext context,
          struct cudaDeviceProp* properties, cublasHandle_t blas) {
  return !stream + !event + !graph + !context + !blas + (properties ? properties->major : 1);
}
"""
CALLER = '#include "declared.h"\n#include <stdio.h>\nint main() { printf("%d", given(0, 0, 0, 0, 0, 0)); }\n'


@pytest.mark.parametrize("sources", [("main.c", "given.c"), ("main.cpp", "given.cu")])
def test_a_source_without_cudas_headers_can_declare_its_structs(tmp_path, sources):
    make_files(tmp_path, {"declared.h": DECLARED, sources[0]: CALLER, sources[1]: DEFINED})
    passing(stand_in(tmp_path, *sources, "-o", "app", archs=ONE_GPU))
    assert printed(tmp_path / "app", ONE_GPU) == "6"


def test_c_can_declare_a_stream_with_no_option_but_the_folder(tmp_path):
    code = "struct CUstream_st;\nvoid f(struct CUstream_st*);\n#include <cuda_runtime.h>\nvoid f(cudaStream_t s) {}\n"
    make_files(tmp_path, {"k.c": code})
    passing(
        host_compiler(tmp_path / "k.c", "-x", "c", "-fsyntax-only", f"-I{toolkit_for_any_gpu('hipcc-7.2')}/include")
    )


def test_handles_have_types_of_their_own_and_functions_are_plain(tmp_path):
    code = """#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusolverSp.h>
#include <cusparse.h>
#include <memory>
namespace blas { using ::cublasSgemm; using ::cublasDestroy; using ::cusolverDnSgetrf; }
struct Destroy {
  void operator()(cublasHandle_t handle) { blas::cublasDestroy(handle); }
  void operator()(cusparseHandle_t handle) { cusparseDestroy(handle); }
  void operator()(cusparseMatDescr_t matrix) { cusparseDestroyMatDescr(matrix); }
  void operator()(cusolverDnHandle_t handle) { cusolverDnDestroy(handle); }
  void operator()(cusolverSpHandle_t handle) { cusolverSpDestroy(handle); }
};
std::unique_ptr<cublasContext, Destroy> made() {
  cublasContext* handle;
  cublasCreate(&handle);
  return std::unique_ptr<cublasContext, Destroy>(handle);
}
auto product = &cublasSgemm;
decltype(cublasDgemm)* other_product = cublasDgemm;
cusparseStatus_t (*destroy)(cusparseHandle_t) = cusparseDestroy;
"""
    make_files(tmp_path, {"k.cpp": code})
    passing(nvcc(tmp_path / "k.cpp", NVIDIAS_LIBRARIES))
    passing(host_syntax(tmp_path, "k.cpp"))


def test_c_can_call_the_first_api_of_cublas(tmp_path):
    code = """#include <cublas.h>
float f(float* a) {
  cublasInit();
  cublasSgemm('n', 't', 1, 1, 1, 1.f, a, 1, a, 1, 0.f, a, 1);
  return cublasGetError() == CUBLAS_STATUS_SUCCESS ? cublasSdot(1, a, 1, a, 1) : 0;
}
"""
    passing(host_syntax(make_files(tmp_path, {"k.c": code}), "k.c", "-Xcompiler", "-Werror"))


def test_names_that_cuda_13_dropped_are_known():
    assert cuda.lookup("cusparseScsrsv2_solve").hip == "hipsparseScsrsv2_solve"
    assert cuda.lookup("cudaMemAdvise_v2").hip == "hipMemAdvise_v2"


THRUST_ON_THE_HOST = """#include <thrust/detail/type_traits.h>
#include <thrust/detail/reference.h>
#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/scan.h>
#include <cstdio>
static_assert(THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA, "");
using namespace std;
typedef float real;
real is_not_that_of_complex;
int main() {
  thrust::host_vector<int> numbers(3, 5);
  thrust::inclusive_scan(thrust::host, numbers.begin(), numbers.end(), numbers.begin());
  printf("%d", numbers[2]);
}
"""
THRUST_ON_THE_GPU = """#include <thrust/execution_policy.h>
#if THRUST_DEVICE_SYSTEM != THRUST_DEVICE_SYSTEM_CUDA || THRUST_DEVICE_COMPILER != THRUST_DEVICE_COMPILER_NVCC
#error
#endif
auto policy = thrust::cuda::par.on(0);
auto same_policy = thrust::system::cuda::par;
#include <thrust/system/cuda/detail/util.h>
void wait() { thrust::cuda_cub::throw_on_error(cudaStreamSynchronize(thrust::cuda_cub::stream(policy)), "waiting"); }
"""


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
def test_thrust_serves_host_sources(tmp_path, compiler):
    make_files(tmp_path, {"main.cpp": THRUST_ON_THE_HOST})
    passing(
        stand_in(
            tmp_path, "-isystem", "/usr/local/cuda/include", "main.cpp", "-o", "app", compiler=compiler, archs=ONE_GPU
        )
    )
    assert printed(tmp_path / "app", ONE_GPU) == "15"


def test_thrust_has_its_cuda_system(tmp_path):
    make_files(tmp_path, {"k.cu": THRUST_ON_THE_GPU})
    options = ("-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CUDA", *header_options(scripts.installed()))
    passing(hipcc("hipcc-7.2", tmp_path / "k.cu", *options, mode=("-fsyntax-only", "--cuda-host-only")))


NVML = r"""#include <nvml.h>
#include <stdio.h>
#define SHOW(call) printf("%s, ", nvmlErrorString(call))
int main(void) {
  unsigned count = 0, degrees = 0, milliwatts = 0, other = 0;
  char name[NVML_DEVICE_NAME_BUFFER_SIZE];
  nvmlDevice_t device, same;
  nvmlPciInfo_t pci;
  nvmlMemory_t memory;
  nvmlGpuFabricInfo_t fabric;
  SHOW(nvmlDeviceGetCount(&count));
  SHOW(nvmlInit());
  SHOW(nvmlDeviceGetHandleByIndex(99, &device));
  int failures = nvmlDeviceGetCount(&count) + nvmlDeviceGetHandleByIndex(0, &device);
  failures += nvmlDeviceGetPciInfo(device, &pci) + nvmlDeviceGetMemoryInfo(device, &memory);
  failures += nvmlDeviceGetHandleByPciBusId(pci.busId, &same) + (same != device);
  failures += nvmlDeviceGetUUID(device, name, sizeof name) + nvmlDeviceGetHandleByUUID(name, &same);
  failures += nvmlDeviceGetName(device, name, sizeof name) + (memory.total < memory.free || !memory.free);
  failures += nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &degrees);
  failures += nvmlDeviceGetPowerUsage(device, &milliwatts);
  SHOW(nvmlDeviceGetName(device, name, 2));
  SHOW(nvmlDeviceGetFanSpeed(device, &other));
  SHOW(nvmlDeviceGetGpuFabricInfo(device, &fabric));
  printf("%d %u %x %u %u", failures, count, pci.pciDeviceId, degrees, milliwatts);
  return nvmlShutdown();
}
"""
FILES_OF_THE_DRIVER = {
    "vendor": "0x1002\n",
    "device": "0x74a1\n",
    "hwmon/hwmon3/temp2_input": "41000\n",
    "hwmon/hwmon3/power1_input": "135000000\n",
}


def test_nvml_answers_what_it_can_and_says_so_of_the_rest(tmp_path):
    make_files(tmp_path, {"main.c": NVML})
    make_files(tmp_path / "pci" / "0000:00:00.0", FILES_OF_THE_DRIVER)
    folder = f'-DPORTFIX_PCI_DEVICES="{tmp_path}/pci"'
    passing(stand_in(tmp_path, folder, "main.c", "-lnvidia-ml", "-o", "app", archs=ONE_GPU))
    statuses = "Uninitialized, Success, Invalid Argument, Insufficient Size, Not Supported, Not Supported"
    assert printed(tmp_path / "app", ONE_GPU) == f"{statuses}, 0 1 74a11002 41 135000"
