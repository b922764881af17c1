#include <cuda_runtime.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
template <class T> __device__ unsigned digest(T value) {
  unsigned short parts[sizeof(T) / 2];
  memcpy(parts, &value, sizeof(T));
  unsigned sum = sizeof(T);
  for (unsigned short part : parts) sum = sum * 65599 + part;
  return sum;
}
template <class T> __device__ void shuffle_each_way(unsigned* out, T value) {
  out[0] = out[0] * 31 + digest(__shfl_sync(0xffffffff, value, 5));
  out[128] = out[128] * 31 + digest(__shfl_up_sync(0xffffffff, value, 3));
  out[256] = out[256] * 31 + digest(__shfl_down_sync(0xffffffff, value, 7, 16));
  out[384] = out[384] * 31 + digest(__shfl_xor_sync(0xffffffff, value, 17));
}
extern "C" __global__ void probe(unsigned* out) {
  const int t = threadIdx.x;
  out += t;
  shuffle_each_way(out, short(-t));
  shuffle_each_way(out, t % 3 == 0);
  shuffle_each_way(out, t * .25f);
  shuffle_each_way(out, t * 1.000000001);
  shuffle_each_way(out, t * -0x123456789LL);
  shuffle_each_way(out, t * 0x987654321ul);
  shuffle_each_way(out, __ushort_as_half(0x3c00 + t));
  shuffle_each_way(out, __halves2half2(__ushort_as_half(0x3c00 + t), __ushort_as_half(0x4000 - t)));
  __nv_bfloat16 one;
  __nv_bfloat162 two;
  const unsigned bits = 0x3f803f00 + t * 0x10001;
  memcpy((void*)&one, &bits, 2);
  memcpy((void*)&two, &bits, 4);
  shuffle_each_way(out, one);
  shuffle_each_way(out, two);
}
