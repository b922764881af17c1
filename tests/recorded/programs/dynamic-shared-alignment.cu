// build: nvcc -arch=sm_80 dynamic-shared-alignment.cu -o prog
// Dynamic shared bytes follow a static flag, and are carved into doubles.
#include "arrays.h"
extern __shared__ char bytes[];
__global__ void k(double* o) {
  __shared__ bool done;
  double* sums = (double*)bytes;
  if (threadIdx.x == 0) done = o[0] == 0, sums[0] = 0;
  __syncthreads();
  atomicAdd(sums, 1.0);
  __syncthreads();
  if (threadIdx.x == 1) {
    volatile size_t at = (size_t)bytes;
    o[0] = sums[0] + done;
    o[1] = at % 16;
  }
}
int main() {
  double* o = zeros<double>(2);
  k<<<1, 64, 64>>>(o);
  show("sum, misalignment", o, 2);
}
