#include <cuComplex.h>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  float sine, cosine;
  sincospif(-2.f * (t + zero) / 128, &sine, &cosine);
  const cuFloatComplex w = make_cuFloatComplex(cosine, sine), z = cuCdivf(cuCmulf(w, make_cuFloatComplex(3e20f, 1e20f)), make_cuFloatComplex(2e20f, 2e20f));
  out[t] = __float2int_rn(z.x * 997), out[128 + t] = __float2int_rn(cuCabsf(z) * 997), out[256 + t] = signbit(sine) + 2 * signbit(cosine);
}
