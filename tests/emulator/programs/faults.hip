// The first argument chooses one fault.
#include <hip/hip_runtime.h>

#include <cassert>
#include <string>

extern __shared__ int tile[];

__global__ void overrun(int* out) { out[blockIdx.x * 64 + threadIdx.x] = 1; }
__global__ void overrun_shared(int* out) { tile[threadIdx.x] = *out; }
__global__ void insist(int* out) { assert(*out == 0); }
__global__ void unknown(int* out) { asm volatile("v_cubeid_f32 %0, %0, %0, %0" : "+v"(*out)); }

__global__ void spin(volatile int* out) {
  while (*out != 1) {
  }
}

__global__ void spin_together(volatile int* out) {
  while (*out != 1) __syncthreads();
}

// The first block waits for the last, which a GPU runs at the same time.
__global__ void wait_for_last(volatile int* out) {
  if (blockIdx.x == gridDim.x - 1) *out = 1;
  while (*out != 1) {
  }
}

__global__ void barrier_in_each_arm(volatile int* out) {
  if (threadIdx.x < 32) {
    *out = 1;
    __syncthreads();
    out[1] = 1;
  } else {
    out[2] = 1;
    __syncthreads();
    out[3] = *out;
  }
}

__global__ void shuffle_in_each_arm(volatile int* out) {
  if (threadIdx.x & 1)
    out[0] = __shfl_xor(out[1], 1);
  else
    out[2] = __shfl_xor(out[3] * 3, 1) + 1;
}

// Lanes that have returned are not waited for.
__global__ void leave_early(int* out) {
  __syncthreads();
  if (threadIdx.x >= 40) return;
  __syncthreads();
  out[threadIdx.x] = __shfl_xor(*out, 16);
  if (threadIdx.x >= 8) return;
  __syncthreads();
  out[threadIdx.x] = __shfl_xor(*out, 16);
}

int main(int, char** arguments) {
  const std::string which = arguments[1];
  int *out, on_host;
  hipArray_t array;
  (void)hipMalloc(&out, 100 * sizeof(int));
  if (which == "overrun") overrun<<<2, 64>>>(out);
  if (which == "host") overrun<<<1, 1>>>(&on_host);
  if (which == "shared") overrun_shared<<<1, 64, 40>>>(out);
  if (which == "freed") (void)hipFree(out), overrun<<<1, 1>>>(out);
  if (which == "assert") insist<<<1, 1>>>(out);
  if (which == "instruction") unknown<<<1, 1>>>(out);
  if (which == "spin") spin<<<3, 128>>>(out);
  if (which == "barrier") spin_together<<<1, 128>>>(out);
  if (which == "wait") wait_for_last<<<20, 64>>>(out);
  if (which == "barriers") barrier_in_each_arm<<<1, 64>>>(out);
  if (which == "shuffles") shuffle_in_each_arm<<<1, 64>>>(out);
  if (which == "leave") leave_early<<<2, 64>>>(out);
  if (which == "api") (void)hipMallocArray(&array, nullptr, 1, 1, 0);
  return 3;
}
