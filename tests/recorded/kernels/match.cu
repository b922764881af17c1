#include <cuda_runtime.h>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, group = t % 32 < 20 ? 0xfffffu : 0xfff00000u;
  out[t] = __match_any_sync(0xffffffff, t * t % 7);
  out[128 + t] = __match_any_sync(group, (long long)(t % 5) << 40) + 3 * __match_any_sync(~0u, t & 1 ? -0.f : 0.f);
  int same;
  out[256 + t] = __match_all_sync(0xffffffff, t / 48, &same);
  out[256 + t] += 5 * same;
  out[384 + t] = __match_all_sync(group, double(t / 44), &same);
  out[384 + t] += 5 * same;
}
