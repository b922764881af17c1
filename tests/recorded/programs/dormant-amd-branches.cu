// build: nvcc -arch=sm_80 dormant-amd-branches.cu -o prog
// compilers: hipcc-6.4 hipcc-7.2
// What is left of a port to AMD, under each of the macros that such ports test. A group is 64 threads in all of it.
#include "arrays.h"
#include <cuda_fp16.h>

#ifdef __HIPCC__
#error "an abandoned port"
#endif
#if HIP_VERSION >= 50000000 || HIP_VERSION_MAJOR >= 5
#error "an abandoned port"
#endif

#ifdef __HIP_PLATFORM_AMD__
constexpr int by_platform = 64;
#else
constexpr int by_platform = 32;
#endif
#if defined(__gfx942__) || defined(__GFX9__) || defined(__gfx1100__)
constexpr int by_gpu = 64;
#else
constexpr int by_gpu = 32;
#endif
#if defined(__AMDGCN_WAVEFRONT_SIZE)
constexpr int by_wave = __AMDGCN_WAVEFRONT_SIZE;
#elif defined(__AMDGCN__) || __HIP_DEVICE_COMPILE__
constexpr int by_wave = 64;
#else
constexpr int by_wave = 32;
#endif
#ifdef __HIP__
constexpr int by_language = 64;
#else
constexpr int by_language = 32;
#endif
#ifdef USE_ROCM
#include <hip/hip_runtime.h>
#define SWAP(v, d) __shfl_xor(v, d)
#else
#define SWAP(v, d) __shfl_xor_sync(0xffffffffu, v, d)
#endif

template <int group>
__global__ void total(int* out) {
  int v = threadIdx.x;
  for (int d = group / 2; d; d /= 2) v += SWAP(v, d);
  if (threadIdx.x % group == 0) atomicAdd(out, v);
}
__global__ void sizes(int* out) {
  out[0] = by_gpu;
  out[1] = by_wave;
}

int main() {
  int* out = zeros<int>(4);
  total<by_platform><<<1, 128>>>(out);
  total<by_language><<<1, 128>>>(out + 1);
  sizes<<<1, 1>>>(out + 2);
  show("sums and sizes", out, 4);
}
