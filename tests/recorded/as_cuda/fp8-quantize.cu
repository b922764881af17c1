#include <cuda_fp8.h>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  const float x = (int(t) - 64) * (t % 5 ? 0.0371f : 9.3f) + zero;
  const __nv_fp8_e4m3 q = static_cast<__nv_fp8_e4m3>(x);
  const __nv_fp8x4_e5m2 four(make_float4(x, -x, x * 300, x / 5000));
  out[t] = *reinterpret_cast<const unsigned char*>(&q), out[128 + t] = __float_as_uint(float(q)), out[256 + t] = four.__x;
}
