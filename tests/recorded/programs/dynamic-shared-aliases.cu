// build: nvcc -arch=sm_80 dynamic-shared-aliases.cu -o prog
// Two extern shared arrays of different names begin at the same address.
#include "arrays.h"
extern __shared__ int words[];
extern __shared__ float reals[];
__global__ void k(int* o) {
  words[threadIdx.x] = 1;
  o[0] = words[threadIdx.x];
  reals[1] = 1.f;
  o[1] = words[1];
  o[2] = (void*)words == (void*)reals;
}
int main() {
  int* o = zeros<int>(3);
  k<<<1, 1, 64>>>(o);
  show("read", o, 3);
}
