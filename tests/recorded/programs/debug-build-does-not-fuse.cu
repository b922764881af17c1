// build: nvcc -arch=sm_80 -G -DKERNEL=debugged -c debug-build-does-not-fuse.cu -o a.o && nvcc -arch=sm_80 -Xptxas -v,-O0 -DKERNEL=unoptimized -c debug-build-does-not-fuse.cu -o b.o && nvcc -arch=sm_80 -G -dopt on -DKERNEL=optimized -DMAIN debug-build-does-not-fuse.cu a.o b.o -o prog
// ptxas fuses a product and a sum only when it optimizes.
#include "arrays.h"
__global__ void KERNEL(float* v) { v[0] = v[1] * v[2] - v[3]; }
#ifdef MAIN
__global__ void debugged(float*);
__global__ void unoptimized(float*);
int main() {
  for (auto kernel : {debugged, unoptimized, optimized}) {
    float* v = up<float>({0, 1.1f, 1.3f, 1.1f * 1.3f});
    kernel<<<1, 1>>>(v);
    show("residue", v, 1);
  }
}
#endif
