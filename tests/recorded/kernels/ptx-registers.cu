#include <cuda_runtime.h>
// block: 16 8
#define READ_MASK_GT(x) asm("mov.u32 %0, %%lanemask_gt;" : "=r"(x))
__device__ int own_lane() { int id; asm volatile("mov.s32 %0, %laneid;" : "=r"(id)); return id; }
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.y * 16 + threadIdx.x;
  unsigned eq, le, ge, gt, warp, active;
  asm("mov.u32 %0, %%lanemask_eq;" : "=r"(eq));
  asm("mov.b32 %0, %%lanemask_le;\n\t"
      "mov.b32 %1, %%lanemask_ge;"
      : "=r"(le), "=r"(ge));
  READ_MASK_GT(gt);
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));
  asm volatile("activemask.b32 %0;" : "=r"(active));
  out[t] = eq + own_lane();
  out[128 + t] = le * 3 + ge;
  out[256 + t] = gt ^ active;
  // NVIDIA promises no particular numbers, only that each warp has its own.
  out[384 + t] = __match_any_sync(~0u, warp);
  __shared__ unsigned ids[4];
  ids[t / 32] = warp;
  __syncthreads();
  out[384 + t] += ids[t / 32 ^ 1] != warp;
}
