#ifndef PORTFIX_HALF_H
#define PORTFIX_HALF_H

// The half and bfloat16 functions that HIP lacks. On NVIDIA each name is the plain intrinsic. On AMD it
// rounds, saturates and treats NaN and signed zeros as NVIDIA does; only tanh may differ in its last bits.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#pragma portfix macros

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#endif

#pragma portfix macros portfix::halves

#define PORTFIX_HALF_INLINE __host__ __device__ inline __attribute__((always_inline))

extern "C++" {

// Only templates use these, so code that has no bfloat16 does not need hip_bf16.h.
struct __hip_bfloat16;
struct __hip_bfloat162;

namespace portfix {
namespace halves {

// The members and conversions of HIP's types change with the release and with __HIP_NO_HALF_CONVERSIONS__.
// Their bits do not, so everything here works on those.
#include "shared/formats.inc"
#include "shared/integer_conversions.inc"
#include "shared/half_arithmetic.inc"

#include "shared/short_atomics.inc"

// A parameter of this type is not deduced, so its argument converts as it does for the intrinsic.
template <class Type>
struct Exactly {
  typedef Type type;
};

#define PORTFIX_HALF_TO(half_name, bfloat_name, Integer, direction)                 \
  PORTFIX_HALF_INLINE Integer half_name(__half x) {                                 \
    return integer_from_bits<HalfFormat, Integer>(same_bits<Bits>(x), direction);   \
  }                                                                                 \
  template <class Bfloat = __hip_bfloat16>                                          \
  PORTFIX_HALF_INLINE Integer bfloat_name(typename Exactly<Bfloat>::type x) {       \
    return integer_from_bits<BfloatFormat, Integer>(same_bits<Bits>(x), direction); \
  }
#define PORTFIX_HALF_FROM(half_name, bfloat_name, Number, direction)        \
  PORTFIX_HALF_INLINE __half half_name(Number x) {                          \
    return same_bits<__half>(bits_from_number<HalfFormat>(x, direction));   \
  }                                                                         \
  template <class Bfloat = __hip_bfloat16>                                  \
  PORTFIX_HALF_INLINE Bfloat bfloat_name(Number x) {                        \
    return same_bits<Bfloat>(bits_from_number<BfloatFormat>(x, direction)); \
  }
#include "shared/half_conversions.inc"

template <class Pair = __hip_bfloat162, class Bfloat = __hip_bfloat16>
PORTFIX_HALF_INLINE Pair make_bfloat162(typename Exactly<Bfloat>::type low, typename Exactly<Bfloat>::type high) {
  return same_bits<Pair>(joined(same_bits<Bits>(low), same_bits<Bits>(high)));
}

PORTFIX_HALF_INLINE Bits bits_at(const void* number, int index) {
  Bits bits;
  __builtin_memcpy(&bits, static_cast<const char*>(number) + 2 * index, 2);
  return bits;
}
template <class Type>
PORTFIX_HALF_INLINE Bits low_bits(const Type& value) {
  return bits_at(&value, 0);
}
template <class Pair>
PORTFIX_HALF_INLINE Bits high_bits(const Pair& pair) {
  return bits_at(&pair, 1);
}

// PARAMETERS_n and ARGUMENTS_n spell n operands.
#define PORTFIX_HALF_PARAMETERS_1(Type) Type x
#define PORTFIX_HALF_PARAMETERS_2(Type) Type x, Type y
#define PORTFIX_HALF_PARAMETERS_3(Type) Type x, Type y, Type z
#define PORTFIX_HALF_ARGUMENTS_1(part) part(x)
#define PORTFIX_HALF_ARGUMENTS_2(part) part(x), part(y)
#define PORTFIX_HALF_ARGUMENTS_3(part) part(x), part(y), part(z)
// Each function has a form on bits, which its overloads for half and for bfloat16 call.
#define PORTFIX_HALF_ON_BITS(Word, Kind, name, count, result)                                \
  template <class Format, class Math = Kind<Format>>                                         \
  PORTFIX_HALF_INLINE Word name(Arithmetic<Format>, PORTFIX_HALF_PARAMETERS_##count(Word)) { \
    return result;                                                                           \
  }
#define PORTFIX_HALF_CALL(name, count, part) name(Math(), PORTFIX_HALF_ARGUMENTS_##count(part))
#define PORTFIX_HALF_OVERLOAD(Given, Format, name, count, result)                \
  template <class Type = Given>                                                  \
  PORTFIX_HALF_INLINE Type name(PORTFIX_HALF_PARAMETERS_##count(const Given&)) { \
    typedef Arithmetic<Format> Math;                                             \
    return same_bits<Type>(result);                                              \
  }
#define PORTFIX_HALF_PAIRS(name, count, result)                   \
  PORTFIX_HALF_OVERLOAD(__half2, HalfFormat, name, count, result) \
  PORTFIX_HALF_OVERLOAD(__hip_bfloat162, BfloatFormat, name, count, result)
#define PORTFIX_HALF_COMPARED(Result, Given, Format, name, outcomes, yes)                                            \
  template <class Pair = Given>                                                                                      \
  PORTFIX_HALF_INLINE Result name(const Given& x, const Given& y) {                                                  \
    return same_bits<Result>(compared_pairs<Format>(outcomes, same_bits<unsigned>(x), same_bits<unsigned>(y), yes)); \
  }

#define PORTFIX_HALF_OF_ONE(name, count, result)                                                   \
  PORTFIX_HALF_ON_BITS(Bits, Arithmetic, name, count, result)                                      \
  PORTFIX_HALF_OVERLOAD(__half, HalfFormat, name, count, PORTFIX_HALF_CALL(name, count, low_bits)) \
  PORTFIX_HALF_OVERLOAD(__hip_bfloat16, BfloatFormat, name, count, PORTFIX_HALF_CALL(name, count, low_bits))
#define PORTFIX_HALF_OF_PAIRS(name, count, result)                    \
  PORTFIX_HALF_ON_BITS(unsigned, PairArithmetic, name, count, result) \
  PORTFIX_HALF_PAIRS(name, count, PORTFIX_HALF_CALL(name, count, same_bits<unsigned>))
#define PORTFIX_HALF_FUNCTION(name, pair_name, count, result) \
  PORTFIX_HALF_OF_ONE(name, count, result)                    \
  PORTFIX_HALF_OF_PAIRS(pair_name, count, result)
#define PORTFIX_HALF_MATH(name, pair_name, result) \
  PORTFIX_HALF_OF_ONE(name, 1, result)             \
  PORTFIX_HALF_PAIRS(pair_name, 1, joined(PORTFIX_HALF_CALL(name, 1, low_bits), PORTFIX_HALF_CALL(name, 1, high_bits)))
#define PORTFIX_HALF_TO_PAIR(for_half, bfloat_name, parameters, low, high) \
  template <class Pair = __hip_bfloat162, class Math = BfloatFormat>       \
  PORTFIX_HALF_INLINE Pair bfloat_name parameters {                        \
    return same_bits<Pair>(joined(low, high));                             \
  }
#define PORTFIX_HALF_COMPARISON(for_one, for_both, pair_name, mask_name, outcomes)                   \
  PORTFIX_HALF_COMPARED(Pair, __half2, HalfFormat, pair_name, outcomes, HalfFormat::one)             \
  PORTFIX_HALF_COMPARED(Pair, __hip_bfloat162, BfloatFormat, pair_name, outcomes, BfloatFormat::one) \
  PORTFIX_HALF_COMPARED(unsigned, __half2, HalfFormat, mask_name, outcomes, 0xffff)                  \
  PORTFIX_HALF_COMPARED(unsigned, __hip_bfloat162, BfloatFormat, mask_name, outcomes, 0xffff)
#include "shared/half_functions.inc"

#define PORTFIX_HALF_ATOMIC(name, Given, Word, Format)                                                       \
  template <class Type = Given>                                                                              \
  __device__ inline Type name(Given* address, const Given& value) {                                          \
    return same_bits<Type>(fetch_and_add<Format>(reinterpret_cast<Word*>(address), same_bits<Word>(value))); \
  }
PORTFIX_HALF_ATOMIC(atomic_add, __half, Bits, HalfFormat)
PORTFIX_HALF_ATOMIC(atomic_add, __half2, unsigned, HalfFormat)
PORTFIX_HALF_ATOMIC(atomic_add, __hip_bfloat16, Bits, BfloatFormat)
PORTFIX_HALF_ATOMIC(atomic_add, __hip_bfloat162, unsigned, BfloatFormat)

// For a template that is given plain numbers as well.
template <class T, bool = __is_class(T)>
struct Number {};
template <class T>
struct Number<T, false> {
  typedef T type;
};
template <class T, class Value>
__device__ inline typename Number<T>::type atomic_add(T* address, Value value) {
  return ::atomicAdd(address, static_cast<T>(value));
}

}  // namespace halves
}  // namespace portfix
}

#undef PORTFIX_HALF_ARGUMENTS_1
#undef PORTFIX_HALF_ARGUMENTS_2
#undef PORTFIX_HALF_ARGUMENTS_3
#undef PORTFIX_HALF_ATOMIC
#undef PORTFIX_HALF_CALL
#undef PORTFIX_HALF_COMPARED
#undef PORTFIX_HALF_COMPARISON
#undef PORTFIX_HALF_FROM
#undef PORTFIX_HALF_FUNCTION
#undef PORTFIX_HALF_INLINE
#undef PORTFIX_HALF_MATH
#undef PORTFIX_HALF_OF_ONE
#undef PORTFIX_HALF_OF_PAIRS
#undef PORTFIX_HALF_ON_BITS
#undef PORTFIX_HALF_OVERLOAD
#undef PORTFIX_HALF_PAIRS
#undef PORTFIX_HALF_PARAMETERS_1
#undef PORTFIX_HALF_PARAMETERS_2
#undef PORTFIX_HALF_PARAMETERS_3
#undef PORTFIX_HALF_TO
#undef PORTFIX_HALF_TO_PAIR

#endif
#endif
