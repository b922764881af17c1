#include <cuda_fp16.h>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  const half2 v = __floats2half2_rn(t * 0.125f + zero, 3 - t * 0.25f);
  const float2 f = __half22float2(v);
  float sum = f.x * f.x + f.y * f.y;
  for (int d = warpSize / 2; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  const auto scale = rsqrt(sum / 64 + 1e-5f);
  const half y = (half)(f.x * scale) * v.y;
  out[t] = __half2int_rn(y * half(4)), out[128 + t] = sizeof scale, out[256 + t] = y > half(0) ? 1 : 2;
}
