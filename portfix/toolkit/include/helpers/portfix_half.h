#ifndef PORTFIX_HALF_H
#define PORTFIX_HALF_H

// The half and bfloat16 functions that HIP lacks. On NVIDIA each name is the plain intrinsic. On AMD it
// rounds, saturates and treats NaN and signed zeros as NVIDIA does; only tanh may differ in its last bits.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#define PORTFIX_BFLOAT162CHAR_RZ __bfloat162char_rz
#define PORTFIX_BFLOAT162INT_RD __bfloat162int_rd
#define PORTFIX_BFLOAT162INT_RN __bfloat162int_rn
#define PORTFIX_BFLOAT162INT_RU __bfloat162int_ru
#define PORTFIX_BFLOAT162INT_RZ __bfloat162int_rz
#define PORTFIX_BFLOAT162LL_RD __bfloat162ll_rd
#define PORTFIX_BFLOAT162LL_RN __bfloat162ll_rn
#define PORTFIX_BFLOAT162LL_RU __bfloat162ll_ru
#define PORTFIX_BFLOAT162LL_RZ __bfloat162ll_rz
#define PORTFIX_BFLOAT162SHORT_RD __bfloat162short_rd
#define PORTFIX_BFLOAT162SHORT_RN __bfloat162short_rn
#define PORTFIX_BFLOAT162SHORT_RU __bfloat162short_ru
#define PORTFIX_BFLOAT162SHORT_RZ __bfloat162short_rz
#define PORTFIX_BFLOAT162UCHAR_RZ __bfloat162uchar_rz
#define PORTFIX_BFLOAT162UINT_RD __bfloat162uint_rd
#define PORTFIX_BFLOAT162UINT_RN __bfloat162uint_rn
#define PORTFIX_BFLOAT162UINT_RU __bfloat162uint_ru
#define PORTFIX_BFLOAT162UINT_RZ __bfloat162uint_rz
#define PORTFIX_BFLOAT162ULL_RD __bfloat162ull_rd
#define PORTFIX_BFLOAT162ULL_RN __bfloat162ull_rn
#define PORTFIX_BFLOAT162ULL_RU __bfloat162ull_ru
#define PORTFIX_BFLOAT162ULL_RZ __bfloat162ull_rz
#define PORTFIX_BFLOAT162USHORT_RD __bfloat162ushort_rd
#define PORTFIX_BFLOAT162USHORT_RN __bfloat162ushort_rn
#define PORTFIX_BFLOAT162USHORT_RU __bfloat162ushort_ru
#define PORTFIX_BFLOAT162USHORT_RZ __bfloat162ushort_rz
#define PORTFIX_DOUBLE2HALF __double2half
#define PORTFIX_FLOAT2BFLOAT162_RN __float2bfloat162_rn
#define PORTFIX_FLOAT2BFLOAT16_RD __float2bfloat16_rd
#define PORTFIX_FLOAT2BFLOAT16_RN __float2bfloat16_rn
#define PORTFIX_FLOAT2BFLOAT16_RU __float2bfloat16_ru
#define PORTFIX_FLOAT2BFLOAT16_RZ __float2bfloat16_rz
#define PORTFIX_FLOATS2BFLOAT162_RN __floats2bfloat162_rn
#define PORTFIX_H2TANH h2tanh
#define PORTFIX_H2TANH_APPROX h2tanh_approx
#define PORTFIX_HADD2_RN __hadd2_rn
#define PORTFIX_HADD2_SAT __hadd2_sat
#define PORTFIX_HADD_RN __hadd_rn
#define PORTFIX_HADD_SAT __hadd_sat
#define PORTFIX_HALF2CHAR_RZ __half2char_rz
#define PORTFIX_HALF2UCHAR_RZ __half2uchar_rz
#define PORTFIX_HALF_ATOMIC_ADD atomicAdd
#define PORTFIX_HCMADD __hcmadd
#define PORTFIX_HEQ2_MASK __heq2_mask
#define PORTFIX_HEQU2 __hequ2
#define PORTFIX_HEQU2_MASK __hequ2_mask
#define PORTFIX_HFMA2_RELU __hfma2_relu
#define PORTFIX_HFMA2_SAT __hfma2_sat
#define PORTFIX_HFMA_RELU __hfma_relu
#define PORTFIX_HFMA_SAT __hfma_sat
#define PORTFIX_HGE2_MASK __hge2_mask
#define PORTFIX_HGEU2 __hgeu2
#define PORTFIX_HGEU2_MASK __hgeu2_mask
#define PORTFIX_HGT2_MASK __hgt2_mask
#define PORTFIX_HGTU2 __hgtu2
#define PORTFIX_HGTU2_MASK __hgtu2_mask
#define PORTFIX_HLE2_MASK __hle2_mask
#define PORTFIX_HLEU2 __hleu2
#define PORTFIX_HLEU2_MASK __hleu2_mask
#define PORTFIX_HLT2_MASK __hlt2_mask
#define PORTFIX_HLTU2 __hltu2
#define PORTFIX_HLTU2_MASK __hltu2_mask
#define PORTFIX_HMAX2 __hmax2
#define PORTFIX_HMAX2_NAN __hmax2_nan
#define PORTFIX_HMAX_NAN __hmax_nan
#define PORTFIX_HMIN2 __hmin2
#define PORTFIX_HMIN2_NAN __hmin2_nan
#define PORTFIX_HMIN_NAN __hmin_nan
#define PORTFIX_HMUL2_RN __hmul2_rn
#define PORTFIX_HMUL2_SAT __hmul2_sat
#define PORTFIX_HMUL_RN __hmul_rn
#define PORTFIX_HMUL_SAT __hmul_sat
#define PORTFIX_HNE2_MASK __hne2_mask
#define PORTFIX_HNEU2 __hneu2
#define PORTFIX_HNEU2_MASK __hneu2_mask
#define PORTFIX_HSUB2_RN __hsub2_rn
#define PORTFIX_HSUB2_SAT __hsub2_sat
#define PORTFIX_HSUB_RN __hsub_rn
#define PORTFIX_HSUB_SAT __hsub_sat
#define PORTFIX_HTANH htanh
#define PORTFIX_HTANH_APPROX htanh_approx
#define PORTFIX_INT2BFLOAT16_RD __int2bfloat16_rd
#define PORTFIX_INT2BFLOAT16_RN __int2bfloat16_rn
#define PORTFIX_INT2BFLOAT16_RU __int2bfloat16_ru
#define PORTFIX_INT2BFLOAT16_RZ __int2bfloat16_rz
#define PORTFIX_LL2BFLOAT16_RD __ll2bfloat16_rd
#define PORTFIX_LL2BFLOAT16_RN __ll2bfloat16_rn
#define PORTFIX_LL2BFLOAT16_RU __ll2bfloat16_ru
#define PORTFIX_LL2BFLOAT16_RZ __ll2bfloat16_rz
#define PORTFIX_MAKE_BFLOAT162 make_bfloat162
#define PORTFIX_SHORT2BFLOAT16_RD __short2bfloat16_rd
#define PORTFIX_SHORT2BFLOAT16_RN __short2bfloat16_rn
#define PORTFIX_SHORT2BFLOAT16_RU __short2bfloat16_ru
#define PORTFIX_SHORT2BFLOAT16_RZ __short2bfloat16_rz
#define PORTFIX_SHORT_ATOMIC_CAS atomicCAS
#define PORTFIX_UINT2BFLOAT16_RD __uint2bfloat16_rd
#define PORTFIX_UINT2BFLOAT16_RN __uint2bfloat16_rn
#define PORTFIX_UINT2BFLOAT16_RU __uint2bfloat16_ru
#define PORTFIX_UINT2BFLOAT16_RZ __uint2bfloat16_rz
#define PORTFIX_ULL2BFLOAT16_RD __ull2bfloat16_rd
#define PORTFIX_ULL2BFLOAT16_RN __ull2bfloat16_rn
#define PORTFIX_ULL2BFLOAT16_RU __ull2bfloat16_ru
#define PORTFIX_ULL2BFLOAT16_RZ __ull2bfloat16_rz
#define PORTFIX_USHORT2BFLOAT16_RD __ushort2bfloat16_rd
#define PORTFIX_USHORT2BFLOAT16_RN __ushort2bfloat16_rn
#define PORTFIX_USHORT2BFLOAT16_RU __ushort2bfloat16_ru
#define PORTFIX_USHORT2BFLOAT16_RZ __ushort2bfloat16_rz

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#endif

#define PORTFIX_BFLOAT162CHAR_RZ portfix::halves::rz::from_bfloat16<signed char>
#define PORTFIX_BFLOAT162INT_RD portfix::halves::rd::from_bfloat16<int>
#define PORTFIX_BFLOAT162INT_RN portfix::halves::rn::from_bfloat16<int>
#define PORTFIX_BFLOAT162INT_RU portfix::halves::ru::from_bfloat16<int>
#define PORTFIX_BFLOAT162INT_RZ portfix::halves::rz::from_bfloat16<int>
#define PORTFIX_BFLOAT162LL_RD portfix::halves::rd::from_bfloat16<long long>
#define PORTFIX_BFLOAT162LL_RN portfix::halves::rn::from_bfloat16<long long>
#define PORTFIX_BFLOAT162LL_RU portfix::halves::ru::from_bfloat16<long long>
#define PORTFIX_BFLOAT162LL_RZ portfix::halves::rz::from_bfloat16<long long>
#define PORTFIX_BFLOAT162SHORT_RD portfix::halves::rd::from_bfloat16<short>
#define PORTFIX_BFLOAT162SHORT_RN portfix::halves::rn::from_bfloat16<short>
#define PORTFIX_BFLOAT162SHORT_RU portfix::halves::ru::from_bfloat16<short>
#define PORTFIX_BFLOAT162SHORT_RZ portfix::halves::rz::from_bfloat16<short>
#define PORTFIX_BFLOAT162UCHAR_RZ portfix::halves::rz::from_bfloat16<unsigned char>
#define PORTFIX_BFLOAT162UINT_RD portfix::halves::rd::from_bfloat16<unsigned>
#define PORTFIX_BFLOAT162UINT_RN portfix::halves::rn::from_bfloat16<unsigned>
#define PORTFIX_BFLOAT162UINT_RU portfix::halves::ru::from_bfloat16<unsigned>
#define PORTFIX_BFLOAT162UINT_RZ portfix::halves::rz::from_bfloat16<unsigned>
#define PORTFIX_BFLOAT162ULL_RD portfix::halves::rd::from_bfloat16<unsigned long long>
#define PORTFIX_BFLOAT162ULL_RN portfix::halves::rn::from_bfloat16<unsigned long long>
#define PORTFIX_BFLOAT162ULL_RU portfix::halves::ru::from_bfloat16<unsigned long long>
#define PORTFIX_BFLOAT162ULL_RZ portfix::halves::rz::from_bfloat16<unsigned long long>
#define PORTFIX_BFLOAT162USHORT_RD portfix::halves::rd::from_bfloat16<unsigned short>
#define PORTFIX_BFLOAT162USHORT_RN portfix::halves::rn::from_bfloat16<unsigned short>
#define PORTFIX_BFLOAT162USHORT_RU portfix::halves::ru::from_bfloat16<unsigned short>
#define PORTFIX_BFLOAT162USHORT_RZ portfix::halves::rz::from_bfloat16<unsigned short>
#define PORTFIX_DOUBLE2HALF portfix::halves::double2half
#define PORTFIX_FLOAT2BFLOAT162_RN portfix::halves::float2bfloat162_rn
#define PORTFIX_FLOAT2BFLOAT16_RD portfix::halves::rd::to_bfloat16<float>
#define PORTFIX_FLOAT2BFLOAT16_RN portfix::halves::rn::to_bfloat16<float>
#define PORTFIX_FLOAT2BFLOAT16_RU portfix::halves::ru::to_bfloat16<float>
#define PORTFIX_FLOAT2BFLOAT16_RZ portfix::halves::rz::to_bfloat16<float>
#define PORTFIX_FLOATS2BFLOAT162_RN portfix::halves::floats2bfloat162_rn
#define PORTFIX_H2TANH portfix::halves::h2tanh
#define PORTFIX_H2TANH_APPROX portfix::halves::h2tanh_approx
#define PORTFIX_HADD2_RN portfix::halves::hadd2_rn
#define PORTFIX_HADD2_SAT portfix::halves::hadd2_sat
#define PORTFIX_HADD_RN portfix::halves::hadd_rn
#define PORTFIX_HADD_SAT portfix::halves::hadd_sat
#define PORTFIX_HALF2CHAR_RZ portfix::halves::rz::from_half<signed char>
#define PORTFIX_HALF2UCHAR_RZ portfix::halves::rz::from_half<unsigned char>
#define PORTFIX_HALF_ATOMIC_ADD portfix::halves::atomic_add
#define PORTFIX_HCMADD portfix::halves::hcmadd
#define PORTFIX_HEQ2_MASK portfix::halves::eq::mask
#define PORTFIX_HEQU2 portfix::halves::equ::ones
#define PORTFIX_HEQU2_MASK portfix::halves::equ::mask
#define PORTFIX_HFMA2_RELU portfix::halves::hfma2_relu
#define PORTFIX_HFMA2_SAT portfix::halves::hfma2_sat
#define PORTFIX_HFMA_RELU portfix::halves::hfma_relu
#define PORTFIX_HFMA_SAT portfix::halves::hfma_sat
#define PORTFIX_HGE2_MASK portfix::halves::ge::mask
#define PORTFIX_HGEU2 portfix::halves::geu::ones
#define PORTFIX_HGEU2_MASK portfix::halves::geu::mask
#define PORTFIX_HGT2_MASK portfix::halves::gt::mask
#define PORTFIX_HGTU2 portfix::halves::gtu::ones
#define PORTFIX_HGTU2_MASK portfix::halves::gtu::mask
#define PORTFIX_HLE2_MASK portfix::halves::le::mask
#define PORTFIX_HLEU2 portfix::halves::leu::ones
#define PORTFIX_HLEU2_MASK portfix::halves::leu::mask
#define PORTFIX_HLT2_MASK portfix::halves::lt::mask
#define PORTFIX_HLTU2 portfix::halves::ltu::ones
#define PORTFIX_HLTU2_MASK portfix::halves::ltu::mask
#define PORTFIX_HMAX2 portfix::halves::hmax2
#define PORTFIX_HMAX2_NAN portfix::halves::hmax2_nan
#define PORTFIX_HMAX_NAN portfix::halves::hmax_nan
#define PORTFIX_HMIN2 portfix::halves::hmin2
#define PORTFIX_HMIN2_NAN portfix::halves::hmin2_nan
#define PORTFIX_HMIN_NAN portfix::halves::hmin_nan
#define PORTFIX_HMUL2_RN portfix::halves::hmul2_rn
#define PORTFIX_HMUL2_SAT portfix::halves::hmul2_sat
#define PORTFIX_HMUL_RN portfix::halves::hmul_rn
#define PORTFIX_HMUL_SAT portfix::halves::hmul_sat
#define PORTFIX_HNE2_MASK portfix::halves::ne::mask
#define PORTFIX_HNEU2 portfix::halves::neu::ones
#define PORTFIX_HNEU2_MASK portfix::halves::neu::mask
#define PORTFIX_HSUB2_RN portfix::halves::hsub2_rn
#define PORTFIX_HSUB2_SAT portfix::halves::hsub2_sat
#define PORTFIX_HSUB_RN portfix::halves::hsub_rn
#define PORTFIX_HSUB_SAT portfix::halves::hsub_sat
#define PORTFIX_HTANH portfix::halves::htanh
#define PORTFIX_HTANH_APPROX portfix::halves::htanh_approx
#define PORTFIX_INT2BFLOAT16_RD portfix::halves::rd::to_bfloat16<int>
#define PORTFIX_INT2BFLOAT16_RN portfix::halves::rn::to_bfloat16<int>
#define PORTFIX_INT2BFLOAT16_RU portfix::halves::ru::to_bfloat16<int>
#define PORTFIX_INT2BFLOAT16_RZ portfix::halves::rz::to_bfloat16<int>
#define PORTFIX_LL2BFLOAT16_RD portfix::halves::rd::to_bfloat16<long long>
#define PORTFIX_LL2BFLOAT16_RN portfix::halves::rn::to_bfloat16<long long>
#define PORTFIX_LL2BFLOAT16_RU portfix::halves::ru::to_bfloat16<long long>
#define PORTFIX_LL2BFLOAT16_RZ portfix::halves::rz::to_bfloat16<long long>
#define PORTFIX_MAKE_BFLOAT162 portfix::halves::pack_bfloat162
#define PORTFIX_SHORT2BFLOAT16_RD portfix::halves::rd::to_bfloat16<short>
#define PORTFIX_SHORT2BFLOAT16_RN portfix::halves::rn::to_bfloat16<short>
#define PORTFIX_SHORT2BFLOAT16_RU portfix::halves::ru::to_bfloat16<short>
#define PORTFIX_SHORT2BFLOAT16_RZ portfix::halves::rz::to_bfloat16<short>
#define PORTFIX_SHORT_ATOMIC_CAS portfix::halves::atomic_cas
#define PORTFIX_UINT2BFLOAT16_RD portfix::halves::rd::to_bfloat16<unsigned>
#define PORTFIX_UINT2BFLOAT16_RN portfix::halves::rn::to_bfloat16<unsigned>
#define PORTFIX_UINT2BFLOAT16_RU portfix::halves::ru::to_bfloat16<unsigned>
#define PORTFIX_UINT2BFLOAT16_RZ portfix::halves::rz::to_bfloat16<unsigned>
#define PORTFIX_ULL2BFLOAT16_RD portfix::halves::rd::to_bfloat16<unsigned long long>
#define PORTFIX_ULL2BFLOAT16_RN portfix::halves::rn::to_bfloat16<unsigned long long>
#define PORTFIX_ULL2BFLOAT16_RU portfix::halves::ru::to_bfloat16<unsigned long long>
#define PORTFIX_ULL2BFLOAT16_RZ portfix::halves::rz::to_bfloat16<unsigned long long>
#define PORTFIX_USHORT2BFLOAT16_RD portfix::halves::rd::to_bfloat16<unsigned short>
#define PORTFIX_USHORT2BFLOAT16_RN portfix::halves::rn::to_bfloat16<unsigned short>
#define PORTFIX_USHORT2BFLOAT16_RU portfix::halves::ru::to_bfloat16<unsigned short>
#define PORTFIX_USHORT2BFLOAT16_RZ portfix::halves::rz::to_bfloat16<unsigned short>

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

// A parameter of this type is not deduced, so its argument converts as it does for the intrinsic.
template <class Type>
struct Exactly {
  typedef Type type;
};

template <Direction direction>
struct Rounding {
  template <class Integer>
  static PORTFIX_HALF_INLINE Integer from_half(__half value) {
    return to_integer<Integer>(HalfFormat::widen(same_bits<Bits>(value)), direction);
  }
  template <class Integer, class Bfloat = __hip_bfloat16>
  static PORTFIX_HALF_INLINE Integer from_bfloat16(typename Exactly<Bfloat>::type value) {
    return to_integer<Integer>(BfloatFormat::widen(same_bits<Bits>(value)), direction);
  }
  template <class Number, class Bfloat = __hip_bfloat16>
  static PORTFIX_HALF_INLINE Bfloat to_bfloat16(Number value) {
    return same_bits<Bfloat>(BfloatFormat::narrow(to_odd_float(value), direction));
  }
};
typedef Rounding<to_nearest> rn;
typedef Rounding<to_zero> rz;
typedef Rounding<downward> rd;
typedef Rounding<upward> ru;

PORTFIX_HALF_INLINE __half double2half(double value) {
  return same_bits<__half>(HalfFormat::narrow(to_odd_float(value)));
}

template <class Pair = __hip_bfloat162>
PORTFIX_HALF_INLINE Pair floats2bfloat162_rn(float low, float high) {
  return same_bits<Pair>(joined(BfloatFormat::narrow(low), BfloatFormat::narrow(high)));
}

template <class Pair = __hip_bfloat162>
PORTFIX_HALF_INLINE Pair float2bfloat162_rn(float both) {
  return floats2bfloat162_rn<Pair>(both, both);
}

template <class Pair = __hip_bfloat162, class Bfloat = __hip_bfloat16>
PORTFIX_HALF_INLINE Pair pack_bfloat162(typename Exactly<Bfloat>::type low, typename Exactly<Bfloat>::type high) {
  return same_bits<Pair>(joined(same_bits<Bits>(low), same_bits<Bits>(high)));
}

// Each of these defines a function for half and for bfloat16. PARAMETERS_n and ARGUMENTS_n spell n operands.
#define PORTFIX_HALF_PARAMETERS_1(Type) Type x
#define PORTFIX_HALF_PARAMETERS_2(Type) Type x, Type y
#define PORTFIX_HALF_PARAMETERS_3(Type) Type x, Type y, Type z
#define PORTFIX_HALF_ARGUMENTS_1(part) part(x)
#define PORTFIX_HALF_ARGUMENTS_2(part) part(x), part(y)
#define PORTFIX_HALF_ARGUMENTS_3(part) part(x), part(y), part(z)
#define PORTFIX_HALF_OVERLOAD(Given, Format, name, count, result)                                \
  template <class Type = Given>                                                                  \
  PORTFIX_HALF_INLINE Type name(PORTFIX_HALF_PARAMETERS_##count(const Given&)) {                 \
    typedef Arithmetic<Format> Math;                                                             \
    return same_bits<Type>(result);                                                              \
  }
#define PORTFIX_HALF_PAIR(name, count, result)                     \
  PORTFIX_HALF_OVERLOAD(__half2, HalfFormat, name, count, result) \
  PORTFIX_HALF_OVERLOAD(__hip_bfloat162, BfloatFormat, name, count, result)
#define PORTFIX_HALF_BOTH(name, pair_name, count, operation)                                                           \
  PORTFIX_HALF_OVERLOAD(__half, HalfFormat, name, count, Math::operation(PORTFIX_HALF_ARGUMENTS_##count(low_bits)))         \
  PORTFIX_HALF_OVERLOAD(__hip_bfloat16, BfloatFormat, name, count, Math::operation(PORTFIX_HALF_ARGUMENTS_##count(low_bits))) \
  PORTFIX_HALF_PAIR(pair_name, count,                                                                                  \
                    joined(Math::operation(PORTFIX_HALF_ARGUMENTS_##count(low_bits)),                                       \
                           Math::operation(PORTFIX_HALF_ARGUMENTS_##count(high_bits))))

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

PORTFIX_HALF_BOTH(hadd_rn, hadd2_rn, 2, sum)
PORTFIX_HALF_BOTH(hsub_rn, hsub2_rn, 2, difference)
PORTFIX_HALF_BOTH(hmul_rn, hmul2_rn, 2, product)
PORTFIX_HALF_BOTH(hadd_sat, hadd2_sat, 2, sum_sat)
PORTFIX_HALF_BOTH(hsub_sat, hsub2_sat, 2, difference_sat)
PORTFIX_HALF_BOTH(hmul_sat, hmul2_sat, 2, product_sat)
PORTFIX_HALF_BOTH(hfma_sat, hfma2_sat, 3, fused_sat)
PORTFIX_HALF_BOTH(hfma_relu, hfma2_relu, 3, fused_relu)
PORTFIX_HALF_BOTH(hmax, hmax2, 2, larger)
PORTFIX_HALF_BOTH(hmin, hmin2, 2, smaller)
PORTFIX_HALF_BOTH(hmax_nan, hmax2_nan, 2, larger_nan)
PORTFIX_HALF_BOTH(hmin_nan, hmin2_nan, 2, smaller_nan)
PORTFIX_HALF_BOTH(htanh, h2tanh, 1, hyperbolic_tangent)
PORTFIX_HALF_BOTH(htanh_approx, h2tanh_approx, 1, hyperbolic_tangent)
PORTFIX_HALF_PAIR(hcmadd, 3, Math::complex_fused(same_bits<unsigned>(x), same_bits<unsigned>(y), same_bits<unsigned>(z)))

template <int outcomes>
struct Comparison {
  template <class Format, class Pair>
  static PORTFIX_HALF_INLINE unsigned each(const Pair& x, const Pair& y, Bits yes) {
    return joined(holds(outcomes, Format::widen(low_bits(x)), Format::widen(low_bits(y))) ? yes : 0,
                  holds(outcomes, Format::widen(high_bits(x)), Format::widen(high_bits(y))) ? yes : 0);
  }
  static PORTFIX_HALF_INLINE unsigned mask(const __half2& x, const __half2& y) { return each<HalfFormat>(x, y, 0xffff); }
  static PORTFIX_HALF_INLINE unsigned mask(const __hip_bfloat162& x, const __hip_bfloat162& y) {
    return each<BfloatFormat>(x, y, 0xffff);
  }
  static PORTFIX_HALF_INLINE __half2 ones(const __half2& x, const __half2& y) {
    return same_bits<__half2>(each<HalfFormat>(x, y, HalfFormat::one));
  }
  template <class Pair = __hip_bfloat162>
  static PORTFIX_HALF_INLINE Pair ones(const __hip_bfloat162& x, const __hip_bfloat162& y) {
    return same_bits<Pair>(each<BfloatFormat>(x, y, BfloatFormat::one));
  }
};
typedef Comparison<if_equal> eq;
typedef Comparison<if_less | if_greater> ne;
typedef Comparison<if_less> lt;
typedef Comparison<if_less | if_equal> le;
typedef Comparison<if_greater> gt;
typedef Comparison<if_greater | if_equal> ge;
typedef Comparison<if_unordered | if_equal> equ;
typedef Comparison<if_unordered | if_less | if_greater> neu;
typedef Comparison<if_unordered | if_less> ltu;
typedef Comparison<if_unordered | if_less | if_equal> leu;
typedef Comparison<if_unordered | if_greater> gtu;
typedef Comparison<if_unordered | if_greater | if_equal> geu;

// Atomics: relaxed, and for the whole device, as CUDA's are

// It may fail although the words are equal. LLVM 19 loses the result of the strong form on 16 bits.
template <class Word>
__device__ inline bool exchanged(Word* address, Word& expected, Word wanted) {
  return __hip_atomic_compare_exchange_weak(address, &expected, wanted, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                            __HIP_MEMORY_SCOPE_AGENT);
}

__device__ inline unsigned short atomic_cas(unsigned short* address, unsigned short expected, unsigned short wanted) {
  unsigned short seen = expected;
  while (!exchanged(address, seen, wanted) && seen == expected) {
  }
  return seen;
}

#define PORTFIX_HALF_ATOMIC(name, Given, Word, add)                                                  \
  template <class Type = Given>                                                                  \
  __device__ inline Type name(Given* address, const Given& value) {                              \
    Word* word = reinterpret_cast<Word*>(address);                                               \
    Word seen = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);             \
    while (!exchanged(word, seen, same_bits<Word>(add<Type>(same_bits<Type>(seen), value)))) {   \
    }                                                                                            \
    return same_bits<Type>(seen);                                                                \
  }
PORTFIX_HALF_ATOMIC(atomic_add, __half, Bits, hadd_rn)
PORTFIX_HALF_ATOMIC(atomic_add, __half2, unsigned, hadd2_rn)
PORTFIX_HALF_ATOMIC(atomic_add, __hip_bfloat16, Bits, hadd_rn)
PORTFIX_HALF_ATOMIC(atomic_add, __hip_bfloat162, unsigned, hadd2_rn)

// For a template that is given plain numbers as well.
template <class T, bool = __is_class(T)> struct Number {};
template <class T> struct Number<T, false> { typedef T type; };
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
#undef PORTFIX_HALF_BOTH
#undef PORTFIX_HALF_INLINE
#undef PORTFIX_HALF_OVERLOAD
#undef PORTFIX_HALF_PAIR
#undef PORTFIX_HALF_PARAMETERS_1
#undef PORTFIX_HALF_PARAMETERS_2
#undef PORTFIX_HALF_PARAMETERS_3

#endif
#endif
