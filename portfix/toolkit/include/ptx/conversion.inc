
template <class F>
__device__ __forceinline__ unsigned tf32_from(float x) {
  if (is_nan(x)) return 0x7fffe000;
  if (PORTFIX_HAS(relu) && x <= 0) return 0;
  unsigned bits = same_bits<unsigned>(x);
  if (PORTFIX_HAS(rna)) bits += 0x1000;
  if (PORTFIX_HAS(rn)) bits += 0xfff + ((bits >> 13) & 1);
  bits &= 0xffffe000;
  const bool is_infinite = (bits << 1) == 0xff000000;
  return PORTFIX_HAS(satfinite) && is_infinite ? bits - 0x2000 : bits;
}

template <class F>
__device__ __forceinline__ Register converted_integer(Value<F, 1> x) {
  constexpr Type to = F::type(0);
  if constexpr (to.is_integer()) {
    return PORTFIX_HAS(sat) ? clamped<Value<F>>(__int128(x)) : Value<F>(x);
  } else if constexpr (to.bits < 32) {
    return real_out<F>(before_narrowing<Format<F>>(x));
  } else {
    return real_out<F>(from_integer<direction_of<F>, Value<F>>(x));
  }
}

template <class F, class Real>
__device__ __forceinline__ Register converted_real(Real x) {
  constexpr Type to = F::type(0);
  constexpr Direction direction = direction_of<F>;
  constexpr bool rounds_to_whole = F::has("rni") || F::has("rzi") || F::has("rmi") || F::has("rpi");
  if constexpr (to.is_integer()) {
    return to_integer<Value<F>>(x, direction);
  } else if constexpr (to.kind == 'T') {
    return tf32_from<F>(x);
  } else if constexpr (rounds_to_whole) {
    return real_out<F>(whole(x, direction));
  } else if constexpr (to.bits < 32) {
    return real_out<F>(to_odd_float(x));
  } else if constexpr (to.bits < F::type(1).bits) {
    return real_out<F>(to_float<direction>(x));
  } else {
    return real_out<F>(x);
  }
}

template <class F>
__device__ __forceinline__ Register converted(Register a, int element = 0) {
  if constexpr (F::type(1).is_integer()) {
    return converted_integer<F>(a);
  } else {
    return converted_real<F>(real_in<F, 1>(a, element));
  }
}

PORTFIX_INSTRUCTION Register cvt_(F, Register a) {
  if constexpr (F::type().count == 1) {
    return converted<F>(a);
  } else {
    return converted<F>(a).bits | (converted<F>(a, 1).bits << known<F::type().bits>);
  }
}

PORTFIX_INSTRUCTION Register cvt_(F, Register high, Register low, Register rest = 0) {
  constexpr int width = F::type().bits;
  if constexpr (PORTFIX_HAS(pack)) {
    constexpr int least = F::type().kind == 's' ? -(1 << (width - 1)) : 0;
    constexpr int mask = (1 << width) - 1;
    const unsigned upper = kept_between<int>(high, least, least + mask) & mask;
    const unsigned lower = kept_between<int>(low, least, least + mask) & mask;
    return unsigned(rest.bits << (2 * width)) | (upper << width) | lower;
  } else {
    return converted<F>(low).bits | (converted<F>(high).bits << width);
  }
}
