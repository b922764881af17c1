
// A carry passes from one statement to the next, and between functions. So each thread keeps it in shared memory,
// and the compiler moves it into a register wherever it sees both ends.
__device__ __forceinline__ bool& carry_flag() {
  __shared__ bool flags[1024];
  return flags[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x];
}

PORTFIX_INSTRUCTION Register carried_sum(F, Word<F> a, Word<F> b, bool carry) {
  const Word<F> sum = a + b + carry;
  // Not by `__builtin_add_overflow`: clang 22 gets its carry wrong where an operand is itself a sum.
  const Word<F> carry_of_each_bit = (a & b) | ((a | b) & ~sum);
  if constexpr (PORTFIX_HAS(cc)) carry_flag() = carry_of_each_bit >> (8 * sizeof(sum) - 1);
  return sum;
}

PORTFIX_INSTRUCTION Register add_(F, Register a, Register b) {
  if constexpr (!F::type().is_integer()) {
    return real_sum(F(), a, b);
  } else if constexpr (PORTFIX_HAS(sat)) {
    return clamped<int>((long long)a.as<int>() + b.as<int>());
  } else {
    return carried_sum(F(), a, b, false);
  }
}

// As on NVIDIA's hardware, a subtraction leaves a carry where there is no borrow.
PORTFIX_INSTRUCTION Register sub_(F, Register a, Register b) {
  if constexpr (!F::type().is_integer()) {
    return real_sum(F(), a, b.bits ^ signs_of<F>);
  } else if constexpr (PORTFIX_HAS(sat)) {
    return clamped<int>((long long)a.as<int>() - b.as<int>());
  } else {
    return carried_sum(F(), a, ~b.bits, true);
  }
}

PORTFIX_INSTRUCTION Register addc_(F, Register a, Register b) { return carried_sum(F(), a, b, carry_flag()); }
PORTFIX_INSTRUCTION Register subc_(F, Register a, Register b) { return carried_sum(F(), a, ~b.bits, carry_flag()); }

PORTFIX_INSTRUCTION Register mul_(F, Register a, Register b) {
  if constexpr (!F::type().is_integer()) {
    return real_product(F(), a, b);
  } else {
    const unsigned __int128 all = (unsigned __int128)a.as<Value<F>>() * (unsigned __int128)b.as<Value<F>>();
    if (PORTFIX_HAS(wide)) return (unsigned long long)all;
    if (PORTFIX_HAS(hi)) return Value<F>(all >> known<F::type().bits>);
    return Value<F>(all);
  }
}

PORTFIX_INSTRUCTION Register mad_(F, Register a, Register b, Register c) {
  if constexpr (!F::type().is_integer()) {
    return fma_(F(), a, b, c);
  } else if constexpr (PORTFIX_HAS(wide)) {
    return mul_(F(), a, b).bits + c.bits;
  } else {
    return add_(F(), mul_(F(), a, b), c);
  }
}

PORTFIX_INSTRUCTION Register madc_(F, Register a, Register b, Register c) { return addc_(F(), mul_(F(), a, b), c); }

PORTFIX_INSTRUCTION Register mul24_(F, Register a, Register b) {
  const long long x = Value<F>(a.bits << 8) >> 8;
  const long long y = Value<F>(b.bits << 8) >> 8;
  return Value<F>(PORTFIX_HAS(hi) ? (x * y) >> 16 : x * y);
}

PORTFIX_INSTRUCTION Register mad24_(F, Register a, Register b, Register c) { return add_(F(), mul24_(F(), a, b), c); }

PORTFIX_INSTRUCTION Register sad_(F, Register a, Register b, Register c) {
  const unsigned long long distance = a.as<Value<F>>() < b.as<Value<F>>() ? b.bits - a.bits : a.bits - b.bits;
  return Value<F>(c.bits + distance);
}

// NVIDIA's integer division gives all ones for a divisor of zero, and wraps round.
PORTFIX_INSTRUCTION Register div_(F, Register a, Register b) {
  if constexpr (!F::type().is_integer()) {
    return on_reals<F>([](auto x, auto y) { return rounded_quotient<direction_of<F>>(x, y); }, a, b);
  } else {
    const Value<F> dividend = a;
    const Value<F> divisor = b;
    if (divisor == 0) return Value<F>(-1);
    if (known<F::type().kind> == 's' && divisor == Value<F>(-1)) return Value<F>(0 - a.bits);
    return Value<F>(dividend / divisor);
  }
}

PORTFIX_INSTRUCTION Register rem_(F, Register a, Register b) {
  if (b.as<Value<F>>() == 0) return Value<F>(-1);
  return Value<F>(a.bits - div_(F(), a, b).bits * b.bits);
}

PORTFIX_INSTRUCTION Register neg_(F, Register a) {
  if constexpr (F::type().is_integer()) {
    return Value<F>(0 - a.bits);
  } else {
    return on_reals<F>([](auto x) { return -x; }, a);
  }
}

PORTFIX_INSTRUCTION Register abs_(F, Register a) {
  if constexpr (F::type().is_integer()) {
    return a.as<Value<F>>() < 0 ? neg_(F(), a) : a;
  } else {
    return on_reals<F>([](auto x) { return x; }, Register(a.bits & ~signs_of<F>));
  }
}

PORTFIX_INSTRUCTION Register min_(F, Register a, Register b) {
  if constexpr (F::type().is_integer()) {
    return a.as<Value<F>>() < b.as<Value<F>>() ? a : b;
  } else {
    return real_extreme<F, false>(a, b);
  }
}

PORTFIX_INSTRUCTION Register max_(F, Register a, Register b) {
  if constexpr (F::type().is_integer()) {
    return a.as<Value<F>>() < b.as<Value<F>>() ? b : a;
  } else {
    return real_extreme<F, true>(a, b);
  }
}

// Part `at` of a register, with the sign of one of the instruction's types.
template <class F, int place>
__device__ __forceinline__ long long part_of(unsigned long long bits, int at, int width) {
  const unsigned long long top = bits << (64 - (at + 1) * width);
  if (known<F::type(place).kind> == 's') return (long long)top >> (64 - width);
  return top >> (64 - width);
}

PORTFIX_INSTRUCTION Register dp4a_(F, Register a, Register b, Register c) {
  unsigned sum = c;
  for (int at = 0; at < 4; ++at) sum += int(part_of<F, 0>(a.bits, at, 8)) * int(part_of<F, 1>(b.bits, at, 8));
  return sum;
}

PORTFIX_INSTRUCTION Register dp2a_(F, Register a, Register b, Register c) {
  const int first = PORTFIX_HAS(hi) ? 2 : 0;
  unsigned sum = c;
  for (int at = 0; at < 2; ++at) sum += int(part_of<F, 0>(a.bits, at, 16)) * int(part_of<F, 1>(b.bits, first + at, 8));
  return sum;
}
