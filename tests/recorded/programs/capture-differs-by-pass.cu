// build: nvcc --extended-lambda -arch=sm_80 capture-differs-by-pass.cu -o prog
// subject: the build
// min() takes references on the host and values on the device, so clang's two passes capture different things.
#include <cstdio>
#include <algorithm>
using std::min;
template <class F>
__global__ void each(F f) {
  f(threadIdx.x);
}
int main() {
  double* out;
  cudaMallocManaged(&out, 8 * sizeof(double));
  constexpr double cap = 5;
  double step = 2;
  each<<<1, 8>>>([=] __host__ __device__(int i) {
    double v = min(cap, double(i));
    out[i] = v * step;
  });
  cudaDeviceSynchronize();
  printf("%g %g\n", out[2], out[7]);
}
