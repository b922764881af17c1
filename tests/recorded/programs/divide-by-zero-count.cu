// build: nvcc -arch=sm_80 divide-by-zero-count.cu -o prog
// The mean of an empty bin, in integers.
#include "arrays.h"
__global__ void k(const int* s, const int* c, int* o) {
  int t = threadIdx.x;
  o[t] = s[t] / c[t];
  o[3 + t] = unsigned(s[t]) % unsigned(c[t]);
}
int main() {
  int* o = zeros<int>(6);
  k<<<1, 3>>>(up<int>({10, 0, 7}), up<int>({2, 0, 0}), o);
  show("mean, rest", o, 6);
}
