// A floating-point type of 16 bits, its pair, and their functions. It is read once for half and once for bfloat16.
#define PORTFIX_FUNCTION __host__ __device__ inline __attribute__((always_inline))
#define PORTFIX_MATH portfix::formats::Arithmetic<PORTFIX_FORMAT>
#define PORTFIX_EACH_INTEGER(X) X(short) X(unsigned short) X(int) X(unsigned) X(long) X(unsigned long) X(long long) X(unsigned long long)

struct PORTFIX_OTHER;
struct alignas(2) PORTFIX_RAW { unsigned short x; };
struct alignas(4) PORTFIX_RAW_TWO { unsigned short x, y; };

struct alignas(2) PORTFIX_ONE {
  PORTFIX_ONE() = default;
  PORTFIX_FUNCTION constexpr PORTFIX_ONE(const PORTFIX_RAW& raw) : __x(raw.x) {}
  PORTFIX_FUNCTION PORTFIX_ONE& operator=(const PORTFIX_RAW& raw) { return __x = raw.x, *this; }
  PORTFIX_FUNCTION void operator=(const volatile PORTFIX_RAW& raw) volatile { __x = raw.x; }
  PORTFIX_FUNCTION void operator=(const PORTFIX_RAW& raw) volatile { __x = raw.x; }
  PORTFIX_FUNCTION operator PORTFIX_RAW() const { return {__x}; }
  PORTFIX_FUNCTION operator PORTFIX_RAW() const volatile { return {__x}; }
#ifdef PORTFIX_CONVERTS
  template <class Other, class = typename std::enable_if<std::is_same<Other, PORTFIX_OTHER>::value>::type>
  PORTFIX_FUNCTION explicit PORTFIX_ONE(Other value) : PORTFIX_ONE(float(value)) {}
#define PORTFIX_FROM(T)                                                                                      \
  PORTFIX_FUNCTION PORTFIX_ONE(T value) : __x(PORTFIX_FORMAT::narrow(portfix::formats::to_odd_float(value))) {} \
  PORTFIX_FUNCTION PORTFIX_ONE& operator=(T value) { return *this = PORTFIX_ONE(value); }
#define PORTFIX_TO(T) \
  PORTFIX_FUNCTION operator T() const { return portfix::formats::to_integer<T>(PORTFIX_FORMAT::widen(__x), portfix::formats::to_zero); }
  PORTFIX_FROM(float) PORTFIX_FROM(double) PORTFIX_EACH_INTEGER(PORTFIX_FROM)
  PORTFIX_TO(char) PORTFIX_TO(signed char) PORTFIX_TO(unsigned char) PORTFIX_EACH_INTEGER(PORTFIX_TO)
  PORTFIX_FUNCTION operator float() const { return PORTFIX_FORMAT::widen(__x); }
  PORTFIX_FUNCTION constexpr operator bool() const { return (__x & 0x7fff) != 0; }
#undef PORTFIX_FROM
#undef PORTFIX_TO
#endif
  unsigned short __x;
};

struct alignas(4) PORTFIX_TWO {
  PORTFIX_ONE x, y;
  PORTFIX_TWO() = default;
  PORTFIX_FUNCTION constexpr PORTFIX_TWO(const PORTFIX_ONE& low, const PORTFIX_ONE& high) : x(low), y(high) {}
  PORTFIX_FUNCTION PORTFIX_TWO(const PORTFIX_RAW_TWO& raw) : x(PORTFIX_RAW{raw.x}), y(PORTFIX_RAW{raw.y}) {}
  PORTFIX_FUNCTION operator PORTFIX_RAW_TWO() const { return {x.__x, y.__x}; }
};

// Conversions
#define PORTFIX_BITS(...) PORTFIX_ONE(PORTFIX_RAW{static_cast<unsigned short>(__VA_ARGS__)})
#define PORTFIX_WIDE(value) PORTFIX_FORMAT::widen((value).__x)
#define PORTFIX_NARROW(value, direction) PORTFIX_BITS(PORTFIX_FORMAT::narrow(portfix::formats::to_odd_float(value), portfix::formats::direction))
#define PORTFIX_WITH_INTEGER(word, T, to, direction)                                                                   \
  PORTFIX_FUNCTION T PORTFIX_NAMED(__, 2##word##to)(PORTFIX_ONE a) { return portfix::formats::to_integer<T>(PORTFIX_WIDE(a), portfix::formats::direction); } \
  PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__##word##2, to)(T a) { return PORTFIX_NARROW(a, direction); }
#define PORTFIX_ROUNDING(to, direction)                                                                                \
  PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__float2, to)(float a) { return PORTFIX_NARROW(a, direction); }           \
  PORTFIX_WITH_INTEGER(short, short, to, direction) PORTFIX_WITH_INTEGER(ushort, unsigned short, to, direction)        \
  PORTFIX_WITH_INTEGER(int, int, to, direction) PORTFIX_WITH_INTEGER(uint, unsigned, to, direction)                    \
  PORTFIX_WITH_INTEGER(ll, long long, to, direction) PORTFIX_WITH_INTEGER(ull, unsigned long long, to, direction)
PORTFIX_ROUNDING(_rn, to_nearest)
PORTFIX_ROUNDING(_ru, upward)
PORTFIX_ROUNDING(_rd, downward)
PORTFIX_ROUNDING(_rz, to_zero)
PORTFIX_WITH_INTEGER(char, signed char, _rz, to_zero)
PORTFIX_WITH_INTEGER(uchar, unsigned char, _rz, to_zero)
PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__float2, )(float a) { return PORTFIX_NARROW(a, to_nearest); }
PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__double2, )(double a) { return PORTFIX_NARROW(a, to_nearest); }
PORTFIX_FUNCTION float PORTFIX_NAMED(__, 2float)(PORTFIX_ONE a) { return PORTFIX_WIDE(a); }
PORTFIX_FUNCTION short PORTFIX_NAMED(__, _as_short)(PORTFIX_ONE a) { return a.__x; }
PORTFIX_FUNCTION unsigned short PORTFIX_NAMED(__, _as_ushort)(PORTFIX_ONE a) { return a.__x; }
PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__short_as_, )(short a) { return PORTFIX_BITS(a); }
PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__ushort_as_, )(unsigned short a) { return PORTFIX_BITS(a); }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(make_, 2)(PORTFIX_ONE a, PORTFIX_ONE b) { return {a, b}; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__halves2, 2)(PORTFIX_ONE a, PORTFIX_ONE b) { return {a, b}; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__floats2, 2_rn)(float a, float b) { return {PORTFIX_NARROW(a, to_nearest), PORTFIX_NARROW(b, to_nearest)}; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__float2, 2_rn)(float a) { return PORTFIX_NAMED(__floats2, 2_rn)(a, a); }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__float22, 2_rn)(float2 a) { return PORTFIX_NAMED(__floats2, 2_rn)(a.x, a.y); }
PORTFIX_FUNCTION float2 PORTFIX_NAMED(__, 22float2)(PORTFIX_TWO a) { return {PORTFIX_WIDE(a.x), PORTFIX_WIDE(a.y)}; }
PORTFIX_FUNCTION float __low2float(PORTFIX_TWO a) { return PORTFIX_WIDE(a.x); }
PORTFIX_FUNCTION float __high2float(PORTFIX_TWO a) { return PORTFIX_WIDE(a.y); }
PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__low2, )(PORTFIX_TWO a) { return a.x; }
PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__high2, )(PORTFIX_TWO a) { return a.y; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__low2, 2)(PORTFIX_TWO a) { return {a.x, a.x}; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__high2, 2)(PORTFIX_TWO a) { return {a.y, a.y}; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__lows2, 2)(PORTFIX_TWO a, PORTFIX_TWO b) { return {a.x, b.x}; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__highs2, 2)(PORTFIX_TWO a, PORTFIX_TWO b) { return {a.y, b.y}; }
PORTFIX_FUNCTION PORTFIX_TWO __lowhigh2highlow(PORTFIX_TWO a) { return {a.y, a.x}; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_DOUBLED(PORTFIX_ONE a) { return {a, a}; }

// Arithmetic. Each macro defines a function of single numbers, and one of pairs.
#define PORTFIX_UNARY(name, pair_name, ...)                                      \
  PORTFIX_FUNCTION PORTFIX_ONE name(PORTFIX_ONE a) { return __VA_ARGS__; }       \
  PORTFIX_FUNCTION PORTFIX_TWO pair_name(PORTFIX_TWO a) { return {name(a.x), name(a.y)}; }
#define PORTFIX_BINARY(name, pair_name, ...)                                                   \
  PORTFIX_FUNCTION PORTFIX_ONE name(PORTFIX_ONE a, PORTFIX_ONE b) { return __VA_ARGS__; }      \
  PORTFIX_FUNCTION PORTFIX_TWO pair_name(PORTFIX_TWO a, PORTFIX_TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define PORTFIX_TERNARY(name, pair_name, operation)                                                                    \
  PORTFIX_FUNCTION PORTFIX_ONE name(PORTFIX_ONE a, PORTFIX_ONE b, PORTFIX_ONE c) { return PORTFIX_BITS(PORTFIX_MATH::operation(a.__x, b.__x, c.__x)); } \
  PORTFIX_FUNCTION PORTFIX_TWO pair_name(PORTFIX_TWO a, PORTFIX_TWO b, PORTFIX_TWO c) { return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)}; }
#define PORTFIX_ON_BITS(name, pair_name, operation) PORTFIX_BINARY(name, pair_name, PORTFIX_BITS(PORTFIX_MATH::operation(a.__x, b.__x)))
#define PORTFIX_FORMS(name, operation)            \
  PORTFIX_ON_BITS(name##_rn, name##2_rn, operation) PORTFIX_ON_BITS(name##_sat, name##2_sat, operation##_sat)
PORTFIX_FORMS(__hadd, sum)
PORTFIX_FORMS(__hsub, difference)
PORTFIX_FORMS(__hmul, product)
#ifdef PORTFIX_IS_NATIVE
#define PORTFIX_AS(Native, value) portfix::formats::same_bits<Native>(value)
typedef _Float16 __attribute__((ext_vector_type(2))) portfix_halves;
#define PORTFIX_NATIVE(name, T, Native, symbol) \
  PORTFIX_FUNCTION T name(T a, T b) { return PORTFIX_AS(T, Native(PORTFIX_AS(Native, a) symbol PORTFIX_AS(Native, b))); }
#define PORTFIX_NATIVES(suffix, T, Native)                                                                             \
  PORTFIX_NATIVE(__hadd##suffix, T, Native, +) PORTFIX_NATIVE(__hsub##suffix, T, Native, -) PORTFIX_NATIVE(__hmul##suffix, T, Native, *) \
  PORTFIX_FUNCTION T __hfma##suffix(T a, T b, T c) {                                                                   \
    return PORTFIX_AS(T, __builtin_elementwise_fma(PORTFIX_AS(Native, a), PORTFIX_AS(Native, b), PORTFIX_AS(Native, c))); \
  }
PORTFIX_NATIVES(, __half, _Float16)
PORTFIX_NATIVES(2, __half2, portfix_halves)
#else
PORTFIX_ON_BITS(__hadd, __hadd2, sum)
PORTFIX_ON_BITS(__hsub, __hsub2, difference)
PORTFIX_ON_BITS(__hmul, __hmul2, product)
PORTFIX_TERNARY(__hfma, __hfma2, fused)
#endif
PORTFIX_TERNARY(__hfma_sat, __hfma2_sat, fused_sat)
PORTFIX_TERNARY(__hfma_relu, __hfma2_relu, fused_relu)
PORTFIX_ON_BITS(__hmax, __hmax2, larger)
PORTFIX_ON_BITS(__hmin, __hmin2, smaller)
PORTFIX_ON_BITS(__hmax_nan, __hmax2_nan, larger_nan)
PORTFIX_ON_BITS(__hmin_nan, __hmin2_nan, smaller_nan)
PORTFIX_BINARY(__hdiv, __h2div, PORTFIX_NARROW(PORTFIX_WIDE(a) / PORTFIX_WIDE(b), to_nearest))
PORTFIX_UNARY(__habs, __habs2, PORTFIX_BITS(a.__x & 0x7fff))
PORTFIX_UNARY(__hneg, __hneg2, PORTFIX_BITS(a.__x ^ 0x8000))
PORTFIX_FUNCTION PORTFIX_TWO __hcmadd(PORTFIX_TWO a, PORTFIX_TWO b, PORTFIX_TWO c) {
  using portfix::formats::same_bits;
  return same_bits<PORTFIX_TWO>(PORTFIX_MATH::complex_fused(same_bits<unsigned>(a), same_bits<unsigned>(b), same_bits<unsigned>(c)));
}

// Comparisons. The `u` forms also hold where an operand is a NaN.
#define PORTFIX_TRUTH(test) PORTFIX_BITS(test ? PORTFIX_FORMAT::one : 0u)
#define PORTFIX_COMPARISON(word, outcomes)                                                                             \
  PORTFIX_FUNCTION bool __h##word(PORTFIX_ONE a, PORTFIX_ONE b) { using namespace portfix::formats; return holds(outcomes, PORTFIX_WIDE(a), PORTFIX_WIDE(b)); } \
  PORTFIX_FUNCTION bool __hb##word##2(PORTFIX_TWO a, PORTFIX_TWO b) { return __h##word(a.x, b.x) && __h##word(a.y, b.y); } \
  PORTFIX_FUNCTION PORTFIX_TWO __h##word##2(PORTFIX_TWO a, PORTFIX_TWO b) { return {PORTFIX_TRUTH(__h##word(a.x, b.x)), PORTFIX_TRUTH(__h##word(a.y, b.y))}; } \
  PORTFIX_FUNCTION unsigned __h##word##2_mask(PORTFIX_TWO a, PORTFIX_TWO b) { return __h##word(a.x, b.x) * 0xffffu + __h##word(a.y, b.y) * 0xffff0000u; }
#define PORTFIX_COMPARISONS(word, outcomes) PORTFIX_COMPARISON(word, outcomes) PORTFIX_COMPARISON(word##u, outcomes | if_unordered)
PORTFIX_COMPARISONS(eq, if_equal)
PORTFIX_COMPARISONS(ne, if_less | if_greater)
PORTFIX_COMPARISONS(lt, if_less)
PORTFIX_COMPARISONS(le, if_less | if_equal)
PORTFIX_COMPARISONS(gt, if_greater)
PORTFIX_COMPARISONS(ge, if_greater | if_equal)
PORTFIX_FUNCTION bool __hisnan(PORTFIX_ONE a) { return !PORTFIX_MATH::is_number(a.__x); }
PORTFIX_FUNCTION PORTFIX_TWO __hisnan2(PORTFIX_TWO a) { return {PORTFIX_TRUTH(__hisnan(a.x)), PORTFIX_TRUTH(__hisnan(a.y))}; }
PORTFIX_FUNCTION int __hisinf(PORTFIX_ONE a) { return (a.__x & 0x7fffu) != PORTFIX_FORMAT::infinity ? 0 : a.__x >> 15 ? -1 : 1; }

#define PORTFIX_SYMBOL(T, symbol, function)                                                         \
  PORTFIX_FUNCTION T operator symbol(const T& a, const T& b) { return function(a, b); }             \
  PORTFIX_FUNCTION T& operator symbol##=(T& a, const T& b) { return a = function(a, b); }
#define PORTFIX_STEP(T, symbol, function, unit)                                                     \
  PORTFIX_FUNCTION T& operator symbol(T& a) { return a = function(a, unit); }                       \
  PORTFIX_FUNCTION T operator symbol(T& a, int) { const T old = a; return symbol a, old; }
#define PORTFIX_TEST(T, symbol, function) PORTFIX_FUNCTION bool operator symbol(const T& a, const T& b) { return function(a, b); }
#define PORTFIX_SYMBOLS(T, two, test, divide, unit)                                                                    \
  PORTFIX_SYMBOL(T, +, __hadd##two) PORTFIX_SYMBOL(T, -, __hsub##two) PORTFIX_SYMBOL(T, *, __hmul##two) PORTFIX_SYMBOL(T, /, divide) \
  PORTFIX_STEP(T, ++, __hadd##two, unit) PORTFIX_STEP(T, --, __hsub##two, unit)                                        \
  PORTFIX_TEST(T, ==, test##eq##two) PORTFIX_TEST(T, !=, test##neu##two) PORTFIX_TEST(T, <, test##lt##two)             \
  PORTFIX_TEST(T, <=, test##le##two) PORTFIX_TEST(T, >, test##gt##two) PORTFIX_TEST(T, >=, test##ge##two)              \
  PORTFIX_FUNCTION T operator+(const T& a) { return a; }                                                               \
  PORTFIX_FUNCTION T operator-(const T& a) { return __hneg##two(a); }
#ifdef PORTFIX_HAS_OPERATORS
PORTFIX_SYMBOLS(PORTFIX_ONE, , __h, __hdiv, PORTFIX_TRUTH(true))
#endif
#ifdef PORTFIX_HAS_PAIR_OPERATORS
PORTFIX_SYMBOLS(PORTFIX_TWO, 2, __hb, __h2div, PORTFIX_DOUBLED(PORTFIX_TRUTH(true)))
#endif

#ifdef __HIP__
#undef PORTFIX_FUNCTION
#define PORTFIX_FUNCTION __device__ inline __attribute__((always_inline))
#define PORTFIX_AS_FLOAT(word, function) PORTFIX_UNARY(h##word, h2##word, PORTFIX_NARROW(function(PORTFIX_WIDE(a)), to_nearest))
PORTFIX_AS_FLOAT(trunc, truncf) PORTFIX_AS_FLOAT(ceil, ceilf) PORTFIX_AS_FLOAT(floor, floorf) PORTFIX_AS_FLOAT(rint, rintf)
PORTFIX_AS_FLOAT(sqrt, sqrtf) PORTFIX_AS_FLOAT(rsqrt, rsqrtf) PORTFIX_AS_FLOAT(rcp, 1.f /) PORTFIX_AS_FLOAT(sin, sinf)
PORTFIX_AS_FLOAT(cos, cosf) PORTFIX_AS_FLOAT(log, logf) PORTFIX_AS_FLOAT(log2, log2f) PORTFIX_AS_FLOAT(log10, log10f)
PORTFIX_AS_FLOAT(exp, expf) PORTFIX_AS_FLOAT(exp2, exp2f) PORTFIX_AS_FLOAT(exp10, exp10f)
PORTFIX_AS_FLOAT(tanh, tanhf) PORTFIX_AS_FLOAT(tanh_approx, tanhf)

// As templates, they give way to a project's own. LLVM 19 loses the result of the strong exchange on 16 bits.
#define PORTFIX_MEMORY(T, Word, add)                                                                                   \
  template <class = void> __device__ T __ldg(const T* from) { return *from; }                                          \
  template <class = void> __device__ T atomicAdd(T* to, T value) {                                                     \
    using portfix::formats::same_bits;                                                                                 \
    Word seen = __hip_atomic_load((Word*)to, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);                              \
    while (!__hip_atomic_compare_exchange_weak((Word*)to, &seen, same_bits<Word>(add(same_bits<T>(seen), value)),      \
                                               __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {}       \
    return same_bits<T>(seen);                                                                                         \
  }
PORTFIX_MEMORY(PORTFIX_ONE, unsigned short, __hadd_rn)
PORTFIX_MEMORY(PORTFIX_TWO, unsigned, __hadd2_rn)
#endif

#undef PORTFIX_FUNCTION
#undef PORTFIX_ONE
#undef PORTFIX_TWO
#undef PORTFIX_RAW
#undef PORTFIX_RAW_TWO
#undef PORTFIX_NAMED
#undef PORTFIX_DOUBLED
#undef PORTFIX_FORMAT
#undef PORTFIX_OTHER
#undef PORTFIX_IS_NATIVE
#undef PORTFIX_CONVERTS
#undef PORTFIX_HAS_OPERATORS
#undef PORTFIX_HAS_PAIR_OPERATORS
