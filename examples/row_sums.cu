// Each warp sums one row.
#include "gpu.h"

EX_DEVICE float warp_sum(float v) {
  for (int step = warpSize / 2; step > 0; step /= 2) v += __shfl_xor_sync(0xffffffff, v, step);
  return v;
}

__global__ void row_sums(const float* matrix, float* sums, int columns) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float own = 0.f;
  for (int column = lane; column < columns; column += 32) own += matrix[row * columns + column];
  const float total = warp_sum(own);
  if (lane == 0) sums[row] = total;
}
