// build: nvcc -arch=sm_80 launch-beyond-nvidias-limits.cu -o prog
// Launches that NVIDIA refuses leave the output alone, and the program falls back to a smaller one.
#include "arrays.h"
__global__ void count(int* o) { atomicAdd(o, 1); }
__global__ void __launch_bounds__(64) small(int* o) { atomicAdd(o, 1); }
int main() {
  int* o = zeros<int>(3);
  count<<<1, dim3(1, 1, 128)>>>(o);
  const bool deep = cudaGetLastError();
  small<<<1, 128>>>(o + 1);
  const bool wide = cudaGetLastError();
  count<<<dim3(1, 65536), 1>>>(o + 2);
  const bool tall = cudaGetLastError();
  printf("refused: %d %d %d\n", deep, wide, tall);
  show("threads", o, 3);
}
