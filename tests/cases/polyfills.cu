// A project brings its own copy of each function that an old GPU lacks.
#include "arrays.h"
#include <cuda_fp16.h>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
static __inline__ __device__ double atomicAdd(double* at, double value) {
  unsigned long long* bits = (unsigned long long*)at;
  unsigned long long old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(value + __longlong_as_double(assumed)));
  } while (assumed != old);
  return __longlong_as_double(old);
}
__device__ inline int atomicAdd_block(int* at, int value) { return atomicAdd(at, value); }
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 610
__device__ inline int __dp4a(int a, int b, int sum) {
  for (int at = 0; at < 32; at += 8) sum += (signed char)(a >> at) * (signed char)(b >> at);
  return sum;
}
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
__device__ inline __half atomicAdd(__half* at, __half value) {
  unsigned* word = (unsigned*)at;
  unsigned old = *word, assumed;
  do {
    assumed = old;
    const float sum = __half2float(__ushort_as_half(assumed)) + __half2float(value);
    old = atomicCAS(word, assumed, (assumed & 0xffff0000u) | __half_as_ushort(__float2half(sum)));
  } while (assumed != old);
  return __ushort_as_half(old);
}
__device__ inline void __nanosleep(unsigned) {}
template <class T>
__device__ unsigned __match_any_sync(unsigned mask, T value) {
  unsigned same = 0;
  for (int lane = 0; lane < 32; ++lane) same |= unsigned(__shfl_sync(mask, value, lane) == value) << lane;
  return same;
}
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
__device__ inline unsigned __reduce_or_sync(unsigned mask, unsigned value) {
  for (int step = 16; step; step /= 2) value |= __shfl_xor_sync(mask, value, step);
  return value;
}
template <class T>
__device__ T __reduce_add_sync(unsigned mask, T value) {
  for (int step = 16; step; step /= 2) value += __shfl_xor_sync(mask, value, step);
  return value;
}
#endif

__global__ void use(double* sum, __half* half_sum, int* out, const int* in) {
  atomicAdd(sum, 0.5);
  atomicAdd(half_sum, __float2half(1));
  atomicAdd_block(out, 1);
  atomicAdd(out + 1, __dp4a(0x01ff0203, 0x01010101, __ldg(in)));
  __nanosleep(1);
  const int alike = __popc(__match_any_sync(~0u, threadIdx.x / 4));
  const int any = __reduce_or_sync(~0u, threadIdx.x);
  const int all = __reduce_add_sync(~0u, int(threadIdx.x));
  __syncthreads();
  if (threadIdx.x != 63) return;
  out[2] = alike;
  out[3] = any;
  out[4] = all;
  out[5] = __half2float(*half_sum);
}

int main() {
  double* sum = zeros<double>(1);
  int* out = zeros<int>(6);
  use<<<1, 64>>>(sum, (__half*)zeros<int>(1), out, zeros<int>(1));
  show("sum", sum, 1);
  show("out", out, 6);
}
