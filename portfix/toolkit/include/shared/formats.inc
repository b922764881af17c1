typedef unsigned short Bits;

template <class To, class From>
__host__ __device__ inline To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes must agree");
  To to;
  __builtin_memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

#if __FINITE_MATH_ONLY__
__host__ __device__ inline bool is_nan(float value) { return (same_bits<unsigned>(value) & 0x7fffffff) > 0x7f800000; }
__host__ __device__ inline bool is_nan(double value) {
  return same_bits<unsigned long long>(value) << 1 > 0x7ffull << 53;
}
#else
__host__ __device__ inline bool is_nan(float value) { return __builtin_isnan(value); }
__host__ __device__ inline bool is_nan(double value) { return __builtin_isnan(value); }
#endif
__host__ __device__ inline unsigned joined(Bits low, Bits high) { return low | unsigned(high) << 16; }

enum : Bits { sign_bit = 0x8000, canonical_nan = 0x7fff };
// As the GPU's mode register numbers them.
enum Direction { to_nearest, upward, downward, to_zero };

// Hides where a value came from, so that no compiler merges the instructions before and after. It costs none.
// An instruction inside the asm would not get the pauses that the hardware needs round it.
template <class T>
__host__ __device__ inline T opaque(T value) {
#if defined(__HIP_DEVICE_COMPILE__) || defined(__HIDDEN__HIP_DEVICE_COMPILE__)
  if (__builtin_constant_p(value)) return value;
#if __has_cpp_attribute(clang::noconvergent)
  [[clang::noconvergent]]
#endif
  {
    asm("" : "+v"(value));
  }
#endif
  return value;
}

// Numbers of fewer bits than a float. Without an infinity, the largest exponent holds numbers too.
template <int exponent_bits, int fraction_bits, bool has_infinity = true>
struct SmallFormat {
  enum : unsigned {
    bias = (1 << (exponent_bits - 1)) - 1,
    one = bias << fraction_bits,
    sign = 1 << (exponent_bits + fraction_bits),
    infinity = has_infinity ? sign - (1 << fraction_bits) : sign - 1,
  };
  static __host__ __device__ float widen(unsigned x) {
    const unsigned size = x & (sign - 1);
    float value;
    if (size >= infinity) {
      value = size == infinity && has_infinity ? __builtin_inff() : __builtin_nanf("");
    } else if (size >> fraction_bits) {
      value = same_bits<float>((size << (23 - fraction_bits)) + ((127 - bias) << 23));
    } else {
      value = __builtin_ldexpf(size, 1 - int(bias) - fraction_bits);
    }
    return x & sign ? -value : value;
  }
  static __host__ __device__ unsigned rounded(float x, Direction direction) {
    if (is_nan(x)) return sign - 1;
    const unsigned bits = same_bits<unsigned>(x);
    const unsigned field = bits >> 23 & 255;
    const unsigned digits = (bits & 0x7fffff) | (field ? 1 << 23 : 0);
    const int exponent = int(field ? field : 1) - 127 + int(bias);
    const int lost = 23 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    const unsigned shift = lost < 31 ? lost : 31;
    const unsigned kept = digits >> shift;
    const unsigned rest = digits - (kept << shift);
    const bool is_outward = direction == (bits >> 31 ? downward : upward);
    const bool goes_up = direction == to_nearest ? rest + (kept & 1) > 1u << (shift - 1) : is_outward && rest;
    const unsigned size = ((exponent < 1 ? 0 : exponent - 1) << fraction_bits) + kept + goes_up;
    const bool may_overflow = direction == to_nearest || is_outward || field == 255;
    const unsigned largest = may_overflow ? unsigned(infinity) : infinity - 1;
    return (bits >> 31 ? unsigned(sign) : 0) | (size < infinity ? size : largest);
  }
};

// Rounds to odd: an inexact result has its last bit set, so that rounding it again is as good as rounding once.
__host__ __device__ inline float to_odd_float(float value) { return value; }
__host__ __device__ inline float to_odd_float(double value) {
  const float nearest = static_cast<float>(value);
  if (nearest == value || is_nan(nearest)) return nearest;
  return same_bits<float>((same_bits<unsigned>(nearest) - (__builtin_fabs(nearest) > __builtin_fabs(value))) | 1);
}

struct HalfFormat : SmallFormat<5, 10> {
#if defined(__HIP_DEVICE_COMPILE__) || defined(__HIDDEN__HIP_DEVICE_COMPILE__)
  static __host__ __device__ float widen(Bits x) { return same_bits<_Float16>(x); }
  static __host__ __device__ Bits canonical(_Float16 x) {
    return is_nan(float(x)) ? Bits(canonical_nan) : same_bits<Bits>(x);
  }
  static __host__ __device__ Bits narrow(float x, Direction direction = to_nearest) {
    // LLVM 19 to 22 compute a narrowed product as x * y + 0, which loses the sign of a zero.
    if (direction == to_nearest) x = opaque(x);
    Bits result = same_bits<Bits>(_Float16(x));
    if (direction != to_nearest) {
      result = same_bits<unsigned>(__builtin_amdgcn_cvt_pkrtz(x, x));
      const bool is_outward = direction == (result & sign_bit ? downward : upward);
      result += is_outward && same_bits<unsigned>(widen(result)) != same_bits<unsigned>(x);
    }
    return is_nan(x) ? Bits(canonical_nan) : result;
  }
  static __host__ __device__ Bits sum(Bits x, Bits y) {
#pragma clang fp contract(off)
    return canonical(same_bits<_Float16>(x) + same_bits<_Float16>(y));
  }
  static __host__ __device__ Bits product(Bits x, Bits y) {
#pragma clang fp contract(off)
    return canonical(same_bits<_Float16>(x) * same_bits<_Float16>(y));
  }
  static __host__ __device__ Bits fused(Bits x, Bits y, Bits z) {
    return canonical(__builtin_fmaf16(same_bits<_Float16>(x), same_bits<_Float16>(y), same_bits<_Float16>(z)));
  }
#else
  static __host__ __device__ Bits narrow(float x, Direction direction = to_nearest) { return rounded(x, direction); }
  // A float has enough bits that rounding a sum or a product twice does no harm.
  static __host__ __device__ Bits sum(Bits x, Bits y) { return narrow(widen(x) + widen(y)); }
  static __host__ __device__ Bits product(Bits x, Bits y) { return narrow(widen(x) * widen(y)); }
  static __host__ __device__ Bits fused(Bits x, Bits y, Bits z) {
    return narrow(to_odd_float(double(widen(x)) * widen(y) + widen(z)));
  }
#endif
};

struct BfloatFormat : SmallFormat<8, 7> {
  static __host__ __device__ float widen(Bits x) { return same_bits<float>(unsigned(x) << 16); }
  static __host__ __device__ Bits with_carry(float x, unsigned carry) {
    return (is_nan(x) ? unsigned(canonical_nan) << 16 : same_bits<unsigned>(x) + carry) >> 16;
  }
  static __host__ __device__ Bits narrow(float x, Direction direction = to_nearest) {
#if defined(__gfx950__) || defined(__HIDDEN__gfx950__)
    if (direction == to_nearest) return is_nan(x) ? Bits(canonical_nan) : same_bits<Bits>(__bf16(x));
#endif
    const unsigned bits = same_bits<unsigned>(x);
    if (direction == to_nearest) return with_carry(x, 0x7fff + (bits >> 16 & 1));
    const bool is_outward = direction == (bits >> 31 ? downward : upward);
    return with_carry(x, is_outward ? 0xffff : 0);
  }
  static __host__ __device__ Bits sum(Bits x, Bits y) { return narrow(widen(x) + widen(y)); }
  static __host__ __device__ Bits product(Bits x, Bits y) { return narrow(widen(x) * widen(y)); }
  // Rounding to float can make a tie only by dropping `z`, whose sign then tells the side.
  static __host__ __device__ Bits fused(Bits x, Bits y, Bits z) {
    const float result = __builtin_fmaf(widen(x), widen(y), widen(z));
    const float dropped = widen(z) - __builtin_fmaf(-widen(x), widen(y), result);
    const unsigned bits = same_bits<unsigned>(result);
    const unsigned breaks_outward = dropped == 0 ? bits << 15 : ~(bits ^ same_bits<unsigned>(dropped));
    return with_carry(result, 0x7fff + (breaks_outward >> 31));
  }
};
