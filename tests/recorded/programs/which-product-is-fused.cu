// build: nvcc -arch=sm_80 which-product-is-fused.cu -o prog
// Cross products and determinants, whose last bits show which product went into the fused operation.
#include "arrays.h"
__global__ void k(const float* v, unsigned* o) {
  const float a = v[threadIdx.x], b = v[threadIdx.x + 1], c = v[threadIdx.x + 2], d = v[threadIdx.x + 3];
  unsigned* own = o + threadIdx.x;
  own[0] = __float_as_uint(a * b - c * d);
  own[4] = __float_as_uint(a * c + b * d);
  own[8] = __float_as_uint(a * a + b * b + c * c);
  own[12] = __float_as_uint(a * d + c);
}
int main() {
  unsigned* o = zeros<unsigned>(16);
  k<<<1, 4>>>(up<float>({1.1f, 2.3f, 1.7f, 1.49f, 0.37f, 5.9f, 3.3f}), o);
  show("bits", o, 16);
}
