
template <class F> __device__ __forceinline__ unsigned tf32_from(float x) {
  const unsigned bits = same_bits<unsigned>(PORTFIX_HAS(relu) && x <= 0 ? 0.f : x);
  if (is_nan(x)) return 0x7fffe000;
  const unsigned rounded = (bits + (PORTFIX_HAS(rna) ? 0x1000 : PORTFIX_HAS(rn) ? 0xfff + (bits >> 13 & 1) : 0)) & 0xffffe000;
  return PORTFIX_HAS(satfinite) && rounded << 1 == 0xff000000 ? rounded - 0x2000 : rounded;
}

template <class F> __device__ __forceinline__ Register converted(Register a, int element = 0) {
  constexpr Type to = F::type(0), from = F::type(1);
  constexpr Direction direction = direction_of<F>;
  if constexpr (from.is_integer()) {
    const Value<F, 1> x = a;
    if constexpr (to.is_integer()) return PORTFIX_HAS(sat) ? clamped<Value<F>>(__int128(x)) : Value<F>(x);
    else if constexpr (to.bits < 32) return real_out<F>(to_odd_float(x));
    else return real_out<F>(from_integer<direction, Value<F>>(x));
  } else {
    const auto x = real_in<F, 1>(a, element);
    if constexpr (to.is_integer()) return to_integer<Value<F>>(x, direction);
    else if constexpr (to.kind == 'T') return tf32_from<F>(x);
    else if constexpr (F::has("rni") || F::has("rzi") || F::has("rmi") || F::has("rpi")) return real_out<F>(whole(x, direction));
    else if constexpr (to.bits < 32) return real_out<F>(to_odd_float(x));
    else if constexpr (to.bits < from.bits) return real_out<F>(to_float<direction>(x));
    else return real_out<F>(x);
  }
}
PORTFIX_INSTRUCTION Register cvt_(F, Register a) {
  if constexpr (F::type().count == 1) return converted<F>(a);
  else return converted<F>(a).bits | converted<F>(a, 1).bits << known<F::type().bits>;
}
PORTFIX_INSTRUCTION Register cvt_(F, Register high, Register low, Register rest = 0) {
  constexpr int width = F::type().bits;
  if constexpr (PORTFIX_HAS(pack)) {
    constexpr int least = F::type().kind == 's' ? -(1 << (width - 1)) : 0, mask = (1 << width) - 1;
    const auto narrowed = [](int x) { return (x < least ? least : x > least + mask ? least + mask : x) & mask; };
    return unsigned(rest.bits << 2 * width) | unsigned(narrowed(high)) << width | narrowed(low);
  } else return converted<F>(low).bits | converted<F>(high).bits << width;
}
