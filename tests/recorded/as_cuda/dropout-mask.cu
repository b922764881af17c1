#include <curand_kernel.h>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  curandStatePhilox4_32_10_t state;
  curand_init(42 + zero, t, 6, &state);
  const float4 r = curand_uniform4(&state);
  out[t] = (r.x < 0.5f) | (r.y < 0.5f) << 1 | (r.z < 0.5f) << 2 | (r.w < 0.5f) << 3, out[128 + t] = curand(&state);
}
