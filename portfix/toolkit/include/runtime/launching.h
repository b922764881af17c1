// A launch that NVIDIA takes and AMD does not stops the program.
#pragma once
#include "kernel_attributes.h"
#ifdef __cplusplus
extern "C++" {
#include "samplers.h"
}
#endif

static inline void portfix_prepare_launch(unsigned blocks_along_x, unsigned threads_along_x, size_t shared) {
  if (portfix_only_nvidia_grants(shared))
    portfix_stop(PORTFIX_LACKS_SHARED_MEMORY, shared, portfix_current(hipDeviceAttributeSharedMemPerBlockOptin));
  const int nvidia_takes_it = blocks_along_x < 1u << 31 && threads_along_x <= 1024;
  if (nvidia_takes_it && (unsigned long long)blocks_along_x * threads_along_x >= 1ull << 32)
    portfix_stop("%u blocks of %u threads were launched, and AMD takes under 2^32 threads along x. Loop over the rest.",
                 blocks_along_x, threads_along_x);
#ifdef __cplusplus
  portfix::images::send_changed_settings();
#endif
}

// A program may try a shape, and fall back where NVIDIA refuses it. HIP takes more, so it gets a block that it refuses.
static inline dim3 portfix_block_to_launch(dim3 grid, dim3 block) {
  if (grid.y > 65535 || grid.z > 65535 || block.z > 64) block.x = 2048;
  return block;
}

static inline hipError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                          size_t shared PORTFIX_DEFAULT(0), hipStream_t stream PORTFIX_DEFAULT(0)) {
  portfix_prepare_launch(grid.x, block.x, shared);
  return hipLaunchKernel(kernel, grid, portfix_block_to_launch(grid, block), arguments, shared, stream);
}

static inline hipError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                                     size_t shared PORTFIX_DEFAULT(0),
                                                     hipStream_t stream PORTFIX_DEFAULT(0)) {
  portfix_prepare_launch(grid.x, block.x, shared);
  return hipLaunchCooperativeKernel(kernel, grid, block, arguments, (unsigned)shared, stream);
}

static inline hipError_t cudaGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                                                size_t count, const hipKernelNodeParams* launch) {
  if (launch) portfix_prepare_launch(launch->gridDim.x, launch->blockDim.x, launch->sharedMemBytes);
  return hipGraphAddKernelNode(node, graph, after, count, launch);
}

#ifdef __cplusplus
extern "C++" {
template <class Kernel>
static hipError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                                   hipStream_t stream = 0) {
  return cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared, stream);
}

template <class Kernel>
static hipError_t cudaLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                                              size_t shared = 0, hipStream_t stream = 0) {
  return cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared, stream);
}

#ifdef __HIP__
inline hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared, hipStream_t stream) {
  portfix_prepare_launch(grid.x, block.x, shared);
  return portfix_configure(grid, portfix_block_to_launch(grid, block), shared, stream);
}
#endif
}
#endif
