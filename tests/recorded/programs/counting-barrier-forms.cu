// build: nvcc -arch=sm_80 counting-barrier-forms.cu -o prog
// Counting barriers while threads leave round by round, in a block with rows, and in PTX.
#include "arrays.h"

__global__ void dwindling(int* out) {
  for (int round = 0; round < 5; round++) {
    if (threadIdx.x % 5 == round && threadIdx.x != 199) return;
    const int alive = __syncthreads_count(1);
    if (threadIdx.x == 199) out[round] = alive;
  }
}

__global__ void with_rows(int* out) {
  if (threadIdx.y == 0) return;
  int rounds = 0;
  while (__syncthreads_or(rounds < threadIdx.x + threadIdx.y)) rounds++;
  const int all = __syncthreads_and(threadIdx.y > 0);
  if (threadIdx.x == 0 && threadIdx.y == 1) out[blockIdx.x] = 10 * rounds + (all != 0);
}

__global__ void in_ptx(int* out) {
  if (threadIdx.x < 70) return;
  int count;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
               : "=r"(count)
               : "r"(threadIdx.x % 3));
  if (threadIdx.x == 70) *out = count;
}

int main() {
  int* out = zeros<int>(5);
  dwindling<<<1, 200>>>(out);
  show("alive", out, 5);
  with_rows<<<3, dim3(13, 7)>>>(out);
  show("rounds", out, 3);
  in_ptx<<<1, 160>>>(out);
  show("ptx", out, 1);
}
