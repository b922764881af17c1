#include <cuda_runtime.h>
// block: 12 8
#define WARP warpSize
#define EVERYONE (~0u)
#define SHUFFLE_UP __shfl_up_sync
#define WARP_MAX(mask, v)                             \
  for (int step = WARP / 2; step > 0; step >>= 1) {   \
    const unsigned other = __shfl_xor_sync(mask, v, step, WARP); \
    v = other > v ? other : v;                        \
  }
extern "C" __global__ void probe(unsigned* out) {
  __shared__ unsigned slot[96];
  const unsigned t = threadIdx.y * blockDim.x + threadIdx.x, lane = t % WARP;
  unsigned v = t * 37 % 101, running = v;
  WARP_MAX(EVERYONE, v)
  out[t] = v;
  for (int step = 1; step < WARP; step *= 2) {
    const unsigned below = SHUFFLE_UP(EVERYONE, running, step);
    if (lane >= step) running += below;
  }
  out[128 + t] = running;
  slot[t] = running;
  __syncwarp(EVERYONE);
  out[256 + t] = slot[t / WARP * WARP + WARP - 1];
}
