
template <char kind> struct Small { typedef HalfFormat type; };
template <> struct Small<'B'> { typedef BfloatFormat type; };
template <> struct Small<'4'> { typedef E4M3Format type; };
template <> struct Small<'5'> { typedef E5M2Format type; };
template <class F, int place = 0> using Format = typename Small<F::type(place).kind>::type;

__device__ __forceinline__ float flushed(float x, float least = 0x1p-126f) { return __builtin_fabsf(x) < least ? __builtin_copysignf(0, x) : x; }

// One element of an operand, as a float or a double.
template <class F, int place = 0> __device__ __forceinline__ auto real_in(Register a, int element = 0) {
  constexpr Type type = F::type(place);
  if constexpr (type.bits == 64) return PORTFIX_HAS(ftz) && PORTFIX_HAS(approx) && !(a.bits >> 52 & 0x7ff) ? a.as<double>() * 0 : a.as<double>();
  else {
    const float value = type.bits == 32 ? a.as<float>() : Format<F, place>::widen(Bits(a.bits >> element * type.bits));
    return PORTFIX_HAS(ftz) ? flushed(value, type.kind == 'f' && type.bits == 16 && place == 0 ? 0x1p-14f : 0x1p-126f) : value;
  }
}

// The bits of one element of the result.
template <class F, class Real> __device__ __forceinline__ unsigned long long real_out(Real value) {
  constexpr Type type = F::type();
  if (PORTFIX_HAS(sat)) value = value > 1 ? 1 : value > 0 ? value : 0;
  if (PORTFIX_HAS(relu) && value <= 0) value = 0;
  if constexpr (type.bits == 64) return same_bits<unsigned long long>(real_in<F>(double(value)));
  else if constexpr (type.bits == 32) return same_bits<unsigned>(PORTFIX_HAS(ftz) ? flushed(value) : float(value));
  else if constexpr (PORTFIX_HAS(satfinite)) return Format<F>::rounded(value, direction_of<F>, true);
  else {
    const Bits bits = Format<F>::narrow(value, direction_of<F>);
    return PORTFIX_HAS(ftz) && !F::type(1).kind && !(bits & Format<F>::infinity) ? bits & sign_bit : bits;
  }
}

template <class F, class Operation, class... Operands> __device__ __forceinline__ Register on_reals(Operation operation, Operands... operands) {
  const unsigned long long low = real_out<F>(operation(real_in<F>(operands)...));
  if constexpr (F::type().count == 1) return low;
  else return low | real_out<F>(operation(real_in<F>(operands, 1)...)) << 16;
}

// The hardware has these for halves, one or two at a time.
template <class F> constexpr bool is_plain_half = (F::has("f16") || F::has("f16x2")) && !F::has("ftz") && !F::has("sat") && !F::has("relu");
__device__ __forceinline__ Packed<_Float16, 2> halves_in(Register a) { return same_bits<Packed<_Float16, 2>>(a.as<unsigned>()); }

PORTFIX_INSTRUCTION Register real_sum(F, Register a, Register b) {
#pragma clang fp contract(off)
  if constexpr (is_plain_half<F>) return same_bits<unsigned>(halves_in(a) + halves_in(b));
  else return on_reals<F>([](auto x, auto y) { return rounded_sum<direction_of<F>>(x, y); }, a, b);
}
PORTFIX_INSTRUCTION Register real_product(F, Register a, Register b) {
#pragma clang fp contract(off)
  if constexpr (is_plain_half<F>) return same_bits<unsigned>(halves_in(a) * halves_in(b));
  else return on_reals<F>([](auto x, auto y) { return rounded_product<direction_of<F>>(x, y); }, a, b);
}
PORTFIX_INSTRUCTION Register fma_(F, Register a, Register b, Register c) {
  if constexpr (is_plain_half<F>) return same_bits<unsigned>(__builtin_elementwise_fma(halves_in(a), halves_in(b), halves_in(c)));
  else if constexpr (F::type().bits == 16) return on_reals<F>([](float x, float y, float z) { return fused_to_odd(x, y, z); }, a, b, c);
  else return on_reals<F>([](auto x, auto y, auto z) { return rounded_fma<direction_of<F>>(x, y, z); }, a, b, c);
}
template <class F> constexpr unsigned long long signs_of = F::type().count == 2 ? 0x80008000 : 1ull << (F::type().bits - 1);

template <class F, bool takes_larger> __device__ __forceinline__ Register real_extreme(Register a, Register b) {
  return on_reals<F>([](auto x, auto y) -> decltype(x) {
    if (is_nan(x) || is_nan(y)) return PORTFIX_HAS(NaN) ? x + y : is_nan(x) ? y : x;
    return (x == y ? __builtin_copysign(1, x) > 0 : x > y) == takes_larger ? x : y;
  }, a, b);
}

PORTFIX_INSTRUCTION Register copysign_(F, Register sign, Register size) { return (sign.bits & signs_of<F>) | (size.bits & ~signs_of<F>); }
PORTFIX_INSTRUCTION Register testp_(F, Register a) {
  const Value<F> x = a;
  return PORTFIX_HAS(finite) ? __builtin_isfinite(x) : PORTFIX_HAS(infinite) ? __builtin_isinf(x) != 0
         : PORTFIX_HAS(number) ? !is_nan(x) : PORTFIX_HAS(notanumber) ? is_nan(x)
         : PORTFIX_HAS(normal) ? __builtin_isnormal(x) || x == 0 : __builtin_isfinite(x) && !__builtin_isnormal(x) && x != 0;
}

// The approximate forms are at least as exact as NVIDIA's.
PORTFIX_INSTRUCTION Register rcp_(F, Register a) {
  if constexpr (PORTFIX_HAS(approx) && PORTFIX_HAS(ftz) && PORTFIX_HAS(f32)) return __builtin_amdgcn_rcpf(a);
  else return on_reals<F>([](auto x) { return rounded_quotient<direction_of<F>>(decltype(x)(1), x); }, a);
}
PORTFIX_INSTRUCTION Register sqrt_(F, Register a) { return on_reals<F>([](auto x) { return rounded_root<direction_of<F>>(x); }, a); }
PORTFIX_INSTRUCTION Register rsqrt_(F, Register a) {
  if constexpr (PORTFIX_HAS(f64)) return ::rsqrt(real_in<F>(a));
  else return on_reals<F>([](float x) { return ::rsqrtf(x); }, a);
}
PORTFIX_INSTRUCTION Register sin_(F, Register a) { return on_reals<F>([](float x) { return ::sinf(x); }, a); }
PORTFIX_INSTRUCTION Register cos_(F, Register a) { return on_reals<F>([](float x) { return ::cosf(x); }, a); }
PORTFIX_INSTRUCTION Register lg2_(F, Register a) { return on_reals<F>([](float x) { return __builtin_log2f(x); }, a); }
PORTFIX_INSTRUCTION Register ex2_(F, Register a) { return on_reals<F>([](float x) { return __builtin_exp2f(x); }, a); }
PORTFIX_INSTRUCTION Register tanh_(F, Register a) { return on_reals<F>([](float x) { return ::tanhf(x); }, a); }
