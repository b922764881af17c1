#include <cuda_runtime.h>
// The two halves of a 64-lane wave take different branches, and groups within a warp pass different masks.
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, lane = t % 32, warp = t / 32;
  const unsigned group = lane < 12 ? 0xfffu : ~0xfffu;
  out[t] = __ballot_sync(group, t % 3) ^ __any_sync(group, t == 45) ^ __all_sync(group, t != 7) << 1;
  out[128 + t] = __uni_sync(0xffffffff, t < 50) + 2 * __uni_sync(group, lane < 12);
  if (warp & 1) out[256 + t] = __ballot_sync(0xffffffff, t % 7 == 0);
  else out[256 + t] = __shfl_sync(0xffffffff, t, 9);
  if (lane >= 3 + warp) return;
  const unsigned left = __activemask();
  out[384 + t] = left << 8 | __all_sync(left, lane < 5) << 4 | __shfl_sync(left, warp, 2);
}
