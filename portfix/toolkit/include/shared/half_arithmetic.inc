// Both halves of a word. Each operation on it is one packed instruction.
typedef short Shorts __attribute__((vector_size(4)));

// What needs no more than the bits of two halves or two bfloat16.
template <class Format>
struct PairBits {
  static __host__ __device__ Shorts split(unsigned x) { return same_bits<Shorts>(x); }
  static __host__ __device__ unsigned word(Shorts x) { return same_bits<unsigned>(x); }
  // Without `opaque`, LLVM would compare each half on its own.
  static __host__ __device__ unsigned where_negative(Shorts x) { return opaque(word(split(opaque(word(x))) >> 15)); }
  static __host__ __device__ unsigned where_nan(unsigned x) {
    return where_negative(short(Format::infinity) - split(x & 0x7fff7fff));
  }
  static __host__ __device__ unsigned chosen(unsigned mask, unsigned x, unsigned y) { return (mask & x) | (~mask & y); }
  static __host__ __device__ unsigned with_nan(unsigned mask, unsigned x) { return chosen(mask, 0x7fff7fff, x); }
  static __host__ __device__ unsigned canonical(unsigned x) { return with_nan(where_nan(x), x); }

  static __host__ __device__ Shorts higher(Shorts x, Shorts y) { return x > y ? x : y; }
  static __host__ __device__ Shorts lower(Shorts x, Shorts y) { return x < y ? x : y; }
  // Numbers are in the order of their bits as integers, unless both are negative. So -0 is below +0.
  static __host__ __device__ unsigned extreme(bool takes_larger, unsigned x, unsigned y) {
    const unsigned high = word(higher(split(x), split(y)));
    const unsigned low = word(lower(split(x), split(y)));
    const unsigned reversed = where_negative(split(high));
    return takes_larger ? chosen(reversed, low, high) : chosen(reversed, high, low);
  }
  static __host__ __device__ unsigned extreme_or_nan(bool takes_larger, unsigned x, unsigned y) {
    return with_nan(where_nan(x) | where_nan(y), extreme(takes_larger, x, y));
  }
  static __host__ __device__ unsigned extreme_number(bool takes_larger, unsigned x, unsigned y) {
    const unsigned x_is_nan = where_nan(x);
    const unsigned y_is_nan = where_nan(y);
    const unsigned result = extreme(takes_larger, chosen(x_is_nan, y, x), chosen(y_is_nan, x, y));
    return with_nan(x_is_nan & y_is_nan, result);
  }

  // These two take results, whose NaN is the canonical one.
  static __host__ __device__ unsigned rectified(unsigned x) { return word(higher(split(x), split(0))); }
  static __host__ __device__ unsigned saturated(unsigned x) {
    const Shorts number = split(rectified(x) & ~where_nan(x));
    return word(lower(number, split(joined(Format::one, Format::one))));
  }
  static __host__ __device__ unsigned flushed(unsigned x) {
    const unsigned is_tiny = where_negative(split(x & joined(Format::infinity, Format::infinity)) - 1);
    return x & ~(is_tiny & 0x7fff7fff);
  }
};

template <class Format>
struct PairRounding {
  static __host__ __device__ unsigned sum(unsigned x, unsigned y) {
    return joined(Format::sum(x, y), Format::sum(x >> 16, y >> 16));
  }
  static __host__ __device__ unsigned product(unsigned x, unsigned y) {
    return joined(Format::product(x, y), Format::product(x >> 16, y >> 16));
  }
  static __host__ __device__ unsigned fused(unsigned x, unsigned y, unsigned z) {
    return joined(Format::fused(x, y, z), Format::fused(x >> 16, y >> 16, z >> 16));
  }
};
#if defined(__HIP_DEVICE_COMPILE__) || defined(__HIDDEN__HIP_DEVICE_COMPILE__)
template <>
struct PairRounding<HalfFormat> {
  typedef _Float16 Halves __attribute__((ext_vector_type(2)));
  static __host__ __device__ Halves halves(unsigned x) { return same_bits<Halves>(x); }
  static __host__ __device__ unsigned result(Halves x) {
    return PairBits<HalfFormat>::canonical(same_bits<unsigned>(x));
  }

  static __host__ __device__ unsigned sum(unsigned x, unsigned y) {
#pragma clang fp contract(off)
    return result(halves(x) + halves(y));
  }
  static __host__ __device__ unsigned product(unsigned x, unsigned y) {
#pragma clang fp contract(off)
    return result(halves(x) * halves(y));
  }
  static __host__ __device__ unsigned fused(unsigned x, unsigned y, unsigned z) {
    return result(__builtin_elementwise_fma(halves(x), halves(y), halves(z)));
  }
};
#endif

// On one half or bfloat16.
template <class Format>
struct Arithmetic : Format {
  using Format::fused;
  using Format::narrow;
  using Format::product;
  using Format::sum;
  using Format::widen;

  static __host__ __device__ bool is_number(Bits x) { return (x & 0x7fffu) <= Format::infinity; }
  static __host__ __device__ Bits rectified(Bits x) { return short(x) < 0 ? 0 : x; }
  static __host__ __device__ Bits saturated(Bits x) {
    const Bits bounded = x > Format::one ? Bits(Format::one) : x;
    return x > Format::infinity ? 0 : bounded;
  }

  static __host__ __device__ Bits difference(Bits x, Bits y) { return sum(x, y ^ sign_bit); }
  static __host__ __device__ Bits sum_sat(Bits x, Bits y) { return saturated(sum(x, y)); }
  static __host__ __device__ Bits product_sat(Bits x, Bits y) { return saturated(product(x, y)); }
  static __host__ __device__ Bits difference_sat(Bits x, Bits y) { return saturated(difference(x, y)); }
  static __host__ __device__ Bits fused_sat(Bits x, Bits y, Bits z) { return saturated(fused(x, y, z)); }
  static __host__ __device__ Bits fused_relu(Bits x, Bits y, Bits z) { return rectified(fused(x, y, z)); }

  // As `PairBits::extreme`.
  static __host__ __device__ Bits extreme_or_nan(bool takes_larger, short x, short y) {
    const short high = x > y ? x : y;
    const short low = x < y ? x : y;
    const Bits result = (high < 0) == takes_larger ? low : high;
    const bool has_nan = !is_number(x) || !is_number(y);
    return has_nan ? Bits(canonical_nan) : result;
  }
  static __host__ __device__ Bits larger_nan(Bits x, Bits y) { return extreme_or_nan(true, x, y); }
  static __host__ __device__ Bits smaller_nan(Bits x, Bits y) { return extreme_or_nan(false, x, y); }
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
};

// The same on a pair.
template <class Format>
struct PairArithmetic : PairBits<Format>, PairRounding<Format> {
  typedef PairBits<Format> On;
  using PairRounding<Format>::fused;
  using PairRounding<Format>::product;
  using PairRounding<Format>::sum;

  static __host__ __device__ unsigned difference(unsigned x, unsigned y) { return sum(x, y ^ 0x80008000); }
  static __host__ __device__ unsigned sum_sat(unsigned x, unsigned y) { return On::saturated(sum(x, y)); }
  static __host__ __device__ unsigned product_sat(unsigned x, unsigned y) { return On::saturated(product(x, y)); }
  static __host__ __device__ unsigned difference_sat(unsigned x, unsigned y) { return On::saturated(difference(x, y)); }
  static __host__ __device__ unsigned fused_sat(unsigned x, unsigned y, unsigned z) {
    return On::saturated(fused(x, y, z));
  }
  static __host__ __device__ unsigned fused_relu(unsigned x, unsigned y, unsigned z) {
    return On::rectified(fused(x, y, z));
  }

  static __host__ __device__ unsigned larger_nan(unsigned x, unsigned y) { return On::extreme_or_nan(true, x, y); }
  static __host__ __device__ unsigned smaller_nan(unsigned x, unsigned y) { return On::extreme_or_nan(false, x, y); }
  static __host__ __device__ unsigned larger(unsigned x, unsigned y) { return On::extreme_number(true, x, y); }
  static __host__ __device__ unsigned smaller(unsigned x, unsigned y) { return On::extreme_number(false, x, y); }

  // x * y + z, where each pair is a complex number.
  static __host__ __device__ unsigned complex_fused(unsigned x, unsigned y, unsigned z) {
    const unsigned with_real_part = fused(joined(x, x), y, z);
    return fused(joined(x >> 16 ^ sign_bit, x >> 16), joined(y >> 16, y), with_real_part);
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
