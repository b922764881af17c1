// build: nvcc -arch=sm_80 --default-stream per-thread -lcuda per-thread-capture-and-reset.cu -o prog
// subject: the build
// Stream 0 is captured with copies, fills and a fork. Then a reset restores variables of each kind, and the limits.
#include <cuda.h>
#include "arrays.h"

__device__ int counted = 5, zeroed[2];
__constant__ int step = 1;
__global__ void add(int* out) { *out += step; }
__global__ void count(int* out) {
  static int calls = 10;
  out[0] = counted += step;
  out[1] = ++zeroed[1];
  out[2] = ++calls;
}

void capture() {
  int* out = zeros<int>(3);
  cudaStream_t other;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamCreate(&other);
  cudaEventCreate(&event);
  cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(out + 1, 0, 4);
  add<<<1, 1>>>(out);
  cudaEventRecord(event);
  cudaStreamWaitEvent(other, event);
  add<<<1, 1, 0, other>>>(out + 1);
  cudaEventRecord(event, other);
  cudaStreamWaitEvent(0, event);
  cuMemcpyDtoDAsync((CUdeviceptr)(out + 2), (CUdeviceptr)out, 4, 0);
  printf("captured: %d\n", cudaStreamEndCapture(cudaStreamPerThread, &graph));
  cudaGraphInstantiateWithFlags(&runnable, graph, 0);
  for (int run = 0; run < 3; ++run) cudaGraphLaunch(runnable, 0);
  show("replayed", out, 3);
}

int main() {
  capture();
  for (int run = 0; run < 2; ++run) {
    int* out = zeros<int>(3);
    size_t heap;
    cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
    printf("heap %zu\n", heap);
    count<<<1, 1>>>(out);
    show("counts", out, 3);
    const int larger = 100;
    cudaMemcpyToSymbol(step, &larger, 4);
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20);
    cudaDeviceReset();
  }
}
