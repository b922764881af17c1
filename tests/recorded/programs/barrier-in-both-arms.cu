// build: nvcc -arch=sm_80 barrier-in-both-arms.cu -o prog
// refused for gfx942: two warps wait for one another here
// One warp loads and the others compute; each side calls __syncthreads() in its own branch.
#include "arrays.h"
__global__ void k(const int* in, int* o) {
  __shared__ int tile[32];
  if (threadIdx.x < 32) tile[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x < 32) {
    for (int r = 0; r < 3; r++) {
      tile[threadIdx.x] = in[r * 32 + threadIdx.x];
      __syncthreads();
      __syncthreads();
    }
  } else {
    int s = 0;
    for (int r = 0; r < 3; r++) {
      __syncthreads();
      s += tile[threadIdx.x % 32];
      __syncthreads();
    }
    o[threadIdx.x - 32] = s;
  }
}
int main() {
  std::vector<int> v(96);
  for (int i = 0; i < 96; i++) v[i] = i + 1;
  int* o = zeros<int>(96);
  k<<<1, 128>>>(up(v), o);
  show("sums", o, 96, 16);
}
