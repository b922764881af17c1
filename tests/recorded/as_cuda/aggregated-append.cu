#include <cooperative_groups.h>
namespace cg = cooperative_groups;
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  __shared__ unsigned count[4];
  if (t < 4) count[t] = zero;
  __syncthreads();
  if (t * t % 7 > 1) {
    auto g = cg::coalesced_threads();
    unsigned first;
    if (g.thread_rank() == 0) first = atomicAdd(count + t / 32, g.size());
    out[t / 32 * 32 + g.shfl(first, 0) + g.thread_rank()] = t;
  }
}
