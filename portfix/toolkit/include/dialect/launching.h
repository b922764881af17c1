// Where AMD's runtime would fail unseen, or read memory later than CUDA's.
#pragma once
#include <cstdio>
#include <cstdlib>

namespace portfix {

// NVIDIA's GPUs give a block up to 227 KB of shared memory, and most of AMD's 64.
inline bool lacks_shared_memory(size_t wanted) {
  int device = 0, most = 0;
  if (wanted <= 64 << 10 || wanted > 227 << 10 || hipGetDevice(&device) ||
      hipDeviceGetAttribute(&most, hipDeviceAttributeMaxSharedMemoryPerBlock, device))
    return false;
  if (wanted > size_t(most))
    fprintf(stderr,
            "portfix: a kernel needs %zu bytes of shared memory, and this GPU has %d. Use smaller tiles on AMD.\n",
            wanted, most);
  return wanted > size_t(most);
}

// Many programs never read a launch's error, and would go on with results that nothing has computed.
inline void check_launch(dim3 grid, dim3 block, size_t shared) {
  if (lacks_shared_memory(shared)) abort();
  if (grid.x >> 31 || block.x > 1024 || !((unsigned long long)grid.x * block.x >> 32)) return;
  fprintf(
      stderr,
      "portfix: %u blocks of %u threads were launched, and AMD takes under 2^32 threads along x. Loop over the rest.\n",
      grid.x, block.x);
  abort();
}

// CUDA is done with pageable memory when an asynchronous copy returns. HIP may use it later.
inline hipError_t settled(hipError_t status, const void* to, const void* from, hipMemcpyKind kind, hipStream_t stream) {
  const auto is_pageable = [](const void* memory) {
    const hipError_t pending = hipPeekAtLastError();
    hipPointerAttribute_t found = {};
    if (hipPointerGetAttributes(&found, memory) != hipSuccess && pending == hipSuccess) (void)hipGetLastError();
    return !found.devicePointer;
  };
  hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
  if (status != hipSuccess || kind == hipMemcpyDeviceToDevice || hipStreamIsCapturing(stream, &capture) ||
      capture != hipStreamCaptureStatusNone)
    return status;
  return (to && is_pageable(to)) || is_pageable(from) ? hipStreamSynchronize(stream) : status;
}

}  // namespace portfix

inline hipError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                                  hipStream_t stream = 0) {
  return portfix::settled(hipMemcpyAsync(to, from, bytes, kind, stream), to, from, kind, stream);
}
inline hipError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t pitch, size_t width,
                                    size_t height, hipMemcpyKind kind, hipStream_t stream = 0) {
  return portfix::settled(hipMemcpy2DAsync(to, to_pitch, from, pitch, width, height, kind, stream), to, from, kind,
                          stream);
}
template <class Symbol>
hipError_t cudaMemcpyToSymbolAsync(const Symbol& symbol, const void* from, size_t bytes, size_t offset = 0,
                                   hipMemcpyKind kind = hipMemcpyHostToDevice, hipStream_t stream = 0) {
  return portfix::settled(hipMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, stream), nullptr, from, kind,
                          stream);
}

template <class Kernel>
hipError_t cudaFuncSetAttribute(Kernel* kernel, hipFuncAttribute attribute, int value) {
  hipFuncAttributes has = {};
  const bool is_size = attribute == hipFuncAttributeMaxDynamicSharedMemorySize &&
                       hipFuncGetAttributes(&has, (const void*)kernel) == hipSuccess;
  if (is_size && portfix::lacks_shared_memory(has.sharedSizeBytes + value)) return hipErrorInvalidValue;
  return hipFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class Kernel>
hipError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                            hipStream_t stream = 0) {
  return portfix::check_launch(grid, block, shared),
         hipLaunchKernel((const void*)kernel, grid, block, arguments, shared, stream);
}
