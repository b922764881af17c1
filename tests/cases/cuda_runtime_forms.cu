// CUDA's overloads, default arguments and implicit includes. There is deliberately no #include of the runtime.
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_profiler_api.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <math_constants.h>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#include <nvtx3/nvToolsExt.h>
#include "device_launch_parameters.h"

namespace cg = cooperative_groups;
__constant__ float table[4];
struct cudaGraphicsResource* shared_buffer;
enum cudaMemcpyKind direction;
struct cudaDeviceProp properties;
CUresult status = CUDA_SUCCESS, other = CUDA_ERROR_INVALID_VALUE;
static_assert(cuda::std::is_same<cuda::std::int32_t, int>::value, "");

__global__ void kernel(float* p, const __grid_constant__ int n) {
  register float x = __ldcs(p) + CUDART_PI_F + umin(n, 2u) + __dp4a(n, n, n);
  x = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), x, cg::plus<float>());
  if (!isfinite(x)) __trap();
  __stcs(p, x + __bfloat162float(*(nv_bfloat16*)p) + __half2float(*(half*)p));
}

const char* name_of(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return "fine";
    case cudaErrorInvalidPtx: return "ptx";
    case cudaErrorMisalignedAddress: return "alignment";
    case cudaErrorIllegalInstruction: return "instruction";
    default: return cudaGetErrorName(error);
  }
}

void memory(cudaStream_t stream, size_t n) {
  float *host, *device;
  size_t pitch;
  int narrowed[] = {n, 2};
  cudaMallocHost(&host, n, cudaHostAllocMapped);
  cudaMallocHost((void**)&host, n);
  cudaHostAlloc(&host, n, cudaHostAllocDefault);
  cudaHostGetDevicePointer(&device, host, 0);
  cudaMallocPitch(&device, &pitch, n, n);
  cudaMalloc(&device, n);
  cudaMallocManaged(&device, n);
  cudaMallocAsync(&device, n, stream);
  cudaMemcpyToSymbol(table, host, sizeof table);
  cudaGetSymbolAddress((void**)&device, table);
  memset(host, 0, n);
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMalloc3DArray(&array, &format, make_cudaExtent(n, n, n));
  cudaMallocArray(&array, &format, n);
  cudaMemLocation place = {cudaMemLocationTypeDevice, 0};
  cudaMemPrefetchAsync(device, n, place, 0);
  cudaMemAdvise(device, n, cudaMemAdviseSetReadMostly, place);
  *host = isnan(*host) ? rsqrtf(2.f) : max(*host, 0.5f);
}

void launches(cudaStream_t stream, void** arguments) {
  cudaEvent_t event;
  cudaEventCreate(&event, cudaEventBlockingSync);
  cudaEventCreate(&event);
  cudaStreamWaitEvent(stream, event);
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel);
  cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxShared);
  cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferShared);
  cudaLaunchKernel(kernel, 1, 1, arguments);
  cudaLaunchCooperativeKernel((void*)kernel, 1, 1, arguments);
  int blocks, threads;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0);
  nvtxRangePushA("launches");
  cudaProfilerStart();
}

void graphs(cudaGraph_t graph, cudaGraphNode_t* nodes) {
  cudaGraphExec_t ready;
  cudaGraphExecUpdateResultInfo info;
  cudaGraphInstantiate(&ready, graph);
  cudaGraphInstantiate(&ready, graph, NULL, NULL, 0);
  cudaGraphExecUpdate(ready, graph, &info);
  cudaGraphAddDependencies(graph, nodes, nodes + 1, NULL, 1);
}

CUresult driver(CUmodule module, const void* data, void** arguments) {
  CUcontext context;
  CUfunction function;
  CUdeviceptr memory;
  CUctxCreateParams parameters = {};
  const char* text;
  cuCtxCreate(&context, &parameters, 0, 0);
  cuModuleGetFunction(&function, module, "kernel");
  cuMemAlloc(&memory, 4);
  cuMemcpyHtoD(memory, data, 4);
  cuGetErrorString(CUDA_ERROR_NOT_READY, &text);
  return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, arguments, NULL);
}

#if CUDART_VERSION < 9000 || CUDA_VERSION < 9000 || __CUDACC_VER_MAJOR__ < 9 || !defined(__DRIVER_TYPES_H__)
#error a macro reads as 0
#endif
