// A constant that the compiler cannot see. An fma with it stays one, so it is merged with no other operation.
template <class Real>
__device__ inline __attribute__((always_inline)) Real unseen(Real constant) {
#ifdef __OPTIMIZE__  // Otherwise nothing is merged, and the constant lies in no scalar register.
#if __has_cpp_attribute(clang::noconvergent)
  [[clang::noconvergent]]
#endif
  {
    asm("" : "+s"(constant));
  }
#endif
  return constant;
}

// An instruction that is rounded by a mode that is set for it alone.
#define PORTFIX_ROUNDED(instruction, mode_bit, ...)                                        \
  asm("s_setreg_imm32_b32 hwreg(HW_REG_MODE, " #mode_bit ", 2), %1\ns_nop 2\n" instruction \
      "\ns_nop 2\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, " #mode_bit ", 2), 0\ns_nop 2"     \
      : "=v"(result)                                                                       \
      : "n"(int(direction)), __VA_ARGS__)

template <Direction direction, class Real>
__device__ inline Real rounded_fma(Real x, Real y, Real z) {
  Real result;
  if constexpr (direction == to_nearest) {
    result = __builtin_elementwise_fma(x, y, z);
  } else if constexpr (sizeof(Real) == 4) {
    PORTFIX_ROUNDED("v_fma_f32 %0, %2, %3, %4", 0, "v"(x), "v"(y), "v"(z));
  } else {
    PORTFIX_ROUNDED("v_fma_f64 %0, %2, %3, %4", 2, "v"(x), "v"(y), "v"(z));
  }
  return result;
}
template <Direction direction, class Real>
__device__ inline Real rounded_product(Real x, Real y) {
  Real result;
  if constexpr (direction == to_nearest) {
    result = __builtin_elementwise_fma(x, y, unseen(Real(-0.0)));
  } else if constexpr (sizeof(Real) == 4) {
    PORTFIX_ROUNDED("v_mul_f32 %0, %2, %3", 0, "v"(x), "v"(y));
  } else {
    PORTFIX_ROUNDED("v_mul_f64 %0, %2, %3", 2, "v"(x), "v"(y));
  }
  return result;
}
#undef PORTFIX_ROUNDED
template <Direction direction, class Real>
__device__ inline Real rounded_sum(Real x, Real y) {
  return rounded_fma<direction>(x, direction == to_nearest ? unseen(Real(1)) : Real(1), y);
}

__device__ inline bool has_sign(float x) { return same_bits<int>(x) < 0; }
__device__ inline bool has_sign(double x) { return same_bits<long long>(x) < 0; }
// The number that is so many places further from zero.
__device__ inline float stepped(float x, int places) { return same_bits<float>(same_bits<unsigned>(x) + places); }
__device__ inline double stepped(double x, int places) {
  return same_bits<double>(same_bits<unsigned long long>(x) + places);
}

// `excess` has the sign of the nearest number less the exact one.
template <Direction direction, class Real, class Excess>
__device__ inline Real directed(Real nearest, Excess excess) {
  if (direction == to_nearest) return nearest;
  const bool goes_up = direction == upward || (direction == to_zero && has_sign(nearest));
  const bool is_on_wrong_side = (goes_up ? -excess : excess) > 0;
  const int step = goes_up == has_sign(nearest) ? -1 : 1;
  return stepped(nearest, is_on_wrong_side ? step : 0);
}

template <Direction direction>
__device__ inline float to_float(double exact) {
  const float nearest = exact;
  return directed<direction>(nearest, nearest - exact);
}

// The low bits that do not fit are cut off, so that the conversion itself is exact.
template <Direction direction, class Real, class Integer>
__device__ inline Real from_integer(Integer exact) {
  if constexpr (direction == to_nearest || sizeof(Integer) < sizeof(Real)) {
    return exact;
  } else {
    constexpr int digits = sizeof(Real) == 4 ? 24 : 53;
    const bool is_negative = lowest<Integer>() && exact < Integer(1) && exact != 0;
    const unsigned long long size = is_negative ? 0 - (unsigned long long)exact : exact;
    const bool is_outward = direction == (is_negative ? downward : upward);
    Real result;
    if constexpr (sizeof(Integer) == 4) {
      const int lost = 32 - digits - __builtin_clz(unsigned(size) | 1 << (digits - 1));
      const unsigned kept = unsigned(size) >> lost << lost;
      result = stepped(Real(kept), is_outward && kept != unsigned(size));
    } else {
      const int lost = 64 - digits - __builtin_clzll(size | 1ull << (digits - 1));
      const unsigned long long kept = size >> lost;
      const Real exactly = sizeof(Real) == 4 ? __builtin_ldexpf(unsigned(kept), lost) : Real(kept << lost);
      result = stepped(exactly, is_outward && kept << lost != size);
    }
    return is_negative ? -result : result;
  }
}

// A quotient of floats that is computed as a double is rounded correctly, also where the options let `/` approximate.
// LLVM makes it an exact division of floats. The remainder tells the side. It is scaled, so that it cannot underflow.
template <Direction direction, class Real>
__device__ inline Real rounded_quotient(Real x, Real y) {
  const Real nearest = double(x) / y;
  if constexpr (sizeof(Real) == 4) {
    const float top = __builtin_amdgcn_frexp_mantf(x);
    const float bottom = __builtin_amdgcn_frexp_mantf(y);
    const float scaled = __builtin_ldexpf(nearest, __builtin_amdgcn_frexp_expf(y) - __builtin_amdgcn_frexp_expf(x));
    return directed<direction>(nearest, __builtin_fmaf(scaled, bottom, -top) * bottom);
  } else {
    const double top = __builtin_amdgcn_frexp_mant(x);
    const double bottom = __builtin_amdgcn_frexp_mant(y);
    const double scaled = __builtin_ldexp(nearest, __builtin_amdgcn_frexp_exp(y) - __builtin_amdgcn_frexp_exp(x));
    return directed<direction>(nearest, __builtin_fma(scaled, bottom, -top) * bottom);
  }
}

template <Direction direction, class Real>
__device__ inline Real rounded_root(Real x) {
  if constexpr (sizeof(Real) == 4) {
    // The instruction may be one place off, and takes no subnormal number.
    const bool is_tiny = x < 0x1p-64f;
    const float square = __builtin_ldexpf(x, is_tiny ? 96 : 0);
    const float guess = __builtin_amdgcn_sqrtf(square);
    float nearest = guess;
    if (__builtin_fmaf(-stepped(guess, -1), guess, square) <= 0) nearest = stepped(guess, -1);
    if (__builtin_fmaf(-stepped(guess, 1), guess, square) > 0) nearest = stepped(guess, 1);
    const float root = directed<direction>(nearest, __builtin_fmaf(nearest, nearest, -square));
    return __builtin_ldexpf(root, is_tiny ? -48 : 0);
  } else {
    const double nearest = __builtin_sqrt(x);
    const double scaled = __builtin_amdgcn_frexp_mant(nearest);
    const double square = __builtin_ldexp(x, -2 * __builtin_amdgcn_frexp_exp(nearest));
    return directed<direction>(nearest, __builtin_fma(scaled, scaled, -square));
  }
}

// To the nearest. The guess may be one place off, and is mended by the first two terms of a series in its error.
__device__ inline float rounded_reciprocal_root(float x) {
  const bool is_tiny = x < 0x1p-64f;
  const float square = __builtin_ldexpf(x, is_tiny ? 96 : 0);
  const float guess = __builtin_amdgcn_rsqf(square);
  const float root = square * guess;
  const float error = __builtin_fmaf(-__builtin_fmaf(square, guess, -root), guess, __builtin_fmaf(-root, guess, 1));
  const float mended = __builtin_fmaf(__builtin_fmaf(error, 0.375f, 0.5f), error * guess, guess);
  return __builtin_ldexpf(is_nan(error) ? guess : mended, is_tiny ? 48 : 0);
}
