// build: nvcc -arch=sm_80 -Xcompiler -fopenmp -lgomp openmp-slices.cu -o prog
// subject: the build
// Each OpenMP thread launches its slice of the work.
#include "arrays.h"
#include <omp.h>
__global__ void fill(int* o) { o[threadIdx.x] = 1; }
int main() {
  int *o = zeros<int>(128), s = 0;
  omp_set_num_threads(4);
#pragma omp parallel
  {
    fill<<<1, 32>>>(o + 32 * omp_get_thread_num());
  }
  for (int x : down(o, 128)) s += x;
  printf("filled %d of 128\n", s);
}
