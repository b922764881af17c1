// build: nvcc -arch=sm_80 all-shared-memory.cu -o prog
// A kernel takes all of sharedMemPerBlock as dynamic memory, and calls __syncthreads_or.
#include "arrays.h"
extern __shared__ int bins[];
__global__ void k(int n, int* o) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) bins[i] = 1;
  int any = __syncthreads_or(threadIdx.x == 3);
  if (threadIdx.x == 0) *o = bins[n - 1] + (any != 0);
}
int main() {
  cudaDeviceProp p;
  cudaGetDeviceProperties(&p, 0);
  int* o = zeros<int>(1);
  k<<<1, 256, p.sharedMemPerBlock>>>(p.sharedMemPerBlock / 4, o);
  show("result", o, 1);
}
