// build: nvcc -arch=sm_80 shuffle-from-absent-lanes.cu -o prog
// A block of 40 threads sums with full masks, so its second warp reads lanes that do not exist.
#include "arrays.h"
__global__ void k(int* o) {
  int v = threadIdx.x + 1;
  for (int step = 16; step; step /= 2) v += __shfl_down_sync(~0u, v, step);
  if (threadIdx.x % 32 == 0) o[threadIdx.x / 32] = v;
  o[2 + threadIdx.x / 32] = __popc(__ballot_sync(~0u, 1));
}
int main() {
  int* o = zeros<int>(4);
  k<<<1, 40>>>(o);
  show("sums, voters", o, 4);
}
