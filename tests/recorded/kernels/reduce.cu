#include <cuda_runtime.h>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, u = t * 2654435761u;
  const int s = u;
  // Warp 1 reduces whole while its neighbour in the wave is split in two.
  const unsigned thirds = __ballot_sync(~0u, t % 3 == 0), mask = t / 32 == 1 ? ~0u : t % 3 ? ~thirds : thirds;
  out[t] = __reduce_add_sync(0xffffffff, u) + 3 * __reduce_add_sync(mask, s);
  out[128 + t] = __reduce_min_sync(mask, s) + 3 * __reduce_min_sync(0xffffffff, u);
  out[256 + t] = __reduce_max_sync(0xffffffff, s) + 3 * __reduce_max_sync(mask, u);
  out[384 + t] = __reduce_and_sync(mask, t | 0x300) + 3 * __reduce_or_sync(mask, 1u << t % 23) + 5 * __reduce_xor_sync(mask, u);
}
