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

// The hardware saturates in 32 bits, and gives 0 for a NaN. C++ promises neither, so the compiler must see no value.
template <class Word, class Real>
__host__ __device__ inline Word saturated_word(Real x) {
  return opaque(Word(opaque(x)));
}
template <class Integer, class Word>
__host__ __device__ inline Integer nearest_fitting(Word x) {
  const Word raised = x > Word(lowest<Integer>()) ? x : Word(lowest<Integer>());
  return raised < Word(highest<Integer>()) ? raised : Word(highest<Integer>());
}
// Where the high word saturates, so much is left for the low one that it saturates too.
template <class Integer, class Word>
__host__ __device__ inline Integer in_two_words(double number) {
  const Word high = saturated_word<Word>(__builtin_floor(number * 0x1p-32));
  return (unsigned long long)high << 32 | saturated_word<unsigned>(__builtin_fma(double(high), -0x1p32, number));
}
// A float cannot hold what the high word of a negative number leaves, so the sign comes last.
template <class Integer, class Word>
__host__ __device__ inline Integer in_two_words(float number) {
  const float size = lowest<Integer>() ? __builtin_fminf(__builtin_fabsf(number), 0x1p63f) : number;
  const float high = __builtin_truncf(size * 0x1p-32f);
  const float taken = lowest<Integer>() ? high : __builtin_fminf(high, 0x1.fffffep31f);
  const float rest = __builtin_fmaf(taken, -0x1p32f, size);
  const unsigned long long bits =
      (unsigned long long)saturated_word<unsigned>(high) << 32 | saturated_word<unsigned>(rest);
  if (!lowest<Integer>()) return bits;
  return number < 0 ? 0 - bits : bits - (bits >> 63);
}
template <class Integer, class Word, class Real>
__host__ __device__ inline Integer by_the_hardware(Real x, Direction direction) {
  if (sizeof(Integer) == 8) return in_two_words<Integer, Word>(whole(x, direction));
  return nearest_fitting<Integer>(saturated_word<Word>(direction == to_zero ? x : whole(x, direction)));
}

// Saturates. A NaN gives the top bit of a result of 64 bits or from a double, and otherwise 0.
template <class Integer, class Real>
__host__ __device__ inline Integer to_integer(Real x, Direction direction) {
  const Integer for_nan = sizeof(Integer) == 8 || sizeof(Real) == 8 ? top_bit<Integer>() : Integer(0);
#if defined(__HIP_DEVICE_COMPILE__) || defined(__HIDDEN__HIP_DEVICE_COMPILE__)
  if (!__builtin_constant_p(x)) {
    const Integer number = lowest<Integer>() ? by_the_hardware<Integer, int>(x, direction)
                                             : by_the_hardware<Integer, unsigned>(x, direction);
    return for_nan && is_nan(x) ? for_nan : number;
  }
#endif
  const Real value = whole(x, direction);
  const bool is_too_large = value >= Real(highest<Integer>());
  const Real raised = value > Real(lowest<Integer>()) ? value : Real(lowest<Integer>());
  const Integer inside = Integer(is_too_large ? Real(0) : raised);
  const Integer saturated = is_too_large ? highest<Integer>() : inside;
  return is_nan(x) ? for_nan : saturated;
}

template <class Integer>
__host__ __device__ inline float to_odd_float(Integer value) {
  const float nearest = static_cast<float>(value);
  if (sizeof value < 4) return nearest;
  if (sizeof value == 4) {
    const unsigned bits = static_cast<unsigned>(value);
    const Integer odd = static_cast<Integer>((bits | ((bits & 255) + 255)) & ~255u);
    return static_cast<float>(__builtin_fabsf(nearest) < 16777216 ? value : odd);
  }
  const bool is_negative = value < Integer(1) && value != 0;
  const unsigned long long bits = static_cast<unsigned long long>(value);
  const unsigned long long size = is_negative ? 0 - bits : bits;
  const unsigned long long last = 1ull << (40 - __builtin_clzll(size | 1 << 23));
  const float odd = static_cast<float>(size & (last - 1) ? (size & ~(last - 1)) | last : size);
  return is_negative ? -odd : odd;
}

template <class Format, class Integer>
__host__ __device__ inline Integer integer_from_bits(Bits x, Direction direction) {
  return to_integer<Integer>(Format::widen(x), direction);
}
template <class Format, class Number>
__host__ __device__ inline float before_narrowing(Number x) {
  // An integer that a float cannot hold is too large for a half, whichever way it is rounded.
  const bool may_round_twice = Format::bias < 24 && Number(0.5) == 0;
  return may_round_twice ? float(x) : to_odd_float(x);
}
template <class Format, class Number>
__host__ __device__ inline Bits bits_from_number(Number x, Direction direction) {
  return Format::narrow(before_narrowing<Format>(x), direction);
}
