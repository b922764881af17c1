// Prints the largest block of a kernel with 128 sums, of one with 16, and of two with 128 and a limit of their own.
#include <cstdio>
#include <mma.h>
using namespace nvcuda::wmma;

// One product is enough, and far cheaper to compile.
template <int count>
__device__ __forceinline__ void multiply(const half* in, float* out, int rounds) {
  fragment<accumulator, 16, 16, 16, float> tile = {};
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  load_matrix_sync(a, in, 16);
  load_matrix_sync(b, in + 256, 16);
  float sums[count] = {};
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    mma_sync(tile, a, b, tile);
#pragma unroll
    for (int at = 0; at < count; ++at) sums[at] += at * tile.x[at % 8];
  }
#pragma unroll
  for (int at = 0; at < count; ++at) *out += sums[at];
}

__global__ void large(const half* in, float* out, int rounds) { multiply<128>(in, out, rounds); }
__global__ void small(const half* in, float* out, int rounds) { multiply<16>(in, out, rounds); }
__global__ void __launch_bounds__(1024) bounded(const half* in, float* out, int rounds) { multiply<128>(in, out, rounds); }
__global__ void __maxnreg__(64) limited(const half* in, float* out, int rounds) { multiply<128>(in, out, rounds); }

int main() {
  for (auto kernel : {large, small, bounded, limited}) {
    cudaFuncAttributes found;
    if (cudaFuncGetAttributes(&found, kernel) != cudaSuccess) return 1;
    printf("%d\n", found.maxThreadsPerBlock);
  }
}
