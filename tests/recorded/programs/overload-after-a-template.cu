// build: nvcc -arch=sm_80 overload-after-a-template.cu -o prog
// A template keeps the overload that it saw. Parsing every template late would give it the later one.
#include <cstdio>

__host__ __device__ int rank(long) { return 1; }
template <class T> __host__ __device__ int both_ranks(T value) { return 10 * rank(1) + rank(value); }
__host__ __device__ int rank(int) { return 2; }

__global__ void on_the_gpu() { printf("kernel %d\n", both_ranks(1)); }

int main() {
  printf("host %d\n", both_ranks(1));
  on_the_gpu<<<1, 1>>>();
  cudaDeviceSynchronize();
}
