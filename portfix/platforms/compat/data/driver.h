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

// cuOccupancyMaxPotentialBlockSize: HIP's takes no callback, so only a null pointer compiles for it.
inline hipError_t cuOccupancyMaxPotentialBlockSize(int* grid, int* block, hipFunction_t kernel, decltype(nullptr),
                                                   size_t shared, int limit) {
  return hipModuleOccupancyMaxPotentialBlockSize(grid, block, kernel, shared, limit);
}
