// build: nvcc -arch=sm_80 -dc -DUNIT=first -DMAIN separate-statics.cu -o a.o && nvcc -arch=sm_80 -dc -DUNIT=second separate-statics.cu -o b.o && nvcc -arch=sm_80 a.o b.o -o prog
// subject: the build
// Under separable compilation, two units have static variables of one name, and share an extern one.
#include <cstdio>
static __device__ int own = 1;
#ifdef MAIN
__constant__ int common;
#else
extern __constant__ int common;
#endif
static __global__ void k(int* o) { *o = own * 100 + common; }
int UNIT(int value) {
  int *o, r;
  cudaMalloc(&o, 4);
  cudaMemcpyToSymbol(own, &value, 4);
  k<<<1, 1>>>(o);
  cudaMemcpy(&r, o, 4, cudaMemcpyDeviceToHost);
  return r;
}
#ifdef MAIN
int second(int);
int main() {
  int c = 7;
  cudaMemcpyToSymbol(common, &c, 4);
  int a = first(3), b = second(5);
  printf("%d %d\n", a, b);
}
#endif
