#include <cuda_runtime.h>
// Every width, with lane operands that leave the segment, the warp, and the positive numbers.
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, v = t * 2654435761u;
  for (int width = 1; width <= 32; width *= 2)
    for (int by = -2; by < 40; by += 3) {
      out[t] = out[t] * 31 + __shfl_sync(~0u, v, by + t % 3, width);
      out[128 + t] = out[128 + t] * 31 + __shfl_up_sync(~0u, v, by, width);
      out[256 + t] = out[256 + t] * 31 + __shfl_down_sync(~0u, v, by, width);
      out[384 + t] = out[384 + t] * 31 + __shfl_xor_sync(~0u, v, by, width);
    }
}
