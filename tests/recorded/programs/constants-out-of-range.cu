// build: nvcc -arch=sm_80 -O2 -w constants-out-of-range.cu -o prog
// compilers: hipcc-6.4 hipcc-7.2
// A constant that does not fit its integer, and a shift by a constant width, on the GPU and on the host.
#include "arrays.h"
template <int Bits> __global__ void k(unsigned* o) {
  int best = 1e10;
  unsigned char byte = 300.f;
  o[1] = best;
  o[2] = byte;
  o[3] = unsigned(-1.5f);
  o[4] = o[0] >> Bits;
}
int main(int count, char**) {
  unsigned* o = up<unsigned>({5, 0, 0, 0, 0});
  k<32><<<1, 1>>>(o);
  show("GPU", o, 5);
  int best = 1e10;
  printf("host: %d %d %u\n", best, int(count * 1e10), unsigned(count * -1.5f));
}
