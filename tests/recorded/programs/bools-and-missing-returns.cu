// build: nvcc -arch=sm_80 -w bools-and-missing-returns.cu -o prog
// A bool that was set by memset, and a function that forgets its return.
#include "arrays.h"
__device__ int store(int* at, int value) { *at = value; }
__global__ void k(const bool* flags, int* o) {
  if (flags[0]) store(o, 1);
  store(o + 1, 2);
  o[2] = flags[1] ? 3 : 4;
  o[3] = !flags[0];
}
int main() {
  bool* flags;
  cudaMalloc(&flags, 2);
  cudaMemset(flags, 0xff, 1);
  cudaMemset(flags + 1, 2, 1);
  int* o = zeros<int>(4);
  k<<<1, 1>>>(flags, o);
  show("values", o, 4);
}
