// build: nvcc -arch=sm_80 -DUNIT=first -DMAIN -c template-kernel-two-units.cu -o a.o && nvcc -arch=sm_80 -DUNIT=second -c template-kernel-two-units.cu -o b.o && nvcc -arch=sm_80 a.o b.o -o prog
// subject: the build
// A header has a constant and a kernel template; two units each set the constant and launch.
#include <cstdio>
static __constant__ int scale;
template <class T>
__global__ void k(T* o) {
  *o = scale;
}
int UNIT(int value) {
  int *o, r;
  cudaMalloc(&o, 4);
  cudaMemcpyToSymbol(scale, &value, 4);
  k<<<1, 1>>>(o);
  cudaMemcpy(&r, o, 4, cudaMemcpyDeviceToHost);
  return r;
}
#ifdef MAIN
int second(int);
int main() {
  int a = first(3), b = second(5);
  printf("%d %d\n", a, b);
}
#endif
