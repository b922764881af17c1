// build: nvcc -arch=sm_89 arch-guarded-body.cu -o prog
// The build names sm_89, and the kernel's body is guarded for that.
#include "arrays.h"
#include <cuda_fp8.h>
__global__ void quantize(const float* x, float* o) {
#if __CUDA_ARCH__ >= 890
  o[threadIdx.x] = float(__nv_fp8_e4m3(x[threadIdx.x]));
#endif
}
int main() {
  float* o = zeros<float>(3);
  quantize<<<1, 3>>>(up<float>({1.1f, 20.5f, -3.3f}), o);
  show("fp8", o, 3);
  printf("status %d\n", (int)cudaGetLastError());
}
