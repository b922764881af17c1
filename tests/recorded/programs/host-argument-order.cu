// build: nvcc -arch=sm_80 host-argument-order.cu -o prog
// Host code fills a vector from three calls of a generator in one argument list.
#include "arrays.h"
static unsigned state = 1;
static float next() {
  state = state * 1664525u + 1013904223u;
  return (state >> 24);
}
__global__ void k(float3 p, float* o) {
  o[0] = p.x;
  o[1] = p.y;
  o[2] = p.z;
}
int main() {
  float* o = zeros<float>(3);
  k<<<1, 1>>>(make_float3(next(), next(), next()), o);
  show("point", o, 3);
}
