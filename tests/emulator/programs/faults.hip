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
  if (which == "api") (void)hipMallocArray(&array, nullptr, 1, 1, 0);
  return 3;
}
