// How many blocks fit on a multiprocessor. They never pass the limits that the GPU's properties state.
#pragma once
#include "kernel_attributes.h"

static inline hipError_t portfix_limit_blocks(hipError_t status, int* blocks, int threads) {
  if (status != hipSuccess || threads <= 0) return status;
  const int in_whole_warps = (threads + 31) / 32 * 32;
  *blocks = portfix_smaller(*blocks, portfix_threads_on_a_multiprocessor() / in_whole_warps);
  *blocks = portfix_smaller(*blocks, portfix_blocks_on_a_multiprocessor());
  return hipSuccess;
}

// The search for the largest block that keeps most threads at work. It goes down from a limit, warp by warp.
struct portfix_block_search {
  int threads;  // Those of the block to try next. 0 at the end.
  int best_threads, best_blocks;
};

static inline struct portfix_block_search portfix_begin_search(int kernels_limit, int callers_limit) {
  const int threads = callers_limit > 0 ? portfix_smaller(kernels_limit, callers_limit) : kernels_limit;
  const struct portfix_block_search search = {threads, 0, 0};
  return search;
}

static inline void portfix_go_on_searching(struct portfix_block_search* search, int blocks) {
  if (blocks * search->threads > search->best_blocks * search->best_threads) {
    search->best_threads = search->threads;
    search->best_blocks = blocks;
  }
  search->threads = (search->threads - 1) / 32 * 32;
}

static inline hipError_t portfix_end_search(const struct portfix_block_search* search, int* grid, int* block) {
  if (!grid || !block) return hipErrorInvalidValue;
  *grid = search->best_blocks * portfix_current(hipDeviceAttributeMultiprocessorCount);
  *block = search->best_threads;
  return hipSuccess;
}

static inline hipError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                                       size_t shared) {
  const hipError_t status = hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared);
  return portfix_limit_blocks(status, blocks, threads);
}

// The flags are about a cache that AMD lacks.
static inline hipError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                                int threads, size_t shared,
                                                                                unsigned flags) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared);
}

#ifdef __cplusplus
extern "C++" {
template <class Kernel>
static hipError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel, int threads,
                                                                size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, shared);
}

template <class Kernel>
static hipError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel kernel, int threads,
                                                                         size_t shared, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, shared);
}

template <class SharedFor, class Kernel>
static hipError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* grid, int* block, Kernel kernel,
                                                                          SharedFor shared_for, int limit = 0,
                                                                          unsigned = 0) {
  hipFuncAttributes has;
  if (const hipError_t status = hipFuncGetAttributes(&has, (const void*)kernel)) return status;
  portfix_block_search search = portfix_begin_search(has.maxThreadsPerBlock, limit);
  while (search.threads) {
    int blocks = 0;
    const size_t shared = shared_for(search.threads);
    const hipError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, search.threads, shared);
    if (status != hipSuccess) return status;
    portfix_go_on_searching(&search, blocks);
  }
  return portfix_end_search(&search, grid, block);
}

template <class SharedFor, class Kernel>
static hipError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* grid, int* block, Kernel kernel,
                                                                 SharedFor shared_for, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid, block, kernel, shared_for, limit);
}

template <class Kernel>
static hipError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, Kernel kernel, size_t shared = 0,
                                                              int limit = 0, unsigned = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, [shared](int) { return shared; }, limit);
}

template <class Kernel>
static hipError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* block, Kernel kernel, size_t shared = 0,
                                                     int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeWithFlags(grid, block, kernel, shared, limit);
}
}
#endif
