#include "heat.h"

__global__ void total_kernel(Grid grid, float* total) {
  __shared__ alignas(16) float partial[8];
  float sum = 0;
  for (int i = threadIdx.x; i < cell_count(grid); i += blockDim.x) sum += grid.cells[i];
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(total, partial[threadIdx.x]);
}

cudaError_t total_heat(Grid grid, float* total, cudaStream_t stream) {
  cudaMemsetAsync(total, 0, sizeof(float), stream);
  total_kernel<<<1, 256, 0, stream>>>(grid, total);
  return cudaGetLastError();
}
