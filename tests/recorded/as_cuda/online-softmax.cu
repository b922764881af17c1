#include <cuda_fp16.h>
#include <cfloat>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  float x = (t * 37 % 19) * 0.5f + zero, most = x, sum = 1;
  for (int d = 16; d; d >>= 1) {
    float other = __shfl_xor_sync(~0u, most, d), more = __shfl_xor_sync(~0u, sum, d), top = fmaxf(most, other);
    sum = sum * __expf(most - top) + more * __expf(other - top), most = top;
  }
  out[t] = __float2int_rn(__fdividef(__expf(x - most), sum) * 1000);
}
