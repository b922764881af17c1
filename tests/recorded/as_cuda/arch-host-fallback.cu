#include <cuda_runtime.h>
// The #else is for the CPU, and the GPU's branch has PTX.
__host__ __device__ inline unsigned worker() {
#ifdef __CUDA_ARCH__
  unsigned id;
  asm("mov.u32 %0, %%tid.x;" : "=r"(id));
  return id;
#else
  return 0;
#endif
}
extern "C" __global__ void probe(unsigned* out) { out[worker()] = 7; }
