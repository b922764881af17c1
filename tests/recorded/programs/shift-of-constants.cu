// build: nvcc -arch=sm_80 -w shift-of-constants.cu -o prog
// refused for gfx942 gfx1100: shift-of-constants.cu:6:29: error: a constant is shifted by its width or more
// clang computes this mask before any of its code can be mended.
#include "arrays.h"
template <int Bits> __global__ void k(unsigned* o) {
  const unsigned mask = (1u << Bits) - 1;
  *o = mask;
}
int main() {
  unsigned* o = zeros<unsigned>(1);
  k<32><<<1, 1>>>(o);
  show("mask", o, 1);
}
