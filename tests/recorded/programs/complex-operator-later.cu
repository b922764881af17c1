// build: nvcc -arch=sm_80 complex-operator-later.cu -o prog
// A template multiplies; the project's complex product for float2 is declared after it, in the same namespace.
#include "arrays.h"
namespace dsp {
template <class T>
__device__ T square(T a) {
  return a * a;
}
__device__ float2 operator*(float2 a, float2 b) { return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
__global__ void k(float* o) {
  float2 z = square(make_float2(o[0], o[1]));
  o[0] = z.x;
  o[1] = z.y;
}
}  // namespace dsp
int main() {
  float* o = up<float>({1, 2});
  dsp::k<<<1, 1>>>(o);
  show("square", o, 2);
}
