// build: nvcc -arch=sm_80 named-barrier-producer.cu -o prog
// refused for gfx942: two warps wait for one another here
// One producer warp and one consumer warp hand a buffer back and forth.
#include "arrays.h"
__global__ void k(int* o) {
  __shared__ int s[32];
  int t = threadIdx.x % 32;
  if (threadIdx.x < 32)
    for (int r = 0; r < 3; r++) {
      s[t] = t + 100 * r;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    }
  else
    for (int r = 0; r < 3; r++) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      o[t] += s[t];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
}
int main() {
  int* o = zeros<int>(32);
  k<<<1, 64>>>(o);
  show("consumed", o, 32, 8);
}
