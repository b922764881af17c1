#pragma once
#include <cuda_runtime.h>

#ifdef __CUDACC__
#define HEAT_INLINE __host__ __device__ inline
#else
#define HEAT_INLINE inline
#endif

struct Grid {
  float* cells;
  int width, height;
};

HEAT_INLINE int cell_count(const Grid& grid) { return grid.width * grid.height; }

cudaError_t diffuse(Grid from, Grid to, cudaStream_t stream);
cudaError_t total_heat(Grid grid, float* total, cudaStream_t stream);
