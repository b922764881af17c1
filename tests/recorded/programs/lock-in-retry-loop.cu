// build: nvcc -arch=sm_80 lock-in-retry-loop.cu -o prog
// compilers: hipcc-6.4 hipcc-7.2
// Every thread takes a lock, works and gives it back in one loop, which it leaves by a flag.
#include "arrays.h"

__global__ void with_a_flag(int* lock, volatile int* total) {
  bool done = false;
  while (!done) {
    if (atomicCAS(lock, 0, 1) == 0) {
      *total = *total + threadIdx.x;
      __threadfence();
      atomicExch(lock, 0);
      done = true;
    }
  }
}

__device__ bool try_lock(int* lock) { return atomicExch(lock, 1) == 0; }

__device__ void unlock(int* lock) {
  __threadfence();
  atomicExch(lock, 0);
}

__device__ void add(int* locks, volatile int* bins, int bin) {
  bool has_it;
  do {
    has_it = try_lock(locks + bin);
    if (has_it) {
      bins[bin] = bins[bin] + 1;
      unlock(locks + bin);
    }
  } while (!has_it);
}

__global__ void through_calls(int* locks, int* bins) { add(locks, bins, threadIdx.x * threadIdx.x % 5); }

int main() {
  int* total = zeros<int>(1);
  with_a_flag<<<2, 128>>>(zeros<int>(1), total);
  show("total", total, 1);
  int* bins = zeros<int>(5);
  through_calls<<<2, 100>>>(zeros<int>(5), bins);
  show("bins", bins, 5);
}
