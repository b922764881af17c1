// Gathers rows of a table through shared memory, 16 bytes at a time.
#include "gpu.h"

constexpr int kRows = 16;
constexpr int kVectorsPerRow = 8;

__global__ void gather_rows(const int4* table, const uint32_t* indices, int4* out, float* norms) {
  EX_SHARED_ALIGN16_U32(chosen, kRows);
  __shared__ alignas(16) int4 staged[kRows * kVectorsPerRow];
  __shared__ alignas(16) float sums[kRows][kVectorsPerRow];

  const int row = threadIdx.x / kVectorsPerRow, column = threadIdx.x % kVectorsPerRow;
  if (column == 0) chosen[row] = indices[blockIdx.x * kRows + row];
  __syncthreads();

  const int4 piece = table[chosen[row] * kVectorsPerRow + column];
  staged[column * kRows + row] = piece;
  sums[row][column] = float(piece.x) + piece.y + piece.z + piece.w;
  __syncthreads();

  out[blockIdx.x * blockDim.x + threadIdx.x] = staged[threadIdx.x];
  if (column != 0) return;
  float total = 0.f;
  for (int i = 0; i < kVectorsPerRow; ++i) total += sums[row][i];
  norms[blockIdx.x * kRows + row] = total;
}
