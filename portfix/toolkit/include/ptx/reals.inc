
template <char kind>
struct Small {
  typedef HalfFormat type;
};
template <>
struct Small<'B'> {
  typedef BfloatFormat type;
};
template <>
struct Small<'4'> {
  typedef E4M3Format type;
};
template <>
struct Small<'5'> {
  typedef E5M2Format type;
};
template <class F, int place = 0>
using Format = typename Small<F::type(place).kind>::type;

__device__ __forceinline__ float flushed(float x, float least = 0x1p-126f) {
  return __builtin_fabsf(x) < least ? __builtin_copysignf(0, x) : x;
}

// One element of an operand, as a float or a double.
template <class F, int place = 0>
__device__ __forceinline__ auto real_in(Register a, int element = 0) {
  constexpr Type type = F::type(place);
  if constexpr (type.bits == 64) {
    const bool is_subnormal = ((a.bits >> 52) & 0x7ff) == 0;
    if (PORTFIX_HAS(ftz) && PORTFIX_HAS(approx) && is_subnormal) return a.as<double>() * 0;
    return a.as<double>();
  } else {
    const float value =
        type.bits == 32 ? a.as<float>() : Format<F, place>::widen(Bits(a.bits >> (element * type.bits)));
    if (!PORTFIX_HAS(ftz)) return value;
    constexpr bool computes_in_halves = type.kind == 'f' && type.bits == 16 && place == 0;
    return flushed(value, computes_in_halves ? 0x1p-14f : 0x1p-126f);
  }
}

// The bits of one element of the result.
template <class F, class Real>
__device__ __forceinline__ unsigned long long real_out(Real value) {
  constexpr Type type = F::type();
  if (PORTFIX_HAS(sat) && value > 1) value = 1;
  if (PORTFIX_HAS(sat) && !(value > 0)) value = 0;  // A NaN too.
  if (PORTFIX_HAS(relu) && value <= 0) value = 0;
  if constexpr (type.bits == 64) {
    return same_bits<unsigned long long>(real_in<F>(double(value)));
  } else if constexpr (type.bits == 32) {
    return same_bits<unsigned>(PORTFIX_HAS(ftz) ? flushed(value) : float(value));
  } else if constexpr (type.bits == 8) {
    return Format<F>::narrow(value, true);
  } else if constexpr (PORTFIX_HAS(satfinite)) {
    const Bits bits = Format<F>::narrow(value, direction_of<F>);
    return bits - (sign_of_infinity<Format<F>>(bits) != 0);
  } else {
    constexpr bool flushes = F::has("ftz") && !F::type(1).kind;  // A conversion flushes only floats.
    const Bits bits = Format<F>::narrow(value, direction_of<F>);
    const bool is_subnormal = !(bits & Format<F>::infinity);
    return flushes && is_subnormal ? bits & sign_bit : bits;
  }
}

template <class F, class Operation, class... Operands>
__device__ __forceinline__ Register on_reals(Operation operation, Operands... operands) {
  unsigned long long bits = real_out<F>(operation(real_in<F>(operands)...));
  if constexpr (F::type().count == 2) bits |= real_out<F>(operation(real_in<F>(operands, 1)...)) << 16;
  return bits;
}

// The arithmetic of one or of two numbers of 16 bits.
template <class F, int count = F::type().count>
struct Short : Arithmetic<Format<F>> {};
template <class F>
struct Short<F, 2> : PairArithmetic<Format<F>> {};

template <class F, class Operation, class... Operands>
__device__ __forceinline__ Register on_shorts(Operation operation, Operands... operands) {
  const auto if_flushed = [](Word<F> x) -> Word<F> { return PORTFIX_HAS(ftz) ? PairBits<Format<F>>::flushed(x) : x; };
  Word<F> result = operation(if_flushed(operands)...);
  if (PORTFIX_HAS(sat)) result = Short<F>::saturated(result);
  if (PORTFIX_HAS(relu)) result = Short<F>::rectified(result);
  return if_flushed(result);
}

// `ftz` also takes a result of a * b + c that becomes a normal half only by the coarse steps of subnormal ones.
template <class F>
__device__ __forceinline__ Register without_tiny(Word<F> result, Register a, Register b, Register c) {
  for (int at = 0; PORTFIX_HAS(ftz) && at < F::type().count; ++at) {
    const float exact = __builtin_fmaf(real_in<F>(a, at), real_in<F>(b, at), real_in<F>(c, at));
    if (__builtin_fabsf(exact) < 0x1.ffep-15f) result &= ~(0x7fff << 16 * at);
  }
  return result;
}

// The hardware has these for halves, one or two at a time.
template <class F>
constexpr bool is_plain_half =
    F::type().kind == 'f' && F::type().bits == 16 && !F::has("ftz") && !F::has("sat") && !F::has("relu");

__device__ __forceinline__ Packed<_Float16, 2> halves_in(Register a) {
  return same_bits<Packed<_Float16, 2>>(a.as<unsigned>());
}

// Where a form has two types, such as `add.f32.f16`, all sources but the last have the narrower.
template <class F>
__device__ __forceinline__ Register in_result_type(Register a) {
  if constexpr (F::type(1).kind != 0) {
    return real_in<F, 1>(a);
  } else {
    return a;
  }
}

PORTFIX_INSTRUCTION Register real_sum(F, Register a, Register b) {
#pragma clang fp contract(off)
  if constexpr (is_plain_half<F>) {
    return same_bits<unsigned>(halves_in(a) + halves_in(b));
  } else if constexpr (F::type().bits == 16) {
    return on_shorts<F>(Short<F>::sum, a, b);
  } else {
    return on_reals<F>([](auto x, auto y) { return rounded_sum<direction_of<F>>(x, y); }, in_result_type<F>(a), b);
  }
}

PORTFIX_INSTRUCTION Register real_product(F, Register a, Register b) {
#pragma clang fp contract(off)
  if constexpr (is_plain_half<F>) {
    return same_bits<unsigned>(halves_in(a) * halves_in(b));
  } else if constexpr (F::type().bits == 16) {
    return without_tiny<F>(on_shorts<F>(Short<F>::product, a, b), a, b, 0);
  } else {
    return on_reals<F>([](auto x, auto y) { return rounded_product<direction_of<F>>(x, y); }, a, b);
  }
}

PORTFIX_INSTRUCTION Register fma_(F, Register a, Register b, Register c) {
  if constexpr (is_plain_half<F>) {
    return same_bits<unsigned>(__builtin_elementwise_fma(halves_in(a), halves_in(b), halves_in(c)));
  } else if constexpr (F::type().bits == 16) {
    return without_tiny<F>(on_shorts<F>(Short<F>::fused, a, b, c), a, b, c);
  } else {
    const auto fused = [](auto x, auto y, auto z) { return rounded_fma<direction_of<F>>(x, y, z); };
    return on_reals<F>(fused, in_result_type<F>(a), in_result_type<F>(b), c);
  }
}

template <class F>
constexpr unsigned long long signs_of = F::type().count == 2 ? 0x80008000 : 1ull << (F::type().bits - 1);

template <class F, bool takes_larger>
__device__ __forceinline__ Register real_extreme(Register a, Register b) {
  if constexpr (F::type().bits == 16 && PORTFIX_HAS(NaN)) {
    return on_shorts<F>(takes_larger ? Short<F>::larger_nan : Short<F>::smaller_nan, a, b);
  } else if constexpr (F::type().bits == 16) {
    return on_shorts<F>(takes_larger ? Short<F>::larger : Short<F>::smaller, a, b);
  } else {
    // Numbers are in the order of their bits as integers, unless both are negative. So -0 is below +0.
    typedef typename Native<'s', F::type().bits>::type Signed;
    const auto x = real_in<F>(a);
    const auto y = real_in<F>(b);
    const Signed x_bits = same_bits<Signed>(x);
    const Signed y_bits = same_bits<Signed>(y);
    const bool is_larger = (x_bits > y_bits) != ((x_bits & y_bits) < 0);
    const bool x_is_nan = is_nan(x);
    const bool y_is_nan = is_nan(y);
    const bool takes_x = !x_is_nan & (y_is_nan | (is_larger == takes_larger));
    const auto chosen = takes_x ? x : y;
    return PORTFIX_HAS(NaN) && (x_is_nan | y_is_nan) ? x + y : chosen;
  }
}

PORTFIX_INSTRUCTION Register copysign_(F, Register sign, Register size) {
  return (sign.bits & signs_of<F>) | (size.bits & ~signs_of<F>);
}

PORTFIX_INSTRUCTION Register testp_(F, Register a) {
  const Value<F> x = a;
  const bool is_finite = __builtin_isfinite(x);
  const bool is_normal = __builtin_isnormal(x) || x == 0;
  if (PORTFIX_HAS(finite)) return is_finite;
  if (PORTFIX_HAS(infinite)) return __builtin_isinf(x) != 0;
  if (PORTFIX_HAS(number)) return !is_nan(x);
  if (PORTFIX_HAS(notanumber)) return is_nan(x);
  if (PORTFIX_HAS(normal)) return is_normal;
  return is_finite && !is_normal;
}

// The approximate forms are at least as exact as NVIDIA's.
PORTFIX_INSTRUCTION Register rcp_(F, Register a) {
  if constexpr (PORTFIX_HAS(approx) && PORTFIX_HAS(ftz) && PORTFIX_HAS(f32)) {
    return __builtin_amdgcn_rcpf(a);
  } else {
    return on_reals<F>([](auto x) { return rounded_quotient<direction_of<F>>(decltype(x)(1), x); }, a);
  }
}

PORTFIX_INSTRUCTION Register sqrt_(F, Register a) {
  return on_reals<F>([](auto x) { return rounded_root<direction_of<F>>(x); }, a);
}

PORTFIX_INSTRUCTION Register rsqrt_(F, Register a) {
  if constexpr (PORTFIX_HAS(f64)) {
    return ::rsqrt(real_in<F>(a));
  } else {
    return on_reals<F>([](float x) { return ::rsqrtf(x); }, a);
  }
}

PORTFIX_INSTRUCTION Register sin_(F, Register a) {
  return on_reals<F>([](float x) { return ::__sinf(x); }, a);
}

PORTFIX_INSTRUCTION Register cos_(F, Register a) {
  return on_reals<F>([](float x) { return ::__cosf(x); }, a);
}

PORTFIX_INSTRUCTION Register lg2_(F, Register a) {
  return on_reals<F>([](float x) { return __builtin_log2f(x); }, a);
}

PORTFIX_INSTRUCTION Register ex2_(F, Register a) {
  return on_reals<F>([](float x) { return __builtin_exp2f(x); }, a);
}

PORTFIX_INSTRUCTION Register tanh_(F, Register a) {
  return on_reals<F>([](float x) { return ::tanhf(x); }, a);
}
