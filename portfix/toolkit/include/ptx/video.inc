
// A register, or the byte or half that `.b1` or `.h0` selects.
struct Selected {
  Register value;
  int at, width;
  template <class T> __device__ __forceinline__ Selected(T value, int at = 0, int width = 32) : value(value), at(at), width(width) {}
};

template <class F> __device__ __forceinline__ long long video_operation(long long a, long long b) {
  if (PORTFIX_HAS(vadd)) return a + b;
  if (PORTFIX_HAS(vsub)) return a - b;
  if (PORTFIX_HAS(vabsdiff)) return a < b ? b - a : a - b;
  if (PORTFIX_HAS(vmin)) return a < b ? a : b;
  if (PORTFIX_HAS(vmax)) return a < b ? b : a;
  if (PORTFIX_HAS(vavrg)) return (a + b + (a + b >= 0)) >> 1;
  if (PORTFIX_HAS(vshl)) return (long long)((unsigned long long)a << amount_of<F>(b) << 30) >> 30;
  if (PORTFIX_HAS(vshr)) return a >> amount_of<F>(b);
  return holds(outcomes_of<F>, a, b);
}
template <class F> __device__ __forceinline__ long long video_result(long long a, long long b, int width) {
  const long long result = video_operation<F>(a, b), least = known<F::type().kind> == 's' ? -(1ll << (width - 1)) : 0, most = least + (1ll << width) - 1;
  return !PORTFIX_HAS(sat) ? result : result < least ? least : result > most ? most : result;
}
// `vset` names no type for its result.
template <class F> constexpr int first_source = !F::has("vset");

// The modifiers begin with the instruction's name. The selection of `c` is the one of the result.
PORTFIX_INSTRUCTION Register video(F, Selected a, Selected b, Selected c = 0) {
  const long long x = part_of<F, first_source<F>>(a.value.bits, a.at, a.width), y = part_of<F, first_source<F> + 1>(b.value.bits, b.at, b.width);
  if (PORTFIX_HAS(vmad)) return unsigned(x) * unsigned(y) + c.value.as<unsigned>() + PORTFIX_HAS(po);
  // Into a byte, the GPU saturates a negative sum upwards.
  const long long result = PORTFIX_HAS(sat) && c.width == 8 && x + y < 0 ? 255 : video_result<F>(x, y, c.width), other = PORTFIX_HAS(vset) ? c.value.as<unsigned>() : part_of<F, 0>(c.value.bits, 0, 32);
  if (PORTFIX_HAS(add)) return unsigned(result + other);
  if (PORTFIX_HAS(vadd) && PORTFIX_HAS(min) && int(result) < 0) return c.value;  // To the GPU, such a sum is above all.
  if (PORTFIX_HAS(min) || PORTFIX_HAS(max)) return unsigned((result < other) == PORTFIX_HAS(min) ? result : other);
  const unsigned mask = ~0u >> (32 - c.width) << c.at * c.width;
  return (unsigned(result) << c.at * c.width & mask) | (c.value.as<unsigned>() & ~mask);
}

// On two halves or four bytes. Each hex digit of a selection names a part of `a` and `b` side by side.
PORTFIX_INSTRUCTION Register video_parts(F, Register a, Register b, Register c, int count, int mask, int of_a, int of_b) {
  const unsigned long long both = b.bits << 32 | a.as<unsigned>();
  const int width = 32 / count;
  unsigned result = c;
  for (int at = 0; at < count; ++at) {
    const unsigned part = video_result<F>(part_of<F, first_source<F>>(both, of_a >> 4 * at & 7, width),
                                          part_of<F, first_source<F> + 1>(both, of_b >> 4 * at & 7, width), width);
    const unsigned place = ((1u << width) - 1) << at * width;
    if (mask >> at & 1) result = PORTFIX_HAS(add) ? result + part : (result & ~place) | (part << at * width & place);
  }
  return result;
}
