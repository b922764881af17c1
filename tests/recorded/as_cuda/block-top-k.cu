#include <cub/cub.cuh>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  typedef cub::BlockReduce<cub::KeyValuePair<int, float>, 128> Reduce;
  __shared__ Reduce::TempStorage room;
  const auto best = Reduce(room).Reduce({int(t), float(t * 37 % 41 + zero)}, cub::ArgMax());
  if (t == 0) out[0] = best.key, out[1] = best.value;
}
