// What HIP's driver API lacks. A paragraph supplies the names before its colon.

// CUDA_VERSION: undefined it would read as 0.
#ifndef CUDA_VERSION
#define CUDA_VERSION PORTFIX_CUDA_VERSION_NUMBER
#endif

// CUDA_CB, CUDAAPI: calling conventions, which only matter on 32-bit Windows.
#define CUDA_CB
#define CUDAAPI

// cuCtxCreate, CUctxCreateParams: CUDA 13 takes parameters too. HIP has none, so none can be set.
struct CUctxCreateParams {};
inline hipError_t cuCtxCreate(hipCtx_t* context, unsigned flags, hipDevice_t device) {
  return hipCtxCreate(context, flags, device);
}
inline hipError_t cuCtxCreate(hipCtx_t* context, CUctxCreateParams*, unsigned flags, hipDevice_t device) {
  return hipCtxCreate(context, flags, device);
}

// cuMemcpyHtoD, cuMemcpyHtoDAsync: before ROCm 7, HIP's take no pointer to const.
inline hipError_t cuMemcpyHtoD(hipDeviceptr_t to, const void* from, size_t size) {
  return hipMemcpyHtoD(to, const_cast<void*>(from), size);
}
inline hipError_t cuMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t size, hipStream_t stream) {
  return hipMemcpyHtoDAsync(to, const_cast<void*>(from), size, stream);
}

// cuMemcpy, cuMemcpyAsync: HIP's want a direction, which they can also tell from the addresses.
inline hipError_t cuMemcpy(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  return hipMemcpy(to, from, size, hipMemcpyDefault);
}
inline hipError_t cuMemcpyAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream);
}

// CUoccupancyB2DSize: the shared memory for a size of block.
typedef size_t (*CUoccupancyB2DSize)(int);

// cuOccupancyMaxPotentialBlockSize: HIP's takes no callback, so only a null pointer compiles for it.
inline hipError_t cuOccupancyMaxPotentialBlockSize(int* grid, int* block, hipFunction_t kernel, decltype(nullptr),
                                                   size_t shared, int limit) {
  return hipModuleOccupancyMaxPotentialBlockSize(grid, block, kernel, shared, limit);
}

// cuFuncSetBlockShape, cuFuncSetSharedSize, cuParamSetSize, cuParamSetv, cuParamSeti, cuParamSetf, cuLaunchGridAsync,
// cuLaunchGrid, cuLaunch: the oldest way to launch, in which a function remembers its block and its arguments.
struct portfix_launch {
  hipFunction_t function;
  portfix_launch* next;
  unsigned x, y, z, shared;
  size_t size;
  alignas(16) char arguments[4096];
};
inline portfix_launch& portfix_launch_of(hipFunction_t function) {
  static portfix_launch* first;
  for (portfix_launch* at = __atomic_load_n(&first, __ATOMIC_ACQUIRE); at; at = at->next)
    if (at->function == function) return *at;
  portfix_launch* added = new portfix_launch{function, nullptr, 1, 1, 1, 0, 0, {}};
  while (!__atomic_compare_exchange_n(&first, &added->next, added, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
  }
  return *added;
}
inline hipError_t cuFuncSetBlockShape(hipFunction_t function, int x, int y, int z) {
  portfix_launch& launch = portfix_launch_of(function);
  launch.x = x;
  launch.y = y;
  launch.z = z;
  return hipSuccess;
}
inline hipError_t cuFuncSetSharedSize(hipFunction_t function, unsigned bytes) {
  portfix_launch_of(function).shared = bytes;
  return hipSuccess;
}
inline hipError_t cuParamSetSize(hipFunction_t function, unsigned bytes) {
  if (bytes > sizeof(portfix_launch::arguments)) return hipErrorInvalidValue;
  portfix_launch_of(function).size = bytes;
  return hipSuccess;
}
inline hipError_t cuParamSetv(hipFunction_t function, int offset, const void* from, unsigned bytes) {
  if (offset < 0 || size_t(offset) + bytes > sizeof(portfix_launch::arguments)) return hipErrorInvalidValue;
  __builtin_memcpy(portfix_launch_of(function).arguments + offset, from, bytes);
  return hipSuccess;
}
inline hipError_t cuParamSeti(hipFunction_t function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, 4);
}
inline hipError_t cuParamSetf(hipFunction_t function, int offset, float value) {
  return cuParamSetv(function, offset, &value, 4);
}
inline hipError_t cuLaunchGridAsync(hipFunction_t function, int width, int height, hipStream_t stream) {
  portfix_launch& it = portfix_launch_of(function);
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, it.arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &it.size,
                   HIP_LAUNCH_PARAM_END};
  return hipModuleLaunchKernel(function, width, height, 1, it.x, it.y, it.z, it.shared, stream, nullptr, extra);
}
inline hipError_t cuLaunchGrid(hipFunction_t function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, 0);
}
inline hipError_t cuLaunch(hipFunction_t function) { return cuLaunchGrid(function, 1, 1); }

// cuFuncSetCacheConfig, cuFuncSetSharedMemConfig: they only tune, and HIP has nothing to tune.
inline hipError_t cuFuncSetCacheConfig(hipFunction_t, hipFuncCache_t) { return hipSuccess; }
inline hipError_t cuFuncSetSharedMemConfig(hipFunction_t, hipSharedMemConfig) { return hipSuccess; }
