// A floating-point type of 16 bits, its pair, and their functions. It is read once for half and once for bfloat16.
#define PORTFIX_FUNCTION __host__ __device__ inline __attribute__((always_inline))
#define PORTFIX_MATH portfix::formats::Arithmetic<PORTFIX_FORMAT>
#define PORTFIX_ROUNDED_BITS(value, direction) \
  portfix::formats::bits_from_number<PORTFIX_FORMAT>(value, portfix::formats::direction)
#define PORTFIX_INTEGER(T, bits, direction) \
  portfix::formats::integer_from_bits<PORTFIX_FORMAT, T>(bits, portfix::formats::direction)
#define PORTFIX_EACH_INTEGER(X) \
  X(short)                      \
  X(unsigned short)             \
  X(int)                        \
  X(unsigned)                   \
  X(long)                       \
  X(unsigned long)              \
  X(long long)                  \
  X(unsigned long long)

struct PORTFIX_OTHER;
struct alignas(2) PORTFIX_RAW {
  unsigned short x;
};
struct alignas(4) PORTFIX_RAW_TWO {
  unsigned short x, y;
};

struct alignas(2) PORTFIX_ONE {
  PORTFIX_ONE() = default;
  PORTFIX_FUNCTION constexpr PORTFIX_ONE(const PORTFIX_RAW& raw) : __x(raw.x) {}
  PORTFIX_FUNCTION PORTFIX_ONE& operator=(const PORTFIX_RAW& raw) {
    __x = raw.x;
    return *this;
  }
  PORTFIX_FUNCTION void operator=(const volatile PORTFIX_RAW& raw) volatile { __x = raw.x; }
  PORTFIX_FUNCTION void operator=(const PORTFIX_RAW& raw) volatile { __x = raw.x; }
  PORTFIX_FUNCTION operator PORTFIX_RAW() const { return {__x}; }
  PORTFIX_FUNCTION operator PORTFIX_RAW() const volatile { return {__x}; }
#ifdef PORTFIX_CONVERTS
  template <class Other, class = typename std::enable_if<std::is_same<Other, PORTFIX_OTHER>::value>::type>
  PORTFIX_FUNCTION explicit PORTFIX_ONE(Other value) : PORTFIX_ONE(float(value)) {}
#define PORTFIX_FROM(T)                                                                   \
  PORTFIX_FUNCTION PORTFIX_ONE(T value) : __x(PORTFIX_ROUNDED_BITS(value, to_nearest)) {} \
  PORTFIX_FUNCTION PORTFIX_ONE& operator=(T value) { return *this = PORTFIX_ONE(value); }
#define PORTFIX_TO(T) \
  PORTFIX_FUNCTION operator T() const { return PORTFIX_INTEGER(T, __x, to_zero); }
  PORTFIX_FROM(float)
  PORTFIX_FROM(double)
  PORTFIX_EACH_INTEGER(PORTFIX_FROM)
  PORTFIX_TO(char)
  PORTFIX_TO(signed char)
  PORTFIX_TO(unsigned char)
  PORTFIX_EACH_INTEGER(PORTFIX_TO)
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
#define PORTFIX_NARROW(value, direction) PORTFIX_BITS(PORTFIX_ROUNDED_BITS(value, direction))
#define PORTFIX_HALF_TO(half_name, bfloat_name, Integer, direction)                        \
  PORTFIX_FUNCTION Integer PORTFIX_EITHER(__##half_name, __##bfloat_name)(PORTFIX_ONE a) { \
    return PORTFIX_INTEGER(Integer, a.__x, direction);                                     \
  }
#define PORTFIX_HALF_FROM(half_name, bfloat_name, Number, direction)                      \
  PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_EITHER(__##half_name, __##bfloat_name)(Number a) { \
    return PORTFIX_NARROW(a, direction);                                                  \
  }
#include "shared/half_conversions.inc"

PORTFIX_FUNCTION float PORTFIX_NAMED(__, 2float)(PORTFIX_ONE a) { return PORTFIX_WIDE(a); }
PORTFIX_FUNCTION short PORTFIX_NAMED(__, _as_short)(PORTFIX_ONE a) { return a.__x; }
PORTFIX_FUNCTION unsigned short PORTFIX_NAMED(__, _as_ushort)(PORTFIX_ONE a) { return a.__x; }
PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__short_as_, )(short a) { return PORTFIX_BITS(a); }
PORTFIX_FUNCTION PORTFIX_ONE PORTFIX_NAMED(__ushort_as_, )(unsigned short a) { return PORTFIX_BITS(a); }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(make_, 2)(PORTFIX_ONE a, PORTFIX_ONE b) { return {a, b}; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__halves2, 2)(PORTFIX_ONE a, PORTFIX_ONE b) { return {a, b}; }
PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_NAMED(__float22, 2_rn)(float2 a) {
  return {PORTFIX_NARROW(a.x, to_nearest), PORTFIX_NARROW(a.y, to_nearest)};
}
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

// Arithmetic. These spell one, two or three operands, one half of each, and their bits.
#define PORTFIX_OPERANDS_1(T) T a
#define PORTFIX_OPERANDS_2(T) T a, T b
#define PORTFIX_OPERANDS_3(T) T a, T b, T c
#define PORTFIX_HALVES_1(half) a.half
#define PORTFIX_HALVES_2(half) a.half, b.half
#define PORTFIX_HALVES_3(half) a.half, b.half, c.half
#define PORTFIX_XYZ_1(Word) const Word x = portfix::formats::same_bits<Word>(a)
#define PORTFIX_XYZ_2(Word) PORTFIX_XYZ_1(Word), y = portfix::formats::same_bits<Word>(b)
#define PORTFIX_XYZ_3(Word) PORTFIX_XYZ_2(Word), z = portfix::formats::same_bits<Word>(c)
#define PORTFIX_WORD(pair) portfix::formats::same_bits<unsigned>(pair)
#define PORTFIX_PAIR(word) portfix::formats::same_bits<PORTFIX_TWO>(unsigned(word))
#define PORTFIX_ON_ONE(qualifiers, name, count, result)                \
  qualifiers PORTFIX_ONE name(PORTFIX_OPERANDS_##count(PORTFIX_ONE)) { \
    typedef PORTFIX_MATH Math __attribute__((unused));                 \
    PORTFIX_XYZ_##count(unsigned short);                               \
    return PORTFIX_BITS(result);                                       \
  }
#define PORTFIX_ON_TWO(qualifiers, name, count, result)                \
  qualifiers PORTFIX_TWO name(PORTFIX_OPERANDS_##count(PORTFIX_TWO)) { \
    typedef portfix::formats::PairArithmetic<PORTFIX_FORMAT> Math;     \
    PORTFIX_XYZ_##count(unsigned);                                     \
    return PORTFIX_PAIR(result);                                       \
  }
#define PORTFIX_ON_EACH(qualifiers, name, pair_name, count, result)            \
  PORTFIX_ON_ONE(qualifiers, name, count, result)                              \
  qualifiers PORTFIX_TWO pair_name(PORTFIX_OPERANDS_##count(PORTFIX_TWO)) {    \
    return {name(PORTFIX_HALVES_##count(x)), name(PORTFIX_HALVES_##count(y))}; \
  }

// What the lines of half_functions.inc mean here.
#define PORTFIX_HALF_FUNCTION(name, pair_name, count, result) \
  PORTFIX_ON_ONE(PORTFIX_FUNCTION, __##name, count, result)   \
  PORTFIX_ON_TWO(PORTFIX_FUNCTION, __##pair_name, count, result)
#ifdef __HIP__
#define PORTFIX_HALF_MATH(name, pair_name, result) \
  PORTFIX_ON_EACH(__device__ inline __attribute__((always_inline)), name, pair_name, 1, result)
#else
#define PORTFIX_HALF_MATH(name, pair_name, result)
#endif
#define PORTFIX_HALF_OF_PAIRS(name, count, result) PORTFIX_ON_TWO(PORTFIX_FUNCTION, __##name, count, result)
#define PORTFIX_HALF_TO_PAIR(half_name, bfloat_name, parameters, low, high)                \
  PORTFIX_FUNCTION PORTFIX_TWO PORTFIX_EITHER(__##half_name, __##bfloat_name) parameters { \
    typedef PORTFIX_MATH Math;                                                             \
    return {PORTFIX_BITS(low), PORTFIX_BITS(high)};                                        \
  }
#define PORTFIX_HALF_COMPARISON(name, both_name, pair_name, mask_name, outcomes)                          \
  PORTFIX_FUNCTION bool __##name(PORTFIX_ONE a, PORTFIX_ONE b) {                                          \
    using namespace portfix::formats;                                                                     \
    return holds(outcomes, PORTFIX_WIDE(a), PORTFIX_WIDE(b));                                             \
  }                                                                                                       \
  PORTFIX_FUNCTION bool __##both_name(PORTFIX_TWO a, PORTFIX_TWO b) {                                     \
    return __##name(a.x, b.x) && __##name(a.y, b.y);                                                      \
  }                                                                                                       \
  PORTFIX_FUNCTION PORTFIX_TWO __##pair_name(PORTFIX_TWO a, PORTFIX_TWO b) {                              \
    using namespace portfix::formats;                                                                     \
    return PORTFIX_PAIR(                                                                                  \
        compared_pairs<PORTFIX_FORMAT>(outcomes, PORTFIX_WORD(a), PORTFIX_WORD(b), PORTFIX_FORMAT::one)); \
  }                                                                                                       \
  PORTFIX_FUNCTION unsigned __##mask_name(PORTFIX_TWO a, PORTFIX_TWO b) {                                 \
    using namespace portfix::formats;                                                                     \
    return compared_pairs<PORTFIX_FORMAT>(outcomes, PORTFIX_WORD(a), PORTFIX_WORD(b), 0xffff);            \
  }
#include "shared/half_functions.inc"

// HIP has the rest too, so the helper of `apply` has no need of them.
#ifdef PORTFIX_IS_NATIVE
#define PORTFIX_AS(Native, value) portfix::formats::same_bits<Native>(value)
typedef _Float16 __attribute__((ext_vector_type(2))) portfix_halves;
#define PORTFIX_NATIVE(name, T, Native, symbol)                                       \
  PORTFIX_FUNCTION T name(T a, T b) {                                                 \
    return PORTFIX_AS(T, Native(PORTFIX_AS(Native, a) symbol PORTFIX_AS(Native, b))); \
  }
#define PORTFIX_NATIVES(suffix, T, Native)                                                                             \
  PORTFIX_NATIVE(__hadd##suffix, T, Native, +)                                                                         \
  PORTFIX_NATIVE(__hsub##suffix, T, Native, -)                                                                         \
  PORTFIX_NATIVE(__hmul##suffix, T, Native, *)                                                                         \
  PORTFIX_FUNCTION T __hfma##suffix(T a, T b, T c) {                                                                   \
    return PORTFIX_AS(T,                                                                                               \
                      __builtin_elementwise_fma(PORTFIX_AS(Native, a), PORTFIX_AS(Native, b), PORTFIX_AS(Native, c))); \
  }
PORTFIX_NATIVES(, __half, _Float16)
PORTFIX_NATIVES(2, __half2, portfix_halves)
#else
PORTFIX_HALF_FUNCTION(hadd, hadd2, 2, Math::sum(x, y))
PORTFIX_HALF_FUNCTION(hsub, hsub2, 2, Math::difference(x, y))
PORTFIX_HALF_FUNCTION(hmul, hmul2, 2, Math::product(x, y))
PORTFIX_HALF_FUNCTION(hfma, hfma2, 3, Math::fused(x, y, z))
#endif
PORTFIX_ON_EACH(PORTFIX_FUNCTION, __hdiv, __h2div, 2, Math::narrow(Math::widen(x) / Math::widen(y)))
PORTFIX_ON_EACH(PORTFIX_FUNCTION, __habs, __habs2, 1, x & 0x7fff)
PORTFIX_ON_EACH(PORTFIX_FUNCTION, __hneg, __hneg2, 1, x ^ 0x8000)

#define PORTFIX_AS_FLOAT(name, pair_name, function) \
  PORTFIX_HALF_MATH(name, pair_name, Math::narrow(function(Math::widen(x))))
// The hardware rounds these correctly on halves. It only approximates the others, so they go through floats.
#ifdef PORTFIX_IS_NATIVE
#define PORTFIX_EXACT(name, pair_name, stem) \
  PORTFIX_HALF_MATH(name, pair_name, Math::canonical(__builtin_##stem##f16(PORTFIX_AS(_Float16, x))))
#else
#define PORTFIX_EXACT(name, pair_name, stem) PORTFIX_AS_FLOAT(name, pair_name, stem##f)
#endif
PORTFIX_EXACT(htrunc, h2trunc, trunc)
PORTFIX_EXACT(hceil, h2ceil, ceil)
PORTFIX_EXACT(hfloor, h2floor, floor)
PORTFIX_EXACT(hrint, h2rint, rint)
PORTFIX_EXACT(hsqrt, h2sqrt, sqrt)
#undef PORTFIX_EXACT
#ifdef PORTFIX_IS_NATIVE
// For every half, the bare instructions round to what the library's functions do.
PORTFIX_AS_FLOAT(hrcp, h2rcp, __builtin_amdgcn_rcpf)
PORTFIX_AS_FLOAT(hrsqrt, h2rsqrt, __builtin_amdgcn_rsqf)
PORTFIX_HALF_MATH(hexp, h2exp, Math::narrow(__builtin_amdgcn_exp2f(Math::widen(x) * 1.44269504f)))
#else
PORTFIX_HALF_MATH(hrcp, h2rcp, Math::narrow(1.f / Math::widen(x)))
PORTFIX_AS_FLOAT(hrsqrt, h2rsqrt, rsqrtf)
PORTFIX_AS_FLOAT(hexp, h2exp, expf)
#endif
PORTFIX_AS_FLOAT(hsin, h2sin, sinf)
PORTFIX_AS_FLOAT(hcos, h2cos, cosf)
PORTFIX_AS_FLOAT(hlog, h2log, logf)
PORTFIX_AS_FLOAT(hlog2, h2log2, log2f)
PORTFIX_AS_FLOAT(hlog10, h2log10, log10f)
PORTFIX_AS_FLOAT(hexp2, h2exp2, exp2f)
PORTFIX_AS_FLOAT(hexp10, h2exp10, exp10f)

#define PORTFIX_TRUTH(test) PORTFIX_BITS(test ? PORTFIX_FORMAT::one : 0u)
PORTFIX_FUNCTION bool __hisnan(PORTFIX_ONE a) { return !PORTFIX_MATH::is_number(a.__x); }
PORTFIX_FUNCTION PORTFIX_TWO __hisnan2(PORTFIX_TWO a) {
  return {PORTFIX_TRUTH(__hisnan(a.x)), PORTFIX_TRUTH(__hisnan(a.y))};
}
PORTFIX_FUNCTION int __hisinf(PORTFIX_ONE a) { return portfix::formats::sign_of_infinity<PORTFIX_FORMAT>(a.__x); }

#define PORTFIX_SYMBOL(T, symbol, assigning, function)                                  \
  PORTFIX_FUNCTION T operator symbol(const T& a, const T& b) { return function(a, b); } \
  PORTFIX_FUNCTION T& operator assigning(T& a, const T& b) { return a = function(a, b); }
#define PORTFIX_STEP(T, symbol, function, unit)                               \
  PORTFIX_FUNCTION T& operator symbol(T& a) { return a = function(a, unit); } \
  PORTFIX_FUNCTION T operator symbol(T& a, int) {                             \
    const T old = a;                                                          \
    symbol a;                                                                 \
    return old;                                                               \
  }
#define PORTFIX_RELATION(T, symbol, function) \
  PORTFIX_FUNCTION bool operator symbol(const T& a, const T& b) { return function(a, b); }
#define PORTFIX_SYMBOLS(T, two, test, divide, unit)      \
  PORTFIX_SYMBOL(T, +, +=, __hadd##two)                  \
  PORTFIX_SYMBOL(T, -, -=, __hsub##two)                  \
  PORTFIX_SYMBOL(T, *, *=, __hmul##two)                  \
  PORTFIX_SYMBOL(T, /, /=, divide)                       \
  PORTFIX_STEP(T, ++, __hadd##two, unit)                 \
  PORTFIX_STEP(T, --, __hsub##two, unit)                 \
  PORTFIX_RELATION(T, ==, test##eq##two)                 \
  PORTFIX_RELATION(T, !=, test##neu##two)                \
  PORTFIX_RELATION(T, <, test##lt##two)                  \
  PORTFIX_RELATION(T, <=, test##le##two)                 \
  PORTFIX_RELATION(T, >, test##gt##two)                  \
  PORTFIX_RELATION(T, >=, test##ge##two)                 \
  PORTFIX_FUNCTION T operator+(const T& a) { return a; } \
  PORTFIX_FUNCTION T operator-(const T& a) { return __hneg##two(a); }
#ifdef PORTFIX_HAS_OPERATORS
PORTFIX_SYMBOLS(PORTFIX_ONE, , __h, __hdiv, PORTFIX_TRUTH(true))
#endif
#ifdef PORTFIX_HAS_PAIR_OPERATORS
PORTFIX_SYMBOLS(PORTFIX_TWO, 2, __hb, __h2div, PORTFIX_DOUBLED(PORTFIX_TRUTH(true)))
#endif

#ifdef __HIP__
// As templates, they give way to a project's own.
#define PORTFIX_MEMORY(T, Word)                                                                              \
  template <class = void>                                                                                    \
  __device__ T __ldg(const T* from) {                                                                        \
    return *from;                                                                                            \
  }                                                                                                          \
  template <class = void>                                                                                    \
  __device__ T atomicAdd(T* to, T value) {                                                                   \
    using portfix::formats::same_bits;                                                                       \
    return same_bits<T>(portfix::formats::fetch_and_add<PORTFIX_FORMAT>((Word*)to, same_bits<Word>(value))); \
  }
PORTFIX_MEMORY(PORTFIX_ONE, unsigned short)
PORTFIX_MEMORY(PORTFIX_TWO, unsigned)
#endif

#undef PORTFIX_FUNCTION
#undef PORTFIX_ONE
#undef PORTFIX_TWO
#undef PORTFIX_RAW
#undef PORTFIX_RAW_TWO
#undef PORTFIX_HALF_COMPARISON
#undef PORTFIX_HALF_FROM
#undef PORTFIX_HALF_FUNCTION
#undef PORTFIX_HALF_MATH
#undef PORTFIX_HALF_OF_PAIRS
#undef PORTFIX_HALF_TO
#undef PORTFIX_HALF_TO_PAIR
#undef PORTFIX_EITHER
#undef PORTFIX_NAMED
#undef PORTFIX_DOUBLED
#undef PORTFIX_FORMAT
#undef PORTFIX_OTHER
#undef PORTFIX_IS_NATIVE
#undef PORTFIX_CONVERTS
#undef PORTFIX_HAS_OPERATORS
#undef PORTFIX_HAS_PAIR_OPERATORS
