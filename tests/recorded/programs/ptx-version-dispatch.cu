// build: nvcc -arch=sm_80 ptx-version-dispatch.cu -o prog
// The host asks which architecture a kernel was built for, and sizes the grid by it.
#include "arrays.h"
__host__ __device__ constexpr int items_for(int sm) { return sm >= 90 ? 8 : sm >= 80 ? 4 : 2; }
__global__ void fill(int* o, int n) {
#ifdef __CUDA_ARCH__
  constexpr int items = items_for(__CUDA_ARCH__ / 10);
  for (int i = 0, at = (blockIdx.x * 32 + threadIdx.x) * items; i < items; i++)
    if (at + i < n) o[at + i] = 1;
#endif
}
int main() {
  cudaFuncAttributes a;
  cudaFuncGetAttributes(&a, fill);
  int n = 1024, *o = zeros<int>(n), s = 0;
  fill<<<n / (32 * items_for(a.ptxVersion)), 32>>>(o, n);
  for (int x : down(o, n)) s += x;
  printf("ptxVersion %d, filled %d of %d\n", a.ptxVersion, s, n);
}
