#include <cuda_runtime.h>
extern "C" __global__ void probe(unsigned* out) {
  const int t = threadIdx.x, lane = t & 31;
  out[t] = __shfl(t, 3) * 1000 + __shfl_xor(t, 5, 4) + lane;
  out[128 + t] = __shfl_up(t, 2) * 1000 + __shfl_down(t, 9, warpSize);
  const unsigned votes = __ballot(t % 5 == 0);
  out[256 + t] = votes;
  out[384 + t] = __any(t == 40) + 2 * __all(t != 70);
}
