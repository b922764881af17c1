
PORTFIX_INSTRUCTION Register mov_(F, Register a) { return a; }
template <class F, int count> __device__ __forceinline__ Register mov_(F, const Register (&parts)[count]) {
  constexpr int width = F::type().bits / count;
  unsigned long long packed = 0;
  for (int at = 0; at < count; ++at) packed |= (parts[at].bits & ~0ull >> (64 - width)) << at * width;
  return packed;
}
PORTFIX_INSTRUCTION Registers mov_(F, Register a, int count) {
  Registers parts;
  for (int at = 0; at < count; ++at) parts.at[at] = a.bits >> at * (known<F::type().bits> / count);
  return parts;
}

PORTFIX_INSTRUCTION Register and_(F, Register a, Register b) { return Value<F>(a.as<Value<F>>() & b.as<Value<F>>()); }
PORTFIX_INSTRUCTION Register or_(F, Register a, Register b) { return Value<F>(a.as<Value<F>>() | b.as<Value<F>>()); }
PORTFIX_INSTRUCTION Register xor_(F, Register a, Register b) { return Value<F>(a.as<Value<F>>() ^ b.as<Value<F>>()); }
PORTFIX_INSTRUCTION Register not_(F, Register a) { return PORTFIX_HAS(pred) ? !a.bits : ~a.bits; }
PORTFIX_INSTRUCTION Register cnot_(F, Register a) { return !a.as<Value<F>>(); }
PORTFIX_INSTRUCTION Register popc_(F, Register a) { return __builtin_popcountll(a.as<Word<F>>()); }
PORTFIX_INSTRUCTION Register brev_(F, Register a) { return __builtin_bitreverse64(a.bits) >> (64 - known<F::type().bits>); }
PORTFIX_INSTRUCTION Register clz_(F, Register a) {
  return known<F::type().bits> - (a.as<Word<F>>() ? 64 - __builtin_clzll(a.as<Word<F>>()) : 0);
}

// An amount past the width shifts everything out.
PORTFIX_INSTRUCTION Register shl_(F, Register a, Register by) {
  return Word<F>(by.as<unsigned>() < known<F::type().bits> ? a.as<Word<F>>() << by.as<unsigned>() : 0);
}
PORTFIX_INSTRUCTION Register shr_(F, Register a, Register by) {
  const Value<F> value = a;
  return Value<F>(by.as<unsigned>() < known<F::type().bits> ? value >> by.as<unsigned>() : value < Value<F>(0) ? -1 : 0);
}
template <class F> __device__ __forceinline__ unsigned amount_of(unsigned given) { return !PORTFIX_HAS(clamp) ? given & 31 : given < 32 ? given : 32; }
PORTFIX_INSTRUCTION Register shf_(F, Register low, Register high, Register by) {
  const unsigned long long both = high.bits << 32 | low.as<unsigned>();
  return unsigned(PORTFIX_HAS(l) ? both << amount_of<F>(by) >> 32 : both >> amount_of<F>(by));
}
PORTFIX_INSTRUCTION Register bmsk_(F, Register position, Register width) { return unsigned(~(~0ull << amount_of<F>(width)) << amount_of<F>(position)); }

// Bit 4a + 2b + c of `table` is the result for the input bits a, b and c. A constant table folds away.
PORTFIX_INSTRUCTION Register lop3_(F, Register first, Register second, Register third, Register table) {
  const unsigned a = first, b = second, c = third;
  unsigned by_c[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) by_c[i] = (table.bits >> 2 * i & 1 ? ~c : 0) | (table.bits >> 2 * i & 2 ? c : 0);
  return (~a & ((~b & by_c[0]) | (b & by_c[1]))) | (a & ((~b & by_c[2]) | (b & by_c[3])));
}

// Without a mode, the top bit of a selector spreads the byte's sign.
PORTFIX_INSTRUCTION Register prmt_(F, Register low, Register high, Register control) {
  const unsigned long long bytes = high.bits << 32 | low.as<unsigned>();
  const unsigned c = control.bits & 3;
  unsigned result = 0;
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned selector = PORTFIX_HAS(f4e) ? c + i : PORTFIX_HAS(b4e) ? (c - i) & 7 : PORTFIX_HAS(rc8) ? c
                              : PORTFIX_HAS(ecl) ? (i < c ? c : i) : PORTFIX_HAS(ecr) ? (i < c ? i : c)
                              : PORTFIX_HAS(rc16) ? (c & 1) * 2 + i % 2 : control.as<unsigned>() >> 4 * i;
    const unsigned byte = bytes >> 8 * (selector & 7) & 0xff;
    result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

// Positions and lengths may reach past the value. For 32 bits, only their low eight bits count.
template <class F> __device__ __forceinline__ unsigned field_bound(unsigned given) { return known<F::type().bits> == 32 ? given & 0xff : given; }
PORTFIX_INSTRUCTION Register bfe_(F, Register a, Register start, Register count) {
  constexpr unsigned bits = F::type().bits;
  const unsigned position = field_bound<F>(start), length = field_bound<F>(count);
  if (length == 0) return 0;
  if (position >= bits || length >= bits - position) return shr_(F(), a, position);
  return Value<F>(a.bits << (bits - position - length)) >> (bits - length);
}
PORTFIX_INSTRUCTION Register bfi_(F, Register field, Register base, Register start, Register count) {
  const Word<F> mask = shl_(F(), shl_(F(), 1, field_bound<F>(count)).bits - 1, field_bound<F>(start));
  return Word<F>((base.bits & ~mask) | (shl_(F(), field, field_bound<F>(start)).bits & mask));
}
PORTFIX_INSTRUCTION Register szext_(F, Register a, Register width) { return bfe_(F(), a, 0, amount_of<F>(width)); }

// The place of the highest bit that is no sign bit, or all ones.
PORTFIX_INSTRUCTION Register bfind_(F, Register a) {
  const Word<F> magnitude = a.as<Value<F>>() < Value<F>(0) ? ~a.bits : a.bits;
  const unsigned zeros = clz_(F(), magnitude);
  return !magnitude ? ~0u : PORTFIX_HAS(shiftamt) ? zeros : known<F::type().bits> - 1 - zeros;
}
