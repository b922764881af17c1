// build: nvcc -arch=sm_80 cycle-delay.cu -o prog
// A kernel waits three million cycles, and measures them.
#include "arrays.h"
__global__ void k(long long cycles, int* o) {
  long long start = clock64(), now = start;
  for (int guard = 0; guard < 3000000 && now - start < cycles; guard++) now = clock64();
  *o = now - start >= cycles;
}
int main() {
  int* o = zeros<int>(1);
  k<<<1, 1>>>(3000000, o);
  show("waited", o, 1);
}
