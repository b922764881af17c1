#include <cuda_runtime.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
struct Best { float score; int index; short tag; };
extern "C" __global__ void probe(unsigned* out) {
  const int t = threadIdx.x;
  const unsigned u = t * 2654435761u;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto eight = cg::tiled_partition<8>(cg::this_thread_block());
  // The magnitudes differ so much that any other order of additions would round differently.
  const float f = __uint_as_float(0x3f800000 + (u >> 5));
  out[t] = __float_as_uint(cg::reduce(warp, f, cg::plus<float>())) + 3 * cg::reduce(eight, int(u), cg::less<int>()) +
           5 * cg::reduce(warp, u, cg::greater<unsigned>()) + t / warpSize;
  const Best best = cg::reduce(warp, Best{f, t, 1}, [](Best a, Best b) { return a.score < b.score ? b : a; });
  out[128 + t] = best.index + 3 * cg::reduce(eight, u, cg::bit_xor<unsigned>()) + 5 * cg::reduce(eight, t, cg::bit_and<int>()) +
                 7 * cg::reduce(warp, t, cg::bit_or<int>());
  out[256 + t] = __float_as_uint(cg::inclusive_scan(warp, f)) + 3 * cg::inclusive_scan(eight, u, [](unsigned a, unsigned b) { return a * 3 + b; });
  using namespace cooperative_groups;
  out[384 + t] = exclusive_scan(warp, t) + 3 * exclusive_scan(eight, u, greater<unsigned>());
}
