// build: nvcc -arch=sm_80 clock-and-rate.cu -o prog
// Kernels wait for 50 ms by the GPU's clock rate, with each of the two clocks. That takes at least about as long.
#include "arrays.h"
#include <chrono>

__global__ void with_clock64(long long cycles, int* went_back) {
  const long long start = clock64();
  for (long long before = start, now = start; now - start < cycles && !*went_back; before = now) {
    now = clock64();
    *went_back = now < before;
  }
}

__global__ void with_clock(long long cycles, int* went_back) {
  const clock_t start = clock();
  for (clock_t before = start, now = start; now - start < cycles && !*went_back; before = now) {
    now = clock();
    *went_back = now < before;
  }
}

int main() {
  int kilohertz;
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
  for (auto kernel : {with_clock64, with_clock}) {
    int* went_back = zeros<int>(1);
    kernel<<<1, 1>>>(1, went_back);
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    kernel<<<1, 1>>>(50LL * kilohertz, went_back);
    show("went back", went_back, 1);
    printf("long enough: %d\n", std::chrono::steady_clock::now() - start > std::chrono::milliseconds(45));
  }
}
