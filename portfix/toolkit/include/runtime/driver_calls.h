// The driver's forms of the calls in copying.h, launching.h, kernel_attributes.h and occupancy.h.
#pragma once
#include "device.h"

#ifdef CUdevice_attribute  // In an older header that the user has edited, it is an alias of HIP's enum.
#define portfix_to_hip_CUdevice_attribute_enum(value) (value)
#endif
static inline hipError_t cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, hipDevice_t device) {
  return portfix_attribute(value, portfix_to_hip_CUdevice_attribute_enum(attribute), device);
}

static inline hipError_t cuMemcpyAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream);
}

static inline hipError_t cuMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t bytes, hipStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
}

static inline hipError_t cuMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream);
}

static inline hipError_t cuMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream);
}

// Where one end of a 2D or 3D copy is, if that may be pageable memory.
static inline const void* portfix_end_of_copy(hipMemoryType type, const void* host, hipDeviceptr_t anywhere) {
  if (type == hipMemoryTypeHost) return host;
  return type == hipMemoryTypeUnified ? anywhere : NULL;
}

static inline hipError_t portfix_driver_copy_area(const hip_Memcpy2D* copy, hipStream_t stream) {
  const void* to = portfix_end_of_copy(copy->dstMemoryType, copy->dstHost, copy->dstDevice);
  const void* from = portfix_end_of_copy(copy->srcMemoryType, copy->srcHost, copy->srcDevice);
  stream = portfix_stream(stream);
  return portfix_settled(hipMemcpyParam2DAsync(copy, stream), to, from, stream);
}

static inline hipError_t portfix_driver_copy_volume(const HIP_MEMCPY3D* copy, hipStream_t stream) {
  const void* to = portfix_end_of_copy(copy->dstMemoryType, copy->dstHost, copy->dstDevice);
  const void* from = portfix_end_of_copy(copy->srcMemoryType, copy->srcHost, copy->srcDevice);
  stream = portfix_stream(stream);
  return portfix_settled(hipDrvMemcpy3DAsync(copy, stream), to, from, stream);
}

#ifndef __cplusplus
// driver_samplers.h has those for C++.
static inline hipError_t cuMemcpy2DAsync(const hip_Memcpy2D* copy, hipStream_t stream) {
  return portfix_driver_copy_area(copy, stream);
}

static inline hipError_t cuMemcpy3DAsync(const HIP_MEMCPY3D* copy, hipStream_t stream) {
  return portfix_driver_copy_volume(copy, stream);
}

#undef cuTexObjectCreate
#define cuTexObjectCreate PORTFIX_NEEDS_CPP hipTexObjectCreate
#endif

static inline hipError_t cuLaunchKernel(hipFunction_t kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                        unsigned x, unsigned y, unsigned z, unsigned shared, hipStream_t stream,
                                        void** arguments, void** extra) {
  portfix_prepare_launch(grid_x, x, shared);
  stream = portfix_stream(stream);
  return hipModuleLaunchKernel(kernel, grid_x, grid_y, grid_z, x, y, z, shared, stream, arguments, extra);
}

static inline hipError_t cuLaunchCooperativeKernel(hipFunction_t kernel, unsigned grid_x, unsigned grid_y,
                                                   unsigned grid_z, unsigned x, unsigned y, unsigned z, unsigned shared,
                                                   hipStream_t stream, void** arguments) {
  portfix_prepare_launch(grid_x, x, shared);
  stream = portfix_stream(stream);
  return hipModuleLaunchCooperativeKernel(kernel, grid_x, grid_y, grid_z, x, y, z, shared, stream, arguments);
}

static inline hipError_t cuFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t kernel) {
  const int is_size = attribute == HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  const int is_version = attribute == HIP_FUNC_ATTRIBUTE_PTX_VERSION || attribute == HIP_FUNC_ATTRIBUTE_BINARY_VERSION;
  const hipError_t status =
      hipFuncGetAttribute(value, is_size ? HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES : attribute, kernel);
  if (status != hipSuccess) return status;
  if (is_size) *value = portfix_most_dynamic_shared_memory(kernel, *value);
  if (is_version) *value = portfix_kernel_of(kernel)->capability;
  return hipSuccess;
}

// HIP grants a module's kernel all shared memory unasked. The other attributes that can be set only tune.
static inline hipError_t cuFuncSetAttribute(hipFunction_t kernel, hipFunction_attribute attribute, int value) {
  if (attribute == HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) return hipSuccess;
  if (attribute != HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return hipErrorInvalidValue;
  int fixed = 0;
  const hipError_t status = hipFuncGetAttribute(&fixed, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel);
  if (status != hipSuccess) return status;
  const size_t total = (size_t)fixed + value;
  if (portfix_only_nvidia_grants(total)) return portfix_refuse_shared_memory(total, value);
  if (total > (size_t)portfix_current(hipDeviceAttributeSharedMemPerBlockOptin)) return hipErrorInvalidValue;
  portfix_kernel_of(kernel)->granted_shared_memory = value;
  return hipSuccess;
}

static inline hipError_t cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t kernel, int threads,
                                                                     size_t shared) {
  const hipError_t status = hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared);
  return portfix_limit_blocks(status, blocks, threads);
}

static inline hipError_t cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, hipFunction_t kernel,
                                                                              int threads, size_t shared,
                                                                              unsigned flags) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared);
}

static inline hipError_t cuOccupancyMaxPotentialBlockSize(int* grid, int* block, hipFunction_t kernel,
                                                          size_t (*shared_for)(int), size_t shared, int limit) {
  int kernels_limit = 0;
  hipError_t status = hipFuncGetAttribute(&kernels_limit, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel);
  if (status != hipSuccess) return status;
  struct portfix_block_search search = portfix_begin_search(kernels_limit, limit);
  while (search.threads) {
    int blocks = 0;
    if (shared_for) shared = shared_for(search.threads);
    status = cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, search.threads, shared);
    if (status != hipSuccess) return status;
    portfix_go_on_searching(&search, blocks);
  }
  return portfix_end_search(&search, grid, block);
}

static inline hipError_t cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, hipFunction_t kernel,
                                                                   size_t (*shared_for)(int), size_t shared, int limit,
                                                                   unsigned flags) {
  return cuOccupancyMaxPotentialBlockSize(grid, block, kernel, shared_for, shared, limit);
}
