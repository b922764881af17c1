#include <curand_kernel.h>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  curandState state;
  curand_init(1984, t + zero, 0, &state);
  for (int i = 0; i < 20; i++) {
    const float x = curand_uniform(&state), y = curand_uniform(&state);
    out[t] += x * x + y * y < 1;
  }
}
