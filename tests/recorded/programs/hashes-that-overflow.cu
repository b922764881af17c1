// build: nvcc -arch=sm_80 hashes-that-overflow.cu -o prog
// Signed hashes wrap in a kernel, and their sign is tested.
#include "arrays.h"
__global__ void k(const int* seeds, int* o) {
  int h = seeds[threadIdx.x];
  for (int i = 0; i < 9; i++) h = h * 1103515245 + 12345;
  o[threadIdx.x] = h < 0 ? -h % 1000 : h % 1000;
  const int row = seeds[threadIdx.x] * 70000;
  o[4 + threadIdx.x] = (long long)row / 65536;
  o[8 + threadIdx.x] = abs(seeds[3] * -32768 * 65536 / seeds[3]) >> 28;
}
int main() {
  int* o = zeros<int>(12);
  k<<<1, 4>>>(up<int>({77777, -5, 40000, 1}), o);
  show("hashes", o, 12);
}
