// build: nvcc -arch=sm_80 wide-integers.cu -o prog
// Integers of 128 bits are multiplied, divided and shifted, also by their width.
#include "arrays.h"
__global__ void k(const unsigned long long* v, unsigned long long* o) {
  const unsigned __int128 product = (unsigned __int128)v[0] * v[1];
  o[0] = product % v[2];
  o[1] = product >> v[3];
  o[2] = product / (v[2] << 8);
  o[3] = __umul64hi(v[0], v[1]);
  o[4] = (__int128)(-3.5e20 * v[3]) >> 64;
  o[5] = (unsigned long long)(product << v[3]) | v[0] >> v[3];
}
int main() {
  auto* o = zeros<unsigned long long>(6);
  k<<<1, 1>>>(up<unsigned long long>({0xfedcba9876543210, 0x123456789abcdef1, 1000000007, 70}), o);
  for (auto value : down(o, 6)) printf("%llx\n", value);
}
