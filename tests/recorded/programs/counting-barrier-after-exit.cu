// build: nvcc -arch=sm_80 counting-barrier-after-exit.cu -o prog
// Whole warps and single lanes return before __syncthreads_count, _and and _or.
#include "arrays.h"
__global__ void k(int n, int* o) {
  int t = threadIdx.x;
  int warm = __syncthreads_count(1);
  if (t >= n) return;
  int c = __syncthreads_count(t % 2), a = __syncthreads_and(t < n), r = __syncthreads_or(t == n - 1);
  if (t == 0) o[0] = c, o[1] = a != 0, o[2] = r != 0, o[3] = warm;
}
__global__ void late(int* o) {
  int t = threadIdx.x;
  if (t < 64) return;
  int c = __syncthreads_count(1), d = __syncthreads_count(t & 1);
  if (t == 64) o[0] = c, o[1] = d;
}
int main() {
  int* o = zeros<int>(4);
  for (int n : {256, 100, 40}) {
    k<<<1, 256>>>(n, o);
    show("count and or", o, 4);
  }
  late<<<1, 256>>>(o);
  show("first warps gone", o, 2);
}
