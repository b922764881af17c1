// The device functions to which HIP gives another type or another rounding than CUDA.
#pragma once

__device__ inline int __popc(unsigned x) { return __builtin_popcount(x); }
__device__ inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__device__ inline int __ffs(int x) { return __builtin_ffs(x); }
__device__ inline int __ffsll(long long x) { return __builtin_ffsll(x); }

namespace portfix {
namespace rounding {

// As the GPU's mode register numbers them.
enum Direction { rn, ru, rd, rz };

// An instruction that no compiler merges with another. It is rounded by a mode that is set for it alone.
#define PORTFIX_ROUNDED(instruction, mode_bit, ...)                                                             \
  if constexpr (direction == rn) asm(instruction : "=v"(result) : "n"(0), __VA_ARGS__);                         \
  else                                                                                                          \
    asm("s_setreg_imm32_b32 hwreg(HW_REG_MODE, " #mode_bit ", 2), %1\ns_nop 2\n" instruction                    \
        "\ns_nop 2\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, " #mode_bit ", 2), 0\ns_nop 2"                        \
        : "=v"(result) : "n"(int(direction)), __VA_ARGS__);                                                     \
  return result

template <Direction direction> __device__ inline float fused(float x, float y, float z) {
  float result;
  PORTFIX_ROUNDED("v_fma_f32 %0, %2, %3, %4", 0, "v"(x), "v"(y), "v"(z));
}
template <Direction direction> __device__ inline double fused(double x, double y, double z) {
  double result;
  PORTFIX_ROUNDED("v_fma_f64 %0, %2, %3, %4", 2, "v"(x), "v"(y), "v"(z));
}
template <Direction direction> __device__ inline float product(float x, float y) {
  float result;
  PORTFIX_ROUNDED("v_mul_f32 %0, %2, %3", 0, "v"(x), "v"(y));
}
template <Direction direction> __device__ inline double product(double x, double y) {
  double result;
  PORTFIX_ROUNDED("v_mul_f64 %0, %2, %3", 2, "v"(x), "v"(y));
}
template <Direction direction, class Real> __device__ inline Real sum(Real x, Real y) { return fused<direction>(x, Real(1), y); }
#undef PORTFIX_ROUNDED

// `excess` has the sign of the nearest number less the exact one.
template <Direction direction, class Bits, class Real, class Excess>
__device__ inline Real directed(Real nearest, Excess excess) {
  const Bits bits = __builtin_bit_cast(Bits, nearest);
  const bool is_negative = bits >> (8 * sizeof bits - 1), goes_up = direction == ru || (direction == rz && is_negative);
  if (direction == rn || !(goes_up ? excess < 0 : excess > 0)) return nearest;
  return __builtin_bit_cast(Real, Bits(goes_up == is_negative ? bits - 1 : bits + 1));
}

template <Direction direction> __device__ inline float to_float(double exact) {
  const float nearest = exact;
  return directed<direction, unsigned>(nearest, nearest - exact);
}

template <Direction direction, class Real, class Bits, class Integer> __device__ inline Real from_integer(Integer exact) {
  const Real nearest = exact;
  // The nearest may be one past the integer's range.
  const bool is_beyond = nearest >= Real(std::numeric_limits<Integer>::max());
  const Integer back = is_beyond ? 0 : Integer(nearest);
  return directed<direction, Bits>(nearest, is_beyond || back > exact ? 1 : back < exact ? -1 : 0);
}

// Saturates. A NaN gives the top bit of a result of 64 bits or from a double, and otherwise 0.
template <Direction direction, class Integer, class Real> __device__ inline Integer to_integer(Real x) {
  using Limits = std::numeric_limits<Integer>;
  if (x != x) return sizeof(Integer) == 8 || sizeof(Real) == 8 ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;
  const Real whole = direction == rn ? ::rint(x) : direction == ru ? ::ceil(x) : direction == rd ? ::floor(x) : ::trunc(x);
  return whole <= Real(Limits::min()) ? Limits::min() : whole >= Real(Limits::max()) ? Limits::max() : Integer(whole);
}

}  // namespace rounding
}  // namespace portfix

// A quotient or a root of floats, computed as a double, is a float only if it is exact. So it can be rounded again.
#define PORTFIX_DIRECTED(to)                                                                                          \
  PORTFIX_DEFINE(float, __fadd_##to(float x, float y), sum<to>(x, y))                                                 \
  PORTFIX_DEFINE(float, __fsub_##to(float x, float y), sum<to>(x, -y))                                                \
  PORTFIX_DEFINE(float, __fmul_##to(float x, float y), product<to>(x, y))                                             \
  PORTFIX_DEFINE(float, __fmaf_##to(float x, float y, float z), fused<to>(x, y, z))                                   \
  PORTFIX_DEFINE(float, __fdiv_##to(float x, float y), to_float<to>(double(x) / y))                                   \
  PORTFIX_DEFINE(float, __frcp_##to(float x), to_float<to>(1.0 / x))                                                  \
  PORTFIX_DEFINE(float, __fsqrt_##to(float x), to_float<to>(__builtin_sqrt(x)))                                       \
  PORTFIX_DEFINE(double, __dadd_##to(double x, double y), sum<to>(x, y))                                              \
  PORTFIX_DEFINE(double, __dsub_##to(double x, double y), sum<to>(x, -y))                                             \
  PORTFIX_DEFINE(double, __dmul_##to(double x, double y), product<to>(x, y))                                          \
  PORTFIX_DEFINE(double, __fma_##to(double x, double y, double z), fused<to>(x, y, z))                                \
  PORTFIX_DEFINE(float, __double2float_##to(double x), to_float<to>(x))                                               \
  PORTFIX_DEFINE(float, __int2float_##to(int x), to_float<to>(x))                                                     \
  PORTFIX_DEFINE(float, __uint2float_##to(unsigned x), to_float<to>(x))                                               \
  PORTFIX_DEFINE(float, __ll2float_##to(long long x), from_integer<to, float, unsigned>(x))                           \
  PORTFIX_DEFINE(float, __ull2float_##to(unsigned long long x), from_integer<to, float, unsigned>(x))                 \
  PORTFIX_DEFINE(double, __ll2double_##to(long long x), from_integer<to, double, unsigned long long>(x))              \
  PORTFIX_DEFINE(double, __ull2double_##to(unsigned long long x), from_integer<to, double, unsigned long long>(x))    \
  PORTFIX_TO_INTEGERS(float, to)                                                                                      \
  PORTFIX_TO_INTEGERS(double, to)
#define PORTFIX_TO_INTEGERS(Real, to)                                                              \
  PORTFIX_DEFINE(int, __##Real##2int_##to(Real x), to_integer<to, int>(x))                         \
  PORTFIX_DEFINE(unsigned, __##Real##2uint_##to(Real x), to_integer<to, unsigned>(x))              \
  PORTFIX_DEFINE(long long, __##Real##2ll_##to(Real x), to_integer<to, long long>(x))              \
  PORTFIX_DEFINE(unsigned long long, __##Real##2ull_##to(Real x), to_integer<to, unsigned long long>(x))
#define PORTFIX_DEFINE(Result, head, ...)   \
  __device__ inline Result head {           \
    using namespace portfix::rounding;      \
    return __VA_ARGS__;                     \
  }
PORTFIX_DIRECTED(rn)
PORTFIX_DIRECTED(ru)
PORTFIX_DIRECTED(rd)
PORTFIX_DIRECTED(rz)
#undef PORTFIX_DIRECTED
#undef PORTFIX_TO_INTEGERS

// For two integers of one size, CUDA takes the unsigned type. HIP would compute with doubles.
#define PORTFIX_MIXED(Signed)                                                                              \
  __host__ __device__ inline unsigned Signed min(Signed a, unsigned Signed b) { return b < (unsigned Signed)a ? b : a; } \
  __host__ __device__ inline unsigned Signed min(unsigned Signed a, Signed b) { return min(b, a); }        \
  __host__ __device__ inline unsigned Signed max(Signed a, unsigned Signed b) { return b > (unsigned Signed)a ? b : a; } \
  __host__ __device__ inline unsigned Signed max(unsigned Signed a, Signed b) { return max(b, a); }
PORTFIX_MIXED(int)
PORTFIX_MIXED(long)
PORTFIX_MIXED(long long)
#undef PORTFIX_MIXED

// CUDA has these only for integers, so projects write their own for floats. As templates, HIP's give way to those.
#define PORTFIX_EXTREMES(prefix, T)                                                                 \
  prefix __device__ inline T atomicMin(T* at, T value) { return portfix_hip_atomicMin(at, value); } \
  prefix __device__ inline T atomicMax(T* at, T value) { return portfix_hip_atomicMax(at, value); }
PORTFIX_EXTREMES(, int)
PORTFIX_EXTREMES(, unsigned)
PORTFIX_EXTREMES(, unsigned long long)
PORTFIX_EXTREMES(template <class = void>, long long)
PORTFIX_EXTREMES(template <class = void>, unsigned long)
PORTFIX_EXTREMES(template <class = void>, float)
PORTFIX_EXTREMES(template <class = void>, double)
#undef PORTFIX_EXTREMES
