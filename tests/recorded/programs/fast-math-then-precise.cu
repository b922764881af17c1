// build: nvcc -arch=sm_80 -prec-div=true -prec-sqrt=true -ftz=false --use_fast_math fast-math-then-precise.cu -o prog
// Explicit options stand before --use_fast_math.
#include "arrays.h"
__global__ void k(const float* v, unsigned* o) {
  int t = threadIdx.x;
  o[t] = __float_as_uint(v[t] / v[t + 1]);
  o[8 + t] = __float_as_uint(sqrtf(v[t]));
  if (!t) o[16] = __float_as_uint(v[9] * v[9]);
}
int main() {
  unsigned* o = zeros<unsigned>(17);
  k<<<1, 8>>>(up<float>({3, 7, 11, 13, 17, 19, 23, 29, 31, 1e-20f}), o);
  show("div", o, 8);
  show("sqrt", o + 8, 8);
  show("tiny", o + 16, 1);
}
