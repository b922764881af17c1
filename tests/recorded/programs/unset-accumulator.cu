// build: nvcc -arch=sm_80 unset-accumulator.cu -o prog
// Accumulators that are never set; NVIDIA's compiler starts them at zero.
#include "arrays.h"
__global__ void k(const float* in, int n, float* o) {
  float sum;
  for (int i = 0; i < n; i++) sum += in[i];
  o[0] = sum;
  int count;
  for (int i = 0; i < n; i++)
    if (in[i] > 1) count++;
  o[1] = count;
}
int main() {
  float* o = zeros<float>(2);
  k<<<1, 1>>>(up<float>({1, 2, 3, 4}), 4, o);
  show("sum count", o, 2);
}
