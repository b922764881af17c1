#include <cstdio>
#include <cuda_runtime.h>
#include "portfix_warp.h"

__global__ void sums(int* out) {
  int value = threadIdx.x;
  for (int step = PORTFIX_WARP_SIZE / 2; step > 0; step /= 2) value += PORTFIX_SHFL_XOR_SYNC(0xffffffff, value, step);
  out[threadIdx.x / 32] = value;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 2 * sizeof(int));
  sums<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  printf("%d %d\n", out[0], out[1]);
  return cudaFree(out);
}
