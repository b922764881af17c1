// build: nvcc -arch=sm_80 shift-by-32.cu -o prog
// Masks and bit readers whose shift count reaches the width of the word.
#include "arrays.h"
__global__ void k(const int* n, unsigned* o) {
  int c = n[threadIdx.x];
  o[threadIdx.x] = (1u << c) - 1;
  o[4 + threadIdx.x] = 0xffffffffu >> (32 - c);
  o[8 + threadIdx.x] = unsigned(((1ull << 2 * c) - 1) >> 32);
}
__global__ void sum(int n, int* o) {
  int lanes = min(32, n - int(threadIdx.x / 32 * 32));
  if (threadIdx.x % 32 < lanes) o[threadIdx.x] = __popc(__ballot_sync((1u << lanes) - 1, 1));
}
int main() {
  unsigned* o = zeros<unsigned>(12);
  k<<<1, 4>>>(up<int>({0, 5, 31, 32}), o);
  show("low", o, 4);
  show("high", o + 4, 4);
  show("wide", o + 8, 4);
  int* c = zeros<int>(96);
  sum<<<1, 96>>>(70, c);
  show("voters per warp", c, 96, 32);
}
