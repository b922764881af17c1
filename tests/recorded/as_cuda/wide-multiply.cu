__device__ __forceinline__ unsigned mad_lo_cc(unsigned a, unsigned b, unsigned c) { asm volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b)); return c; }
__device__ __forceinline__ unsigned madc_lo_cc(unsigned a, unsigned b, unsigned c) { asm volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b)); return c; }
__device__ __forceinline__ unsigned carry() { unsigned c; asm volatile("addc.u32 %0, 0, 0;" : "=r"(c)); return c; }
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  unsigned sum[3] = {~t, ~0u - zero, t << 25}, by = t * 0x85ebca6bu;
  sum[0] = mad_lo_cc(by, 77, sum[0]);
#pragma unroll
  for (int i = 1; i < 3; i++) sum[i] = madc_lo_cc(by, t % 2 * i, sum[i]);
  const unsigned top = carry();
  out[t] = sum[0], out[128 + t] = sum[1], out[256 + t] = sum[2] ^ top;
}
