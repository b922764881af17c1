
PORTFIX_INSTRUCTION Register mov_(F, Register a) { return a; }

template <class F, int count>
__device__ __forceinline__ Register mov_(F, const Register (&parts)[count]) {
  constexpr int width = F::type().bits / count;
  constexpr unsigned long long mask = ~0ull >> (64 - width);
  unsigned long long packed = 0;
  for (int at = 0; at < count; ++at) packed |= (parts[at].bits & mask) << (at * width);
  return packed;
}

PORTFIX_INSTRUCTION Registers mov_(F, Register a, int count) {
  const int width = known<F::type().bits> / count;
  Registers parts;
  for (int at = 0; at < count; ++at) parts.at[at] = a.bits >> (at * width);
  return parts;
}

PORTFIX_INSTRUCTION Register and_(F, Register a, Register b) { return Value<F>(a.as<Value<F>>() & b.as<Value<F>>()); }
PORTFIX_INSTRUCTION Register or_(F, Register a, Register b) { return Value<F>(a.as<Value<F>>() | b.as<Value<F>>()); }
PORTFIX_INSTRUCTION Register xor_(F, Register a, Register b) { return Value<F>(a.as<Value<F>>() ^ b.as<Value<F>>()); }
PORTFIX_INSTRUCTION Register not_(F, Register a) { return PORTFIX_HAS(pred) ? !a.bits : ~a.bits; }
PORTFIX_INSTRUCTION Register cnot_(F, Register a) { return !a.as<Value<F>>(); }
PORTFIX_INSTRUCTION Register popc_(F, Register a) { return __builtin_popcountll(a.as<Word<F>>()); }

PORTFIX_INSTRUCTION Register brev_(F, Register a) {
  return __builtin_bitreverse64(a.bits) >> (64 - known<F::type().bits>);
}

PORTFIX_INSTRUCTION Register clz_(F, Register a) {
  const Word<F> word = a;
  const int length = word ? 64 - __builtin_clzll(word) : 0;
  return known<F::type().bits> - length;
}

// An amount past the width shifts everything out.
PORTFIX_INSTRUCTION Register shl_(F, Register a, Register by) {
  const unsigned amount = by;
  return Word<F>(amount < known<F::type().bits> ? a.as<Word<F>>() << amount : 0);
}

PORTFIX_INSTRUCTION Register shr_(F, Register a, Register by) {
  const Value<F> value = a;
  const unsigned amount = by;
  const Value<F> signs = value < Value<F>(0) ? -1 : 0;
  return Value<F>(amount < known<F::type().bits> ? value >> amount : signs);
}

template <class F>
__device__ __forceinline__ unsigned amount_of(unsigned given) {
  if (!PORTFIX_HAS(clamp)) return given & 31;
  return given < 32 ? given : 32;
}

PORTFIX_INSTRUCTION Register shf_(F, Register low, Register high, Register by) {
  const unsigned long long both = (high.bits << 32) | low.as<unsigned>();
  if (PORTFIX_HAS(l)) return unsigned((both << amount_of<F>(by)) >> 32);
  return unsigned(both >> amount_of<F>(by));
}

PORTFIX_INSTRUCTION Register bmsk_(F, Register position, Register width) {
  const unsigned long long ones = ~(~0ull << amount_of<F>(width));
  return unsigned(ones << amount_of<F>(position));
}

// Bit 4a + 2b + c of `table` is the result for the input bits a, b and c. A constant table folds away.
PORTFIX_INSTRUCTION Register lop3_(F, Register first, Register second, Register third, Register table) {
  const unsigned a = first;
  const unsigned b = second;
  const unsigned c = third;
  unsigned by_c[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const unsigned entries = table.bits >> (2 * i);
    const unsigned where_clear = entries & 1 ? ~c : 0;
    const unsigned where_set = entries & 2 ? c : 0;
    by_c[i] = where_clear | where_set;
  }
  const unsigned without_a = (~b & by_c[0]) | (b & by_c[1]);
  const unsigned with_a = (~b & by_c[2]) | (b & by_c[3]);
  return (~a & without_a) | (a & with_a);
}

// Its low three bits say which of the eight bytes goes to `place`.
template <class F>
__device__ __forceinline__ unsigned byte_selector(unsigned control, unsigned place) {
  const unsigned chosen = control & 3;
  if (PORTFIX_HAS(f4e)) return chosen + place;
  if (PORTFIX_HAS(b4e)) return (chosen - place) & 7;
  if (PORTFIX_HAS(rc8)) return chosen;
  if (PORTFIX_HAS(ecl)) return place < chosen ? chosen : place;
  if (PORTFIX_HAS(ecr)) return place < chosen ? place : chosen;
  if (PORTFIX_HAS(rc16)) return (chosen & 1) * 2 + place % 2;
  return control >> (4 * place);
}

// Without a mode, the top bit of a selector spreads the byte's sign.
PORTFIX_INSTRUCTION Register prmt_(F, Register low, Register high, Register control) {
  const unsigned long long bytes = (high.bits << 32) | low.as<unsigned>();
  unsigned result = 0;
#pragma unroll
  for (unsigned place = 0; place < 4; ++place) {
    const unsigned selector = byte_selector<F>(control, place);
    unsigned byte = (bytes >> (8 * (selector & 7))) & 0xff;
    if (selector & 8) byte = (byte >> 7) * 0xff;
    result |= byte << (8 * place);
  }
  return result;
}

// Positions and lengths may reach past the value. For 32 bits, only their low eight bits count.
template <class F>
__device__ __forceinline__ unsigned field_bound(unsigned given) {
  return known<F::type().bits> == 32 ? given & 0xff : given;
}

PORTFIX_INSTRUCTION Register bfe_(F, Register a, Register start, Register count) {
  constexpr unsigned bits = F::type().bits;
  const unsigned position = field_bound<F>(start);
  const unsigned length = field_bound<F>(count);
  if (length == 0) return 0;
  if (position >= bits || length >= bits - position) return shr_(F(), a, position);
  return Value<F>(a.bits << (bits - position - length)) >> (bits - length);
}

PORTFIX_INSTRUCTION Register bfi_(F, Register field, Register base, Register start, Register count) {
  const unsigned position = field_bound<F>(start);
  const unsigned long long ones = shl_(F(), 1, field_bound<F>(count)).bits - 1;
  const Word<F> mask = shl_(F(), ones, position);
  return Word<F>((base.bits & ~mask) | (shl_(F(), field, position).bits & mask));
}

PORTFIX_INSTRUCTION Register szext_(F, Register a, Register width) { return bfe_(F(), a, 0, amount_of<F>(width)); }

// The place of the highest bit that is no sign bit, or all ones.
PORTFIX_INSTRUCTION Register bfind_(F, Register a) {
  const Word<F> magnitude = a.as<Value<F>>() < Value<F>(0) ? ~a.bits : a.bits;
  if (!magnitude) return ~0u;
  const unsigned zeros = clz_(F(), magnitude);
  return PORTFIX_HAS(shiftamt) ? zeros : known<F::type().bits> - 1 - zeros;
}
