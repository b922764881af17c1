
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  unsigned long long key = 0;
  for (int i = 0; i < 3; i++) key |= __brevll((t * 2654435761ull + zero) & 0x1249249249249249ull) >> i;
  const unsigned long long next = __shfl_down_sync(~0u, key, 1);
  out[t] = __clzll(key ^ next), out[128 + t] = __funnelshift_r(key, key >> 32, t), out[256 + t] = __byte_perm(key, key >> 32, 0x7531);
}
