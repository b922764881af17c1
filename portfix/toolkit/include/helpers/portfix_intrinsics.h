#ifndef PORTFIX_INTRINSICS_H
#define PORTFIX_INTRINSICS_H

// Small CUDA functions that HIP lacks. On NVIDIA each name is the plain intrinsic.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#pragma portfix macros

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#pragma portfix macros portfix::intrinsics

namespace portfix {
namespace intrinsics {

[[noreturn]] __device__ inline void trap() { __builtin_trap(); }
__device__ inline void brkpt() { __builtin_debugtrap(); }

// CUDA promises between none and twice the time asked for, and at most a millisecond.
// One step is up to 128 cycles, which is about 64 ns.
__device__ inline void nanosleep(unsigned ns) {
  for (unsigned steps = (ns < 1000000 ? ns : 1000000) / 64; steps; steps--) __builtin_amdgcn_s_sleep(2);
}

// The place of the set bit that is number `offset` from bit `base`, counting down if negative. All ones if none is.
__device__ inline unsigned fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  const bool down = offset < 0;
  unsigned rest = down ? __builtin_bitreverse32(mask) >> (31 - base) : mask >> base;
  for (unsigned count = down ? 0u - offset : offset; count > 1 && rest; count--) rest &= rest - 1;
  if (!rest) return ~0u;
  return down ? base - __builtin_ctz(rest) : base + __builtin_ctz(rest);
}

#ifdef __HIP_DEVICE_COMPILE__
__device__ inline unsigned is_shared(const void* address) { return __builtin_amdgcn_is_shared(address); }
__device__ inline unsigned is_local(const void* address) { return __builtin_amdgcn_is_private(address); }
#else
// The host pass rejects these builtins' parameter, and needs only the declarations.
__device__ unsigned is_shared(const void* address);
__device__ unsigned is_local(const void* address);
#endif

__host__ __device__ inline unsigned short nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__host__ __device__ inline unsigned nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__host__ __device__ inline unsigned long long nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

__host__ __device__ inline unsigned umin(unsigned a, unsigned b) { return a < b ? a : b; }
__host__ __device__ inline unsigned umax(unsigned a, unsigned b) { return a < b ? b : a; }
__host__ __device__ inline long long llmin(long long a, long long b) { return a < b ? a : b; }
__host__ __device__ inline long long llmax(long long a, long long b) { return a < b ? b : a; }
__host__ __device__ inline unsigned long long ullmin(unsigned long long a, unsigned long long b) {
  return a < b ? a : b;
}
__host__ __device__ inline unsigned long long ullmax(unsigned long long a, unsigned long long b) {
  return a < b ? b : a;
}

}  // namespace intrinsics
}  // namespace portfix

#endif
#endif
