// build: nvcc -arch=sm_80 sharpened-pixels.cu -o prog
// A filter overshoots, and stores its floats in bytes.
#include "arrays.h"
__global__ void k(const float* f, unsigned char* o, unsigned short* w) {
  o[threadIdx.x] = f[threadIdx.x];
  w[threadIdx.x] = f[threadIdx.x];
}
int main() {
  auto* o = zeros<unsigned char>(4);
  auto* w = zeros<unsigned short>(4);
  k<<<1, 4>>>(up<float>({-12.5f, -1.5f, 100.f, 254.9f}), o, w);
  show("bytes", o, 4);
  show("shorts", w, 4);
}
