typedef unsigned short Bits;

template <class To, class From>
__host__ __device__ inline To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes must agree");
  To to;
  __builtin_memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

__host__ __device__ inline bool is_nan(float value) { return (same_bits<unsigned>(value) & 0x7fffffff) > 0x7f800000; }
__host__ __device__ inline bool is_nan(double value) {
  return same_bits<unsigned long long>(value) << 1 > 0x7ffull << 53;
}
__host__ __device__ inline unsigned joined(Bits low, Bits high) { return low | unsigned(high) << 16; }

enum : Bits { sign_bit = 0x8000, canonical_nan = 0x7fff };
// As the GPU's mode register numbers them.
enum Direction { to_nearest, upward, downward, to_zero };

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
  static __host__ __device__ unsigned rounded(float x, Direction direction, bool saturates = false) {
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
    const bool may_overflow = !saturates && (direction == to_nearest || is_outward || field == 255);
    const unsigned largest = may_overflow ? unsigned(infinity) : infinity - 1;
    return (bits >> 31 ? unsigned(sign) : 0) | (size < infinity ? size : largest);
  }
};
typedef SmallFormat<4, 3, false> E4M3Format;
typedef SmallFormat<5, 2> E5M2Format;

// Rounds to odd: an inexact result has its last bit set, so that rounding it again is as good as rounding once.
__host__ __device__ inline float to_odd_float(float value) { return value; }
__host__ __device__ inline float to_odd_float(double value) {
  const float nearest = static_cast<float>(value);
  if (nearest == value || is_nan(nearest)) return nearest;
  return same_bits<float>((same_bits<unsigned>(nearest) - (__builtin_fabs(nearest) > __builtin_fabs(value))) | 1);
}
template <class Integer>
__host__ __device__ inline float to_odd_float(Integer value) {
  if (sizeof value < 4) return static_cast<float>(value);
  const bool is_negative = value < Integer(1) && value != 0;
  const unsigned long long bits = static_cast<unsigned long long>(value);
  const unsigned long long size = is_negative ? 0 - bits : bits;
  const unsigned long long last = 1ull << (40 - __builtin_clzll(size | 1 << 23));
  const float odd = static_cast<float>(size & (last - 1) ? (size & ~(last - 1)) | last : size);
  return is_negative ? -odd : odd;
}

// Rounds x * y + z so that narrowing it to 16 bits rounds once.
__host__ __device__ inline float fused_to_odd(float x, float y, float z) {
  const float rounded = __builtin_fmaf(x, y, z);
  const unsigned bits = same_bits<unsigned>(rounded);
  if (bits & 0xfff || !(bits << 1) || !(~bits & 0x7f800000)) return rounded;
  // Rounding to float may have made a tie. What that lost says on which side the exact result lies.
  const double product = double(x) * y;
  const double addend = z;
  const bool product_leads = __builtin_fabs(product) > __builtin_fabs(addend);
  const double lost = product_leads ? (product - rounded) + addend : (addend - rounded) + product;
  if (lost == 0) return rounded;
  return same_bits<float>((lost < 0) == (rounded < 0) ? bits + 1 : bits - 1);
}

struct HalfFormat : SmallFormat<5, 10> {
#if defined(__HIP_DEVICE_COMPILE__) || defined(__HIDDEN__HIP_DEVICE_COMPILE__)
  static __host__ __device__ float widen(Bits x) { return same_bits<_Float16>(x); }
  // LLVM 19 to 22 compute a narrowed product as x * y + 0, which loses the sign of a zero. So the sign is copied.
  static __host__ __device__ Bits narrow(float x, Direction direction = to_nearest) {
    if (direction != to_nearest) return rounded(x, direction);
    return is_nan(x) ? Bits(canonical_nan) : same_bits<Bits>(_Float16(x)) | (same_bits<unsigned>(x) >> 16 & sign_bit);
  }
  static __host__ __device__ Bits fused(Bits x, Bits y, Bits z) {
    return narrow(__builtin_fmaf16(same_bits<_Float16>(x), same_bits<_Float16>(y), same_bits<_Float16>(z)));
  }
#else
  static __host__ __device__ Bits narrow(float x, Direction direction = to_nearest) { return rounded(x, direction); }
  static __host__ __device__ Bits fused(Bits x, Bits y, Bits z) {
    return narrow(fused_to_odd(widen(x), widen(y), widen(z)));
  }
#endif
};

struct BfloatFormat : SmallFormat<8, 7> {
  static __host__ __device__ float widen(Bits x) { return same_bits<float>(unsigned(x) << 16); }
  static __host__ __device__ Bits narrow(float x, Direction direction = to_nearest) {
    const unsigned bits = same_bits<unsigned>(x);
    const bool is_outward = direction == (bits >> 31 ? downward : upward);
    const unsigned directed_carry = is_outward ? 0xffff : 0;
    const unsigned carry = direction == to_nearest ? 0x7fff + (bits >> 16 & 1) : directed_carry;
    return is_nan(x) ? Bits(canonical_nan) : Bits((bits + carry) >> 16);
  }
  static __host__ __device__ Bits fused(Bits x, Bits y, Bits z) {
    return narrow(fused_to_odd(widen(x), widen(y), widen(z)));
  }
};

template <class Integer>
__host__ __device__ constexpr Integer top_bit() {
  return Integer(1ull << (8 * sizeof(Integer) - 1));
}
template <class Integer>
__host__ __device__ constexpr Integer lowest() {
  return Integer(-1) < Integer(1) ? top_bit<Integer>() : Integer(0);
}
template <class Integer>
__host__ __device__ constexpr Integer highest() {
  return Integer(~lowest<Integer>());
}

__host__ __device__ inline float whole(float x, Direction to) {
  if (to == to_nearest) return __builtin_rintf(x);
  if (to == upward) return __builtin_ceilf(x);
  return to == downward ? __builtin_floorf(x) : __builtin_truncf(x);
}
__host__ __device__ inline double whole(double x, Direction to) {
  if (to == to_nearest) return __builtin_rint(x);
  if (to == upward) return __builtin_ceil(x);
  return to == downward ? __builtin_floor(x) : __builtin_trunc(x);
}

// Saturates. A NaN gives the top bit of a result of 64 bits or from a double, and otherwise 0.
template <class Integer, class Real>
__host__ __device__ inline Integer to_integer(Real x, Direction direction) {
  if (is_nan(x)) return sizeof(Integer) == 8 || sizeof(Real) == 8 ? top_bit<Integer>() : Integer(0);
  const Real value = whole(x, direction);
  if (value <= Real(lowest<Integer>())) return lowest<Integer>();
  return value >= Real(highest<Integer>()) ? highest<Integer>() : Integer(value);
}

// On half or bfloat16. A float has enough bits that rounding a sum or a product twice does no harm.
template <class Format>
struct Arithmetic : Format {
  using Format::fused;
  using Format::narrow;
  using Format::widen;

  static __host__ __device__ bool is_number(Bits x) { return (x & 0x7fffu) <= Format::infinity; }
  // Orders numbers as integers, with -0 below +0.
  static __host__ __device__ int rank(Bits x) { return x & sign_bit ? 0x7fff - x : x; }
  static __host__ __device__ Bits saturated(Bits x) {
    if (x > Format::infinity) return 0;
    return x > Format::one ? Bits(Format::one) : x;
  }

  static __host__ __device__ Bits sum(Bits x, Bits y) { return narrow(widen(x) + widen(y)); }
  static __host__ __device__ Bits product(Bits x, Bits y) { return narrow(widen(x) * widen(y)); }
  static __host__ __device__ Bits difference(Bits x, Bits y) { return sum(x, y ^ sign_bit); }
  static __host__ __device__ Bits sum_sat(Bits x, Bits y) { return saturated(sum(x, y)); }
  static __host__ __device__ Bits product_sat(Bits x, Bits y) { return saturated(product(x, y)); }
  static __host__ __device__ Bits difference_sat(Bits x, Bits y) { return saturated(difference(x, y)); }
  static __host__ __device__ Bits fused_sat(Bits x, Bits y, Bits z) { return saturated(fused(x, y, z)); }
  static __host__ __device__ Bits fused_relu(Bits x, Bits y, Bits z) { return larger_nan(fused(x, y, z), 0); }

  static __host__ __device__ Bits larger_nan(Bits x, Bits y) {
    if (!is_number(x) || !is_number(y)) return canonical_nan;
    return rank(x) > rank(y) ? x : y;
  }
  static __host__ __device__ Bits smaller_nan(Bits x, Bits y) {
    if (!is_number(x) || !is_number(y)) return canonical_nan;
    return rank(x) < rank(y) ? x : y;
  }
  static __host__ __device__ Bits larger(Bits x, Bits y) {
    return larger_nan(is_number(x) ? x : y, is_number(y) ? y : x);
  }
  static __host__ __device__ Bits smaller(Bits x, Bits y) {
    return smaller_nan(is_number(x) ? x : y, is_number(y) ? y : x);
  }

  static __host__ __device__ Bits hyperbolic_tangent(Bits x) {
    const float size = widen(x & 0x7fff);
    const float square = size * size;
    // Near zero the closed form cancels, and the series is exact enough.
    const float series = -1.f / 3 + square * (2.f / 15 + square * (-17.f / 315 + square * (62.f / 2835)));
    const float result = size < 0.25f ? size + size * square * series : 1 - 2 / (__builtin_expf(2 * size) + 1);
    return narrow(result) | (is_number(x) ? x & sign_bit : 0);
  }

  // x * y + z, where each pair is a complex number.
  static __host__ __device__ unsigned complex_fused(unsigned x, unsigned y, unsigned z) {
    const Bits real = fused(x >> 16 ^ sign_bit, y >> 16, fused(x, y, z));
    const Bits imaginary = fused(x >> 16, y, fused(x, y >> 16, z >> 16));
    return joined(real, imaginary);
  }
};

// A comparison is named by the outcomes for which it holds.
enum Outcome { if_less = 1, if_equal = 2, if_greater = 4, if_unordered = 8 };
template <class T>
__host__ __device__ inline bool holds(int outcomes, T x, T y) {
  if (x < y) return outcomes & if_less;
  if (x > y) return outcomes & if_greater;
  return outcomes & (x == y ? if_equal : if_unordered);
}

// Compares two pairs. Each half of the result is `yes` where the comparison holds, and zero elsewhere.
template <class Format>
__host__ __device__ inline unsigned compared_pairs(int outcomes, unsigned x, unsigned y, Bits yes) {
  const bool low_holds = holds(outcomes, Format::widen(Bits(x)), Format::widen(Bits(y)));
  const bool high_holds = holds(outcomes, Format::widen(x >> 16), Format::widen(y >> 16));
  return joined(low_holds ? yes : 0, high_holds ? yes : 0);
}

// Zero for anything but an infinity.
template <class Format>
__host__ __device__ inline int sign_of_infinity(Bits x) {
  if ((x & 0x7fffu) != Format::infinity) return 0;
  return x & sign_bit ? -1 : 1;
}

template <class Format, class Integer>
__host__ __device__ inline Integer integer_from_bits(Bits x, Direction direction) {
  return to_integer<Integer>(Format::widen(x), direction);
}
template <class Format, class Number>
__host__ __device__ inline Bits bits_from_number(Number x, Direction direction) {
  return Format::narrow(to_odd_float(x), direction);
}
