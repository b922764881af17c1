// build: nvcc -arch=sm_80 --default-stream per-thread per-thread-stream.cu -o prog
// subject: the build
// The default stream is captured into a graph, and a macro says which default there is.
#include "arrays.h"
__global__ void k(int* o) { ++*o; }
int main() {
  int* o = zeros<int>(1);
  cudaGraph_t g;
  cudaGraphExec_t x;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  k<<<1, 1>>>(o);
  cudaStreamEndCapture(cudaStreamPerThread, &g);
  cudaGraphInstantiateWithFlags(&x, g, 0);
  for (int i = 0; i < 3; i++) cudaGraphLaunch(x, 0);
  show("runs", o, 1);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  puts("per thread");
#else
  puts("legacy");
#endif
}
