// Each kernel stores its own number, from 1101 on, in the branch that today's NVIDIA GPUs take.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif
#include <cassert>

#if __CUDA_ARCH__ >= 350
__device__ int helper() { return 1103; }
#endif

__global__ void defined_test(int* out) {
#ifdef __CUDA_ARCH__  // reported
  *out = 1101;
#endif
}
__global__ void with_fixable_content(int* out) {
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ >= 300)  // reported
  unsigned bits;
  asm("bfe.u32 %0, %1, 0, 4;" : "=r"(bits) : "r"(*out));
  out[1] = __shfl_sync(0xffffffff, bits, 0);
  *out = 1102;
#endif
}
__global__ void needs_another_branch(int* out) {
#if __CUDA_ARCH__ >= 350  // reported
  *out = helper();
#endif
}
__global__ void gives_up(int* out) {
#if __CUDA_ARCH__ < 300 || defined(TOO_OLD)  // reported
  assert(false);
#else
  *out = 1104;
#endif
}
__global__ void second_best(int* out) {
#if __CUDA_ARCH__ >= 900  // reported
  asm volatile("wgmma.fence.sync.aligned;");
#elif __CUDA_ARCH__ >= 600
  *out = 1105;
#endif
}
__host__ __device__ int side() {
#ifndef __CUDA_ARCH__  // reported, unsafe
  return 7;
#else
  return 1106;
#endif
}
__global__ void host_or_device(int* out) { *out = side(); }

__global__ void keeps_its_fallback(int* out) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;");
#else
  *out = 2201;
#endif
}
