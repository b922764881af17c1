
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  const unsigned digit = t * 2654435761u >> 29 | zero, peers = __match_any_sync(~0u, digit);
  unsigned below;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
  out[t] = __popc(peers & below), out[128 + t] = 31 - __clz(peers), out[256 + t] = __ffs(peers) - 1 - __popc(peers) < 0;
}
