#ifndef PORTFIX_AS_CUDA_H
#define PORTFIX_AS_CUDA_H

// PORTFIX_AS_CUDA(name) is the intrinsic on NVIDIA. On AMD it is a function with CUDA's type and rounding.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__
#define PORTFIX_AS_CUDA(name) name
#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#define PORTFIX_AS_CUDA(name) ::portfix::as_cuda::name
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++17-extensions"

extern "C++" {
// Only templates use it, so code that has no halves does not need hip_fp16.h.
struct __half;

namespace portfix {
namespace as_cuda {

#include "shared/formats.inc"
#include "shared/rounding.inc"
#include "shared/intrinsics.inc"

#define PORTFIX_HALF_IN(suffix, to, name, back_name, Integer)                                                          \
  template <class Half> __device__ inline Integer name##suffix(Half x) { return to_integer<Integer>(HalfFormat::widen(same_bits<Bits>(x)), to); } \
  template <class Half = __half> __device__ inline Half back_name##suffix(Integer x) { return same_bits<Half>(HalfFormat::narrow(to_odd_float(x), to)); }
#define PORTFIX_HALF_AND(name, back_name, Integer)                                                                     \
  PORTFIX_HALF_IN(n, to_nearest, name##r, back_name##r, Integer) PORTFIX_HALF_IN(u, upward, name##r, back_name##r, Integer) \
  PORTFIX_HALF_IN(d, downward, name##r, back_name##r, Integer) PORTFIX_HALF_IN(z, to_zero, name##r, back_name##r, Integer)
PORTFIX_HALF_AND(__half2short_, __short2half_, short)
PORTFIX_HALF_AND(__half2ushort_, __ushort2half_, unsigned short)
PORTFIX_HALF_AND(__half2int_, __int2half_, int)
PORTFIX_HALF_AND(__half2uint_, __uint2half_, unsigned)
PORTFIX_HALF_AND(__half2ll_, __ll2half_, long long)
PORTFIX_HALF_AND(__half2ull_, __ull2half_, unsigned long long)
#undef PORTFIX_HALF_AND
#undef PORTFIX_HALF_IN

template <class Small> __device__ inline int __hisinf(Small x) {
  const float value = __is_same(Small, __half) ? HalfFormat::widen(same_bits<Bits>(x)) : BfloatFormat::widen(same_bits<Bits>(x));
  return !__builtin_isinf(value) ? 0 : value < 0 ? -1 : 1;
}

template <class T> __device__ inline T __ldg(const T* from) { return *from; }

#include "shared/pipeline.inc"

// For pairs of bfloat16: 1.0 in each half for which a comparison holds.
template <class Pair> __device__ inline unsigned ones_where(int outcomes, Pair x, Pair y) {
  const unsigned a = same_bits<unsigned>(x), b = same_bits<unsigned>(y);
  const auto one = [&](int shift) { return holds(outcomes, BfloatFormat::widen(a >> shift), BfloatFormat::widen(b >> shift)) * BfloatFormat::one; };
  return joined(one(0), one(16));
}
template <class Pair> __device__ inline Pair __hgt2(Pair x, Pair y) { return same_bits<Pair>(ones_where(if_greater, x, y)); }
template <class Pair> __device__ inline Pair __hisnan2(Pair x) { return same_bits<Pair>(ones_where(if_unordered, x, x)); }
template <class Pair> __device__ inline bool __hbneu2(Pair x, Pair y) { return !ones_where(if_equal, x, y); }

}  // namespace as_cuda
}  // namespace portfix
}

#pragma clang diagnostic pop
#endif
#endif
