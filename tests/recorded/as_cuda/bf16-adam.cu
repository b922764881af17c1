#include <cuda_bf16.h>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  __nv_bfloat162 m = __floats2bfloat162_rn(t * 0.013f + zero, -0.7f * t), g = __float2bfloat162_rn(0.3f);
  m = __hfma2(m, __float2bfloat162_rn(0.9f), g);
  __nv_bfloat16 step = m.x / (hsqrt(__habs(m.y)) + (__nv_bfloat16)0.001f);
  m = __hmin2(__hmax2(m, -g), g + g);
  out[t] = *(unsigned*)&m, out[128 + t] = __bfloat16_as_ushort(step), out[256 + t] = (int)step;
}
