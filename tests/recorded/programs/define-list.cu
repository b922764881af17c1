// build: nvcc -arch=sm_80 -DTILE=4,USE_BIAS=1 define-list.cu -o prog
// subject: the build
// nvcc splits -D at commas.
#include "arrays.h"
__global__ void k(int* o) {
  int tile = TILE;
#if USE_BIAS
  tile += 100;
#endif
  *o = tile;
}
int main() {
  int* o = zeros<int>(1);
  k<<<1, 1>>>(o);
  show("tile", o, 1);
}
