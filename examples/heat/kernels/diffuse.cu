#include "device_launch_parameters.h"
#include "heat.h"

extern __device__ float conductivity(float temperature);

__global__ void diffuse_kernel(Grid from, Grid to) {
  register int x = blockIdx.x * HEAT_BLOCK + threadIdx.x;
  register int y = blockIdx.y * HEAT_BLOCK + threadIdx.y;
  if (x == 0 || y == 0 || x >= from.width - 1 || y >= from.height - 1) return;
  const float* cell = from.cells + y * from.width + x;
  float around = cell[-1] + cell[1] + cell[-from.width] + cell[from.width];
  __stcs(to.cells + y * to.width + x, *cell + conductivity(*cell) * (around - 4 * *cell));
}

cudaError_t diffuse(Grid from, Grid to, cudaStream_t stream) {
  dim3 block(HEAT_BLOCK, HEAT_BLOCK);
  dim3 grid((from.width + HEAT_BLOCK - 1) / HEAT_BLOCK, (from.height + HEAT_BLOCK - 1) / HEAT_BLOCK);
  cudaFuncSetCacheConfig(diffuse_kernel, cudaFuncCachePreferL1);
  diffuse_kernel << <grid, block, 0, stream >> >(from, to);
  return cudaGetLastError();
}
