#include <cuda_runtime.h>
#include <cuda_fp16.h>
// nvcc has no fma for these types either, so NVIDIA runs what the call is meant to be.
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, u = t * 2654435761u;
  // c cancels the rounded product, so only a fused operation leaves anything.
  const float x = __uint_as_float(0x3f800000 | u >> 9), y = t % 9 ? 3.f - x : 1e-40f, z = -__fmul_rn(x, y);
  const float4 a = make_float4(x, y, -x, 0.f), b = make_float4(y, x, y, -1.f), c = make_float4(z, 1.f, -z, -0.f);
  const double2 d = make_double2(x / 3., 1e300), e = make_double2(y / 7., t * 1e7), f = make_double2(-1., -1e308);
  const __half p = __ushort_as_half(0x3c00 | u >> 22), q = __ushort_as_half(t * 241), r = __ushort_as_half(0xbc00 + t);
  const __half2 pq = __halves2half2(p, q), qr = __halves2half2(q, r);
#ifdef __NVCC__
  const float4 v = make_float4(fmaf(a.x, b.x, c.x), fmaf(a.y, b.y, c.y), fmaf(a.z, b.z, c.z), fmaf(a.w, b.w, c.w));
  const double2 w = make_double2(fma(d.x, e.x, f.x), fma(d.y, e.y, f.y));
  const __half one = __hfma(p, q, r);
  const __half2 two = __hfma2(pq, pq, qr);
#else
  const float4 v = fma(a, b, c);
  const double2 w = fma(d, e, f);
  const __half one = fma(p, q, r);
  const __half2 two = fma(pq, pq, qr);
#endif
  out[t] = __float_as_uint(v.x) + 3 * __float_as_uint(v.y) + 5 * __float_as_uint(v.z) + __float_as_uint(v.w);
  out[128 + t] = __double2loint(w.x) + 3u * __double2hiint(w.y);
  out[256 + t] = __half_as_ushort(one);
  out[384 + t] = __half_as_ushort(__low2half(two)) << 16 | __half_as_ushort(__high2half(two));
}
