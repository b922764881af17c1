// build: nvcc -arch=sm_80 reset-restores-variables.cu -o prog
// cudaDeviceReset between two runs gives device variables their first values.
#include <cstdio>
__device__ int calls = 0;
__global__ void k() { calls++; }
int main() {
  for (int r = 0; r < 2; r++) {
    int c;
    k<<<1, 1>>>();
    cudaMemcpyFromSymbol(&c, calls, 4);
    printf("%d\n", c);
    cudaDeviceReset();
  }
}
