// build: nvcc -arch=sm_80 reduce-before-return.cu -o prog
// refused for gfx942 gfx1100: the lanes of a warp wait for one another here
// Lanes beyond the end join the warp's sum with a zero, and leave.
#include "arrays.h"
__device__ int warp_sum(int v) {
  for (int s = 16; s; s /= 2) v += __shfl_xor_sync(0xffffffff, v, s);
  return v;
}
__global__ void k(const int* in, int n, int* o) {
  int t = threadIdx.x;
  if (t >= n) {
    warp_sum(0);
    return;
  }
  o[t] = warp_sum(in[t]);
}
__global__ void split(const int* in, int* o) {
  int t = threadIdx.x, v = in[t];
  if (v & 1)
    o[t] = warp_sum(v);
  else
    o[t] = -warp_sum(2 * v);
}
int main() {
  std::vector<int> v(64);
  for (int i = 0; i < 64; i++) v[i] = i + 1;
  int *in = up(v), *o = zeros<int>(64);
  k<<<1, 64>>>(in, 53, o);
  show("ragged", o + 32, 21, 4);
  split<<<1, 64>>>(in, o);
  show("by data", o, 4);
}
