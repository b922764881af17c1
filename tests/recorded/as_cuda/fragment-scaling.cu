#include <mma.h>
using namespace nvcuda;
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  __shared__ __align__(32) half x[256];
  x[t] = int(t % 5) - 2, x[128 + t] = int(t % 3 + zero);
  __syncthreads();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  if (t / 32 != 1) return;
  wmma::fill_fragment(c, 0.f), wmma::load_matrix_sync(a, x, 16), wmma::load_matrix_sync(b, x, 16), wmma::mma_sync(c, a, b, c);
  float most = fmaxf(fmaxf(c.x[0], c.x[1]), fmaxf(c.x[4], c.x[5]));
  most = fmaxf(most, __shfl_xor_sync(~0u, most, 1)), most = fmaxf(most, __shfl_xor_sync(~0u, most, 2));
  for (int i = 0; i < c.num_elements; i++) c.x[i] -= i & 2 ? 0 : most;
  wmma::store_matrix_sync((float*)out, c, 16, wmma::mem_row_major);
}
