
template <class F>
constexpr int outcomes_of = []() -> int {
  if (F::has("lt") || F::has("lo")) return if_less;
  if (F::has("le") || F::has("ls")) return if_less | if_equal;
  if (F::has("gt") || F::has("hi")) return if_greater;
  if (F::has("ge") || F::has("hs")) return if_greater | if_equal;
  if (F::has("eq")) return if_equal;
  if (F::has("ne")) return if_less | if_greater;
  if (F::has("num")) return if_less | if_equal | if_greater;
  if (F::has("ltu")) return if_unordered | if_less;
  if (F::has("leu")) return if_unordered | if_less | if_equal;
  if (F::has("gtu")) return if_unordered | if_greater;
  if (F::has("geu")) return if_unordered | if_greater | if_equal;
  if (F::has("equ")) return if_unordered | if_equal;
  if (F::has("neu")) return if_unordered | if_less | if_greater;
  if (F::has("nan")) return if_unordered;
  return 0;
}();

template <class F, int place>
__device__ __forceinline__ bool compared(Register a, Register b, int element = 0) {
  if constexpr (F::type(place).is_integer()) {
    return holds(outcomes_of<F>, a.as<Value<F, place>>(), b.as<Value<F, place>>());
  } else {
    return holds(outcomes_of<F>, real_in<F, place>(a, element), real_in<F, place>(b, element));
  }
}

template <class F>
__device__ __forceinline__ bool combined(bool result, bool other) {
  if (PORTFIX_HAS(and)) return result && other;
  if (PORTFIX_HAS(or)) return result || other;
  if (PORTFIX_HAS(xor)) return result != other;
  return result;
}

PORTFIX_INSTRUCTION Register setp_(F, Register a, Register b, Register c = 0) {
  return combined<F>(compared<F, 0>(a, b), c);
}

// For `p|q`. The second is the opposite, or for a pair the result of its high half.
PORTFIX_INSTRUCTION Registers setp_both(F, Register a, Register b, Register c = 0) {
  const bool second = known<F::type().count> == 2 ? compared<F, 0>(a, b, 1) : !compared<F, 0>(a, b);
  return {setp_(F(), a, b, c), combined<F>(second, c)};
}

// What `set` gives for an element where the comparison holds: all ones, or 1.0.
template <class F>
constexpr unsigned truth_of = []() -> unsigned {
  if (F::type().is_integer()) return F::type(1).count == 2 ? 0xffff : ~0u;
  return F::type().bits == 32 ? 0x3f800000 : Format<F>::one;
}();

PORTFIX_INSTRUCTION Register set_(F, Register a, Register b, Register c = 0) {
  unsigned result = 0;
  if (combined<F>(compared<F, 1>(a, b), c)) result = truth_of<F>;
  if (known<F::type(1).count> == 2 && combined<F>(compared<F, 1>(a, b, 1), c)) result |= truth_of<F> << 16;
  return result;
}

PORTFIX_INSTRUCTION Register selp_(F, Register a, Register b, Register test) { return test.bits ? a : b; }

PORTFIX_INSTRUCTION Register slct_(F, Register a, Register b, Register test) {
  if constexpr (F::type(1).is_integer()) {
    return test.as<int>() >= 0 ? a : b;
  } else {
    return real_in<F, 1>(test) >= 0 ? a : b;
  }
}
