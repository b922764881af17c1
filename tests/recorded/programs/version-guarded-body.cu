// build: nvcc -arch=sm_80 version-guarded-body.cu -o prog
// A kernel's body is guarded by the version of CUDA.
#include "arrays.h"
#include <cuda.h>
#include <cuda_fp8.h>
__global__ void quantize(const float* x, float* o) {
#if CUDA_VERSION >= 11080
  o[threadIdx.x] = float(__nv_fp8_e4m3(x[threadIdx.x]));
#endif
}
int main() {
  float* o = zeros<float>(3);
  quantize<<<1, 3>>>(up<float>({1.1f, 20.5f, -3.3f}), o);
  show("fp8", o, 3);
}
