// build: nvcc -arch=sm_80 -Xptxas --fmad=false ptxas-fmad-false.cu -o prog
// The same option handed to ptxas.
#include "arrays.h"
__global__ void k(const float* v, double* o) { o[0] = v[0] * v[1] - v[2]; }
int main() {
  double* o = zeros<double>(1);
  k<<<1, 1>>>(up<float>({1.1f, 1.3f, 1.1f * 1.3f}), o);
  show("residue", o, 1);
}
