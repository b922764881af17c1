// Whole warps contend for both halves of one word, in global and shared memory. Each sum is exact in any order.
#include <cuda_runtime.h>
#include <cuda_fp16.h>
#include <cuda_bf16.h>
namespace half_contention {
__device__ inline void count_by_swapping(unsigned short* count) {
  unsigned short seen = 0, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(count, assumed, (unsigned short)(assumed + 1));
  } while (seen != assumed);
}
__device__ inline void contend(unsigned* words, unsigned* winners) {
  const unsigned side = threadIdx.x % 2;
  atomicAdd((__half*)words + side, __ushort_as_half(0x3c00));
  atomicAdd((__nv_bfloat16*)(words + 1) + side, __ushort_as_bfloat16(0x3f80));
  count_by_swapping((unsigned short*)(words + 2) + side);
  // A swap must not fail because the other half of its word changed.
  if (atomicCAS((unsigned short*)(words + 3) + side, (unsigned short)0, (unsigned short)7) == 0) atomicAdd(winners, 1u);
}
}  // namespace half_contention
extern "C" __global__ void probe(unsigned* out) {
  __shared__ unsigned words[4];
  if (threadIdx.x < 4) words[threadIdx.x] = 0;
  __syncthreads();
  half_contention::contend(out, out + 8);
  half_contention::contend(words, out + 9);
  __syncthreads();
  if (threadIdx.x < 4) out[4 + threadIdx.x] = words[threadIdx.x];
}
