// build: nvcc -arch=sm_80 -dc -DUNIT=first -DMAIN static-used-before-the-host.cu -o a.o && nvcc -arch=sm_80 -dc -DUNIT=second static-used-before-the-host.cu -o b.o && nvcc -arch=sm_80 a.o b.o -o prog
// subject: the build
// compilers: hipcc-6.4 hipcc-7.2
// Under separable compilation, a device function above the host's use of a static variable reads the same one.
#include "arrays.h"
static __constant__ int table[2];
static __device__ __noinline__ int entry(int at) { return table[at]; }
static __global__ void k(int* o) { *o = entry(1); }
int UNIT(int value) {
  const int values[] = {0, value};
  int* o = zeros<int>(1);
  cudaMemcpyToSymbol(table, values, sizeof values);
  k<<<1, 1>>>(o);
  return down(o, 1)[0];
}
#ifdef MAIN
int second(int);
int main() {
  const int a = first(3), b = second(5);
  printf("%d %d\n", a, b);
}
#endif
