
// A register, or the byte or half that `.b1` or `.h0` selects.
struct Selected {
  Register value;
  int at, width;
  template <class T>
  __device__ __forceinline__ Selected(T value, int at = 0, int width = 32) : value(value), at(at), width(width) {}
};

template <class F>
__device__ __forceinline__ long long video_operation(long long a, long long b) {
  if (PORTFIX_HAS(vadd)) return a + b;
  if (PORTFIX_HAS(vsub)) return a - b;
  if (PORTFIX_HAS(vabsdiff)) return a < b ? b - a : a - b;
  if (PORTFIX_HAS(vmin)) return a < b ? a : b;
  if (PORTFIX_HAS(vmax)) return a < b ? b : a;
  if (PORTFIX_HAS(vavrg)) return (a + b >= 0 ? a + b + 1 : a + b) >> 1;
  if (PORTFIX_HAS(vshr)) return a >> amount_of<F>(b);
  if (PORTFIX_HAS(vshl)) {
    const unsigned long long shifted = (unsigned long long)a << amount_of<F>(b);
    return (long long)(shifted << 30) >> 30;  // The GPU keeps 34 bits.
  }
  return holds(outcomes_of<F>, a, b);
}

template <class F>
__device__ __forceinline__ long long video_result(long long a, long long b, int width) {
  const long long result = video_operation<F>(a, b);
  if (!PORTFIX_HAS(sat)) return result;
  const long long least = known<F::type().kind> == 's' ? -(1ll << (width - 1)) : 0;
  return kept_between(result, least, least + (1ll << width) - 1);
}

// `vset` names no type for its result.
template <class F>
constexpr int first_source = F::has("vset") ? 0 : 1;

// `word` with its part `at` replaced.
__device__ __forceinline__ unsigned with_part(unsigned word, int at, int width, unsigned part) {
  const unsigned mask = (~0u >> (32 - width)) << (at * width);
  return (word & ~mask) | ((part << (at * width)) & mask);
}

// What `.add`, `.min` or `.max` makes of a result and the third source.
template <class F>
__device__ __forceinline__ unsigned second_operation(long long result, Register c) {
  const long long other = PORTFIX_HAS(vset) ? c.as<unsigned>() : part_of<F, 0>(c.bits, 0, 32);
  if (PORTFIX_HAS(add)) return result + other;
  if (PORTFIX_HAS(max)) return result < other ? other : result;
  if (PORTFIX_HAS(vadd) && int(result) < 0) return other;  // To the GPU, such a sum is above all.
  return result < other ? result : other;
}

// The modifiers begin with the instruction's name. The selection of `c` is the one of the result.
PORTFIX_INSTRUCTION Register video(F, Selected a, Selected b, Selected c = 0) {
  const long long x = part_of<F, first_source<F>>(a.value.bits, a.at, a.width);
  const long long y = part_of<F, first_source<F> + 1>(b.value.bits, b.at, b.width);
  if (PORTFIX_HAS(vmad)) {
    const unsigned sum = unsigned(x) * unsigned(y) + c.value.as<unsigned>();
    return PORTFIX_HAS(po) ? sum + 1 : sum;
  }
  long long result = video_result<F>(x, y, c.width);
  // Into a byte, the GPU saturates a negative sum upwards.
  if (PORTFIX_HAS(sat) && c.width == 8 && x + y < 0) result = 255;
  if (PORTFIX_HAS(add) || PORTFIX_HAS(min) || PORTFIX_HAS(max)) return second_operation<F>(result, c.value);
  return with_part(c.value, c.at, c.width, result);
}

// On two halves or four bytes. Each hex digit of a selection names a part of `a` and `b` side by side.
PORTFIX_INSTRUCTION Register video_parts(F, Register a, Register b, Register c, int count, int mask, int of_a,
                                         int of_b) {
  const unsigned long long both = (b.bits << 32) | a.as<unsigned>();
  const int width = 32 / count;
  unsigned result = c;
  for (int at = 0; at < count; ++at) {
    if (!((mask >> at) & 1)) continue;
    const long long x = part_of<F, first_source<F>>(both, (of_a >> (4 * at)) & 7, width);
    const long long y = part_of<F, first_source<F> + 1>(both, (of_b >> (4 * at)) & 7, width);
    const unsigned part = video_result<F>(x, y, width);
    result = PORTFIX_HAS(add) ? result + part : with_part(result, at, width, part);
  }
  return result;
}
