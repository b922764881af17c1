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
#include "shared/integer_conversions.inc"
#include "shared/half_arithmetic.inc"
#include "shared/rounding.inc"
#include "shared/intrinsics.inc"

#define PORTFIX_HALF_TO(half_name, for_bfloat16, Integer, direction)              \
  template <class Half>                                                           \
  __device__ inline Integer __##half_name(Half x) {                               \
    return integer_from_bits<HalfFormat, Integer>(same_bits<Bits>(x), direction); \
  }
#define PORTFIX_HALF_FROM(half_name, for_bfloat16, Number, direction)   \
  template <class Half = __half>                                        \
  __device__ inline Half __##half_name(Number x) {                      \
    return same_bits<Half>(bits_from_number<HalfFormat>(x, direction)); \
  }
#include "shared/half_conversions.inc"
#undef PORTFIX_HALF_TO
#undef PORTFIX_HALF_FROM

template <class Small>
__device__ inline int __hisinf(Small x) {
  const Bits bits = same_bits<Bits>(x);
  return __is_same(Small, __half) ? sign_of_infinity<HalfFormat>(bits) : sign_of_infinity<BfloatFormat>(bits);
}

template <class T>
__device__ inline T __ldg(const T* from) {
  return *from;
}

#include "shared/pipeline.inc"

// For pairs of bfloat16: 1.0 in each half for which a comparison holds.
template <class Pair>
__device__ inline unsigned ones_where(int outcomes, Pair x, Pair y) {
  return compared_pairs<BfloatFormat>(outcomes, same_bits<unsigned>(x), same_bits<unsigned>(y), BfloatFormat::one);
}
template <class Pair>
__device__ inline Pair __hgt2(Pair x, Pair y) {
  return same_bits<Pair>(ones_where(if_greater, x, y));
}
template <class Pair>
__device__ inline Pair __hisnan2(Pair x) {
  return same_bits<Pair>(ones_where(if_unordered, x, x));
}
template <class Pair>
__device__ inline bool __hbneu2(Pair x, Pair y) {
  return !ones_where(if_equal, x, y);
}

}  // namespace as_cuda
}  // namespace portfix
}

#pragma clang diagnostic pop
#endif
#endif
