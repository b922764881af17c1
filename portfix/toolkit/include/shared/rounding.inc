// An instruction that no compiler merges with another. It is rounded by a mode that is set for it alone.
#define PORTFIX_ROUNDED(instruction, mode_bit, ...)                                          \
  if constexpr (direction == to_nearest)                                                     \
    asm(instruction : "=v"(result) : "n"(0), __VA_ARGS__);                                   \
  else                                                                                       \
    asm("s_setreg_imm32_b32 hwreg(HW_REG_MODE, " #mode_bit ", 2), %1\ns_nop 2\n" instruction \
        "\ns_nop 2\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, " #mode_bit ", 2), 0\ns_nop 2"     \
        : "=v"(result)                                                                       \
        : "n"(int(direction)), __VA_ARGS__)

template <Direction direction, class Real>
__device__ inline Real rounded_fma(Real x, Real y, Real z) {
  Real result;
  if constexpr (sizeof(Real) == 4) {
    PORTFIX_ROUNDED("v_fma_f32 %0, %2, %3, %4", 0, "v"(x), "v"(y), "v"(z));
  } else {
    PORTFIX_ROUNDED("v_fma_f64 %0, %2, %3, %4", 2, "v"(x), "v"(y), "v"(z));
  }
  return result;
}
template <Direction direction, class Real>
__device__ inline Real rounded_product(Real x, Real y) {
  Real result;
  if constexpr (sizeof(Real) == 4) {
    PORTFIX_ROUNDED("v_mul_f32 %0, %2, %3", 0, "v"(x), "v"(y));
  } else {
    PORTFIX_ROUNDED("v_mul_f64 %0, %2, %3", 2, "v"(x), "v"(y));
  }
  return result;
}
#undef PORTFIX_ROUNDED
template <Direction direction, class Real>
__device__ inline Real rounded_sum(Real x, Real y) {
  return rounded_fma<direction>(x, Real(1), y);
}

// `excess` has the sign of the nearest number less the exact one.
template <Direction direction, class Real, class Excess>
__device__ inline Real directed(Real nearest, Excess excess) {
  const bool is_negative = __builtin_copysign(1, nearest) < 0;
  const bool goes_up = direction == upward || (direction == to_zero && is_negative);
  const bool is_on_wrong_side = goes_up ? excess < 0 : excess > 0;
  if (direction == to_nearest || !is_on_wrong_side) return nearest;
  const int step = goes_up == is_negative ? -1 : 1;
  if constexpr (sizeof(Real) == 4)
    return same_bits<Real>(same_bits<unsigned>(nearest) + step);
  else
    return same_bits<Real>(same_bits<unsigned long long>(nearest) + step);
}

template <Direction direction>
__device__ inline float to_float(double exact) {
  const float nearest = exact;
  return directed<direction>(nearest, nearest - exact);
}

template <Direction direction, class Real, class Integer>
__device__ inline Real from_integer(Integer exact) {
  const Real nearest = exact;
  // The nearest may be one past the integer's range.
  const bool is_beyond = sizeof(Integer) >= sizeof(Real) && nearest >= Real(highest<Integer>());
  const Integer back = is_beyond ? 0 : Integer(nearest);
  const bool is_above = is_beyond || back > exact;
  const bool is_below = !is_beyond && back < exact;
  return directed<direction>(nearest, int(is_above) - int(is_below));
}

// A quotient or a root of floats, computed as a double, is a float only if it is exact. So it can be rounded again.
// For doubles, the remainder tells the side. It is scaled, so that it cannot underflow.
template <Direction direction, class Real>
__device__ inline Real rounded_quotient(Real x, Real y) {
  if constexpr (sizeof(Real) == 4)
    return to_float<direction>(double(x) / y);
  else {
    const double nearest = x / y;
    const double top = __builtin_amdgcn_frexp_mant(x);
    const double bottom = __builtin_amdgcn_frexp_mant(y);
    const double scaled = __builtin_ldexp(nearest, __builtin_amdgcn_frexp_exp(y) - __builtin_amdgcn_frexp_exp(x));
    return directed<direction>(nearest, __builtin_fma(scaled, bottom, -top) * bottom);
  }
}
template <Direction direction, class Real>
__device__ inline Real rounded_root(Real x) {
  if constexpr (sizeof(Real) == 4)
    return to_float<direction>(__builtin_sqrt(x));
  else {
    const double nearest = __builtin_sqrt(x);
    const double scaled = __builtin_amdgcn_frexp_mant(nearest);
    const double square = __builtin_ldexp(x, -2 * __builtin_amdgcn_frexp_exp(nearest));
    return directed<direction>(nearest, __builtin_fma(scaled, scaled, -square));
  }
}
