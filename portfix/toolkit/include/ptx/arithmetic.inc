
// A carry passes from one statement to the next, and between functions. So each thread keeps it in shared memory,
// and the compiler moves it into a register wherever it sees both ends.
__device__ __forceinline__ bool& carry_flag() {
  __shared__ bool flags[1024];
  return flags[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x];
}
PORTFIX_INSTRUCTION Register carried_sum(F, Word<F> a, Word<F> b, bool carry) {
  Word<F> part, sum;
  const bool first = __builtin_add_overflow(a, b, &part), second = __builtin_add_overflow(part, Word<F>(carry), &sum);
  if constexpr (PORTFIX_HAS(cc)) carry_flag() = first | second;
  return sum;
}

PORTFIX_INSTRUCTION Register add_(F, Register a, Register b) {
  if constexpr (!F::type().is_integer()) return real_sum(F(), a, b);
  else if constexpr (PORTFIX_HAS(sat)) return clamped<int>(0ll + a.as<int>() + b.as<int>());
  else return carried_sum(F(), a, b, false);
}
// As on NVIDIA's hardware, a subtraction leaves a carry where there is no borrow.
PORTFIX_INSTRUCTION Register sub_(F, Register a, Register b) {
  if constexpr (!F::type().is_integer()) return real_sum(F(), a, b.bits ^ signs_of<F>);
  else if constexpr (PORTFIX_HAS(sat)) return clamped<int>(0ll + a.as<int>() - b.as<int>());
  else return carried_sum(F(), a, ~b.bits, true);
}
PORTFIX_INSTRUCTION Register addc_(F, Register a, Register b) { return carried_sum(F(), a, b, carry_flag()); }
PORTFIX_INSTRUCTION Register subc_(F, Register a, Register b) { return carried_sum(F(), a, ~b.bits, carry_flag()); }

PORTFIX_INSTRUCTION Register mul_(F, Register a, Register b) {
  if constexpr (!F::type().is_integer()) return real_product(F(), a, b);
  else {
    const unsigned __int128 all = (unsigned __int128)a.as<Value<F>>() * (unsigned __int128)b.as<Value<F>>();
    if constexpr (PORTFIX_HAS(wide)) return (unsigned long long)all;
    else return Value<F>(PORTFIX_HAS(hi) ? all >> known<F::type().bits> : all);
  }
}
PORTFIX_INSTRUCTION Register mad_(F, Register a, Register b, Register c) {
  if constexpr (!F::type().is_integer()) return fma_(F(), a, b, c);
  else if constexpr (PORTFIX_HAS(wide)) return mul_(F(), a, b).bits + c.bits;
  else return add_(F(), mul_(F(), a, b), c);
}
PORTFIX_INSTRUCTION Register madc_(F, Register a, Register b, Register c) { return addc_(F(), mul_(F(), a, b), c); }
PORTFIX_INSTRUCTION Register mul24_(F, Register a, Register b) {
  const long long all = 1ll * (Value<F>(a.bits << 8) >> 8) * (Value<F>(b.bits << 8) >> 8);
  return Value<F>(PORTFIX_HAS(hi) ? all >> 16 : all);
}
PORTFIX_INSTRUCTION Register mad24_(F, Register a, Register b, Register c) { return add_(F(), mul24_(F(), a, b), c); }
PORTFIX_INSTRUCTION Register sad_(F, Register a, Register b, Register c) {
  return Value<F>(c.bits + (a.as<Value<F>>() < b.as<Value<F>>() ? b.bits - a.bits : a.bits - b.bits));
}

// NVIDIA's integer division gives all ones for a divisor of zero, and wraps round.
PORTFIX_INSTRUCTION Register div_(F, Register a, Register b) {
  if constexpr (!F::type().is_integer()) return on_reals<F>([](auto x, auto y) { return rounded_quotient<direction_of<F>>(x, y); }, a, b);
  else {
    const Value<F> x = a, y = b;
    return Value<F>(y == 0 ? -1 : y < Value<F>(0) && y == Value<F>(-1) ? 0 - a.bits : x / y);
  }
}
PORTFIX_INSTRUCTION Register rem_(F, Register a, Register b) {
  return Value<F>(b.as<Value<F>>() ? a.bits - div_(F(), a, b).bits * b.bits : -1);
}

PORTFIX_INSTRUCTION Register neg_(F, Register a) {
  if constexpr (F::type().is_integer()) return Value<F>(0 - a.bits);
  else return on_reals<F>([](auto x) { return -x; }, a);
}
PORTFIX_INSTRUCTION Register abs_(F, Register a) {
  if constexpr (F::type().is_integer()) return a.as<Value<F>>() < 0 ? neg_(F(), a) : a;
  else return on_reals<F>([](auto x) { return x; }, Register(a.bits & ~signs_of<F>));
}
PORTFIX_INSTRUCTION Register min_(F, Register a, Register b) {
  if constexpr (F::type().is_integer()) return a.as<Value<F>>() < b.as<Value<F>>() ? a : b;
  else return real_extreme<F, false>(a, b);
}
PORTFIX_INSTRUCTION Register max_(F, Register a, Register b) {
  if constexpr (F::type().is_integer()) return a.as<Value<F>>() < b.as<Value<F>>() ? b : a;
  else return real_extreme<F, true>(a, b);
}

// Part `at` of a register, with the sign of one of the instruction's types.
template <class F, int place> __device__ __forceinline__ long long part_of(unsigned long long bits, int at, int width) {
  const unsigned long long top = bits << (64 - (at + 1) * width);
  return known<F::type(place).kind> == 's' ? (long long)top >> (64 - width) : (long long)(top >> (64 - width));
}
PORTFIX_INSTRUCTION Register dp4a_(F, Register a, Register b, Register c) {
  unsigned sum = c;
  for (int at = 0; at < 4; ++at) sum += int(part_of<F, 0>(a.bits, at, 8)) * int(part_of<F, 1>(b.bits, at, 8));
  return sum;
}
PORTFIX_INSTRUCTION Register dp2a_(F, Register a, Register b, Register c) {
  unsigned sum = c;
  for (int at = 0; at < 2; ++at) sum += int(part_of<F, 0>(a.bits, at, 16)) * int(part_of<F, 1>(b.bits, at + 2 * PORTFIX_HAS(hi), 8));
  return sum;
}

template <class F> constexpr int outcomes_of =
    (F::has("lt") || F::has("lo") || F::has("ltu") ? if_less : 0) | (F::has("le") || F::has("ls") || F::has("leu") ? if_less | if_equal : 0) |
    (F::has("gt") || F::has("hi") || F::has("gtu") ? if_greater : 0) | (F::has("ge") || F::has("hs") || F::has("geu") ? if_greater | if_equal : 0) |
    (F::has("eq") || F::has("equ") ? if_equal : 0) | (F::has("ne") || F::has("neu") ? if_less | if_greater : 0) |
    (F::has("num") ? if_less | if_equal | if_greater : 0) |
    (F::has("ltu") || F::has("leu") || F::has("gtu") || F::has("geu") || F::has("equ") || F::has("neu") || F::has("nan") ? if_unordered : 0);

template <class F, int place> __device__ __forceinline__ bool compared(Register a, Register b, int element = 0) {
  if constexpr (F::type(place).is_integer()) return holds(outcomes_of<F>, a.as<Value<F, place>>(), b.as<Value<F, place>>());
  else return holds(outcomes_of<F>, real_in<F, place>(a, element), real_in<F, place>(b, element));
}
template <class F> __device__ __forceinline__ bool combined(bool result, bool other) {
  return PORTFIX_HAS(and) ? result && other : PORTFIX_HAS(or) ? result || other : PORTFIX_HAS(xor) ? result != other : result;
}
PORTFIX_INSTRUCTION Register setp_(F, Register a, Register b, Register c = 0) { return combined<F>(compared<F, 0>(a, b), c); }
// For `p|q`. The second is the opposite, or for a pair the result of its high half.
PORTFIX_INSTRUCTION Registers setp_both(F, Register a, Register b, Register c = 0) {
  return {setp_(F(), a, b, c), combined<F>(known<F::type().count> == 2 ? compared<F, 0>(a, b, 1) : !compared<F, 0>(a, b), c)};
}
PORTFIX_INSTRUCTION Register set_(F, Register a, Register b, Register c = 0) {
  constexpr Type type = F::type();
  constexpr bool is_pair = F::type(1).count == 2;
  const unsigned yes = type.is_integer() ? (is_pair ? 0xffff : ~0u) : type.bits == 32 ? 0x3f800000 : Format<F>::one;
  return (combined<F>(compared<F, 1>(a, b), c) ? yes : 0) | (is_pair && combined<F>(compared<F, 1>(a, b, 1), c) ? yes << 16 : 0);
}
PORTFIX_INSTRUCTION Register selp_(F, Register a, Register b, Register test) { return test.bits ? a : b; }
PORTFIX_INSTRUCTION Register slct_(F, Register a, Register b, Register test) {
  if constexpr (F::type(1).is_integer()) return test.as<int>() >= 0 ? a : b;
  else return real_in<F, 1>(test) >= 0 ? a : b;
}
