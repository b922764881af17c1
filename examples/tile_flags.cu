// Split-K blocks hand a tile on by setting a flag. On AMD the flag is polled through the scalar cache.
#include "gpu.h"

struct Workspace {
  uint32_t* flags;
  int first_flag;
};

__device__ __noinline__ void wait_for_tile(const Workspace& workspace) {
  uint32_t ready;
  do {
#if defined(__HIP_PLATFORM_AMD__)
    asm volatile("s_load_dword %0, %1, %2 glc\n\t"
                 "s_waitcnt lgkmcnt(0)"
                 : "=s"(ready)
                 : "s"(workspace.flags), "s"(workspace.first_flag * 4)
                 : "memory");
#else
    ready = atomicAdd(workspace.flags + workspace.first_flag, 0u);
#endif
  } while (!ready);
}

__global__ void add_partial_tile(Workspace workspace, const float* partial, float* tile) {
  wait_for_tile(workspace);
  tile[threadIdx.x] += partial[threadIdx.x];
}
