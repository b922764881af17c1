// build: nvcc -arch=sm_80 -std=c++20 complex-operator-variants.cu -o prog
// subject: the build
// Complex operators that are declared after the templates that use them, on the GPU, beside Thrust and as C++20.
#include <thrust/pair.h>

#include "arrays.h"

namespace dsp {
template <class T> struct Power {
  __device__ T operator()(T base, int exponent) const {
    T result = base;
    while (--exponent) result *= base;
    return result;
  }
};
template <class T> __global__ void divide(T* values) { values[0] = values[0] / values[1]; }

__device__ float2& operator*=(float2& a, float2 b) { return a = {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
__device__ double2 operator/(const double2& a, const double2& b) {
  const double norm = b.x * b.x + b.y * b.y;
  return {(a.x * b.x + a.y * b.y) / norm, (a.y * b.x - a.x * b.y) / norm};
}
__global__ void cube(float2* values) { values[0] = Power<float2>()(thrust::make_pair(values[0], 0).first, 3); }
}  // namespace dsp

int main() {
  float* base = up<float>({1, 2});
  double* fraction = up<double>({-3, 4, 1, 2});
  dsp::cube<<<1, 1>>>(reinterpret_cast<float2*>(base));
  dsp::divide<<<1, 1>>>(reinterpret_cast<double2*>(fraction));
  show("cube", base, 2);
  show("quotient", fraction, 2);
}
