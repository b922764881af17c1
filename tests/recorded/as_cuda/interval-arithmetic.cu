
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  double low = 1 + t / 7.0 + zero, high = low;
  for (int i = 0; i < 5; i++) low = __dsqrt_rd(__ddiv_rd(__dmul_rd(low, 3.1), 1.7)), high = __dsqrt_ru(__ddiv_ru(__dmul_ru(high, 3.1), 1.7));
  out[t] = __double2loint(low), out[128 + t] = __double2loint(high), out[256 + t] = __float_as_uint(__double2float_ru(high));
}
