// Math functions that HIP lacks, or whose types or results at the edges differ from CUDA's.
#pragma once
#include "formats.h"

// A macro would also rename members and variables. `enable_if` makes an overload that wins over HIP's.
#define PORTFIX_WINS __attribute__((enable_if(true, "")))
#define PORTFIX_PREFERRED(Result, name, parameters, ...) \
  __device__ inline Result name parameters PORTFIX_WINS { return __VA_ARGS__; }
#define PORTFIX_STANDARD(Result, name, ...) \
  PORTFIX_PREFERRED(Result, name, __VA_ARGS__) namespace std { using ::name; }

namespace portfix {
namespace mathematics {

// Below the order, the upward recurrence that HIP uses is unstable. The ratios of neighbours are found downward.
template <class T>
__device__ inline T bessel_below_order(int order, T x, T zeroth, T first) {
  T ratio = 0;
  T product = 1;
  for (int at = order + 20 + int(sqrtf(160.f * order)); at > 1; --at) {
    ratio = x / (2 * at - x * ratio);
    if (at <= order) product *= ratio;
  }
  return product * (fabs(first) > fabs(zeroth) ? first : zeroth * x / (2 - x * ratio));
}
// From the functions of orders 0 and 1.
template <class T>
__device__ inline T upward_bessel(int order, T x, T before, T last) {
  for (int at = 1; at < order && !isinf(last); ++at) {
    const T next = 2 * at / x * last - before;
    before = last;
    last = next;
  }
  if (order < 0) return T(NAN);
  return order ? last : before;
}
template <class T>
__device__ inline T length(int count, const T* parts) {
  T largest = 0;
  T sum = 0;
  for (int at = 0; at < count; ++at) largest = fmax(largest, fabs(parts[at]));
  for (int at = 0; at < count; ++at) sum += largest ? parts[at] / largest * (parts[at] / largest) : parts[at];
  return isinf(largest) ? largest : sqrt(sum) * largest;
}
__device__ inline float short_remquo(float x, float y, int* quotient) {
  const float rest = remquof(x, y, quotient);
  *quotient %= 8;
  return rest;
}
__device__ inline double short_remquo(double x, double y, int* quotient) {
  const double rest = remquo(x, y, quotient);
  *quotient %= 8;
  return rest;
}
template <class T>
__device__ inline T zero_as(T result, T sign) {
  return result == 0 ? copysign(T(0), sign) : result;
}

__device__ inline double gamma_of(double x) { return zero_as(__ocml_tgamma_f64(x), __ocml_sinpi_f64(x)); }
// AMD's for floats is further off than CUDA allows. With x = whole + rest, the result is that for 1 + rest, times or
// over the numbers between. Their product is kept in two floats.
__device__ inline float gamma_of(float x) {
  const float rest = x - rintf(x);
  const bool is_odd = rintf(rintf(x) / 2) * 2 != rintf(x);
  // Beyond these bounds every result overflows or underflows, and only the sign of a zero is left to find.
  const float whole = fminf(fmaxf(rintf(x), -48 + is_odd), 37);
  const bool divides = whole <= 0;
  const int scale = fabsf(whole) > 24 ? -96 : 0;
  float high = ldexpf(1, scale), low = 0;
  for (float step = divides ? whole : 1; step < fmaxf(whole, 1); ++step) {
    const float factor = rest + step;
    const float product = formats::opaque(high * factor);
    low = fmaf(low, factor, fmaf(high, factor, -product));
    high = product;
  }
  // Taylor's series of 1 / gamma(1 + rest), less its first term of 1.
  const float terms[] = {1.28050282e-4f,  -2.15241674e-4f, -1.16516759e-3f, 7.21894325e-3f, -9.62197153e-3f,
                         -4.21977346e-2f, 0.166538611f,    -4.20026350e-2f, -0.655878072f,  0.577215665f};
  float series = -2.01348548e-5f;
  for (float term : terms) series = fmaf(series, rest, term);
  series *= rest;
  const float above = divides ? 1 : high + low;
  const float below = divides ? fmaf(high, series, low) + high : 1 + series;
  const float result = ldexpf(above / below, divides ? scale : -scale);
  if (x == 0) return 1 / x;
  if (x > 36) return INFINITY;
  return x < 0 && rest == 0 ? NAN : result;
}

// Beyond these bounds, every number overflows or underflows.
__device__ inline int bounded_exponent(long exponent) {
  if (exponent < -9999) return -9999;
  return exponent > 9999 ? 9999 : int(exponent);
}

}  // namespace mathematics
}  // namespace portfix

#define PORTFIX_OCML(name, bits) __ocml_##name##_f##bits
#define PORTFIX_FUNCTIONS(T, bits, f)                                                                           \
  PORTFIX_STANDARD(T, expm1##f, (T x), x == 0 ? x : PORTFIX_OCML(expm1, bits)(x))                               \
  PORTFIX_STANDARD(T, scalbln##f, (T x, long n),                                                                \
                   PORTFIX_OCML(scalbn, bits)(x, portfix::mathematics::bounded_exponent(n)))                    \
  PORTFIX_STANDARD(T, log1p##f, (T x), x == 0 ? x : PORTFIX_OCML(log1p, bits)(x))                               \
  PORTFIX_STANDARD(T, tgamma##f, (T x), portfix::mathematics::gamma_of(x))                                      \
  PORTFIX_STANDARD(int, ilogb##f, (T x), x != x ? INT_MIN : PORTFIX_OCML(ilogb, bits)(x))                       \
  PORTFIX_STANDARD(long, lrint##f, (T x), portfix::formats::to_integer<long>(x, portfix::formats::to_nearest))  \
  PORTFIX_STANDARD(long long, llrint##f, (T x), lrint##f(x))                                                    \
  PORTFIX_STANDARD(long, lround##f, (T x), lrint##f(round(x)))                                                  \
  PORTFIX_STANDARD(long long, llround##f, (T x), lrint##f(round(x)))                                            \
  PORTFIX_STANDARD(T, remquo##f, (T x, T y, int* quotient), portfix::mathematics::short_remquo(x, y, quotient)) \
  PORTFIX_PREFERRED(T, sinpi##f, (T x), portfix::mathematics::zero_as<T>(PORTFIX_OCML(sinpi, bits)(x), x))      \
  PORTFIX_PREFERRED(T, cospi##f, (T x), PORTFIX_OCML(cospi, bits)(x) + 0)                                       \
  __device__ inline void sincospi##f(T x, T* sine, T* cosine) PORTFIX_WINS {                                    \
    *sine = sinpi##f(x);                                                                                        \
    *cosine = cospi##f(x);                                                                                      \
  }                                                                                                             \
  PORTFIX_PREFERRED(T, normcdfinv##f, (T x), PORTFIX_OCML(ncdfinv, bits)(x) + 0)                                \
  PORTFIX_PREFERRED(T, cyl_bessel_i1##f, (T x), copysign(PORTFIX_OCML(i1, bits)(fabs(x)), x))                   \
  PORTFIX_PREFERRED(T, j1##f, (T x), portfix::mathematics::zero_as<T>(PORTFIX_OCML(j1, bits)(x), x))            \
  __device__ inline T jn##f(int n, T x) PORTFIX_WINS {                                                          \
    const T zeroth = j0##f(x), first = j1##f(x);                                                                \
    if (n > 1 && fabs(x) < n) return portfix::mathematics::bessel_below_order(n, x, zeroth, first);             \
    return portfix::mathematics::upward_bessel(n, x, zeroth, first);                                            \
  }                                                                                                             \
  PORTFIX_PREFERRED(T, yn##f, (int n, T x), portfix::mathematics::upward_bessel(n, x, y0##f(x), y1##f(x)))      \
  PORTFIX_PREFERRED(T, norm##f, (int count, const T* parts), portfix::mathematics::length(count, parts))        \
  PORTFIX_PREFERRED(T, rnorm##f, (int count, const T* parts), 1 / portfix::mathematics::length(count, parts))
PORTFIX_FUNCTIONS(float, 32, f)
PORTFIX_FUNCTIONS(double, 64, )
PORTFIX_STANDARD(double, pow, (float x, int y), pow(double(x), y))

// HIP has these names only for doubles. Other arguments than a float go on to those.
#define PORTFIX_FLOAT_ONLY                                                                         \
  template <class Float, class = typename std::enable_if<std::is_same<Float, float>::value>::type> \
  __device__
#define PORTFIX_FOR_FLOAT(name) \
  PORTFIX_FLOAT_ONLY float name(Float x) { return name##f(x); }
PORTFIX_FOR_FLOAT(exp10)
PORTFIX_FOR_FLOAT(rsqrt)
PORTFIX_FOR_FLOAT(rcbrt)
PORTFIX_FOR_FLOAT(sinpi)
PORTFIX_FOR_FLOAT(cospi)
PORTFIX_FOR_FLOAT(j0)
PORTFIX_FOR_FLOAT(j1)
PORTFIX_FOR_FLOAT(y0)
PORTFIX_FOR_FLOAT(y1)
PORTFIX_FOR_FLOAT(cyl_bessel_i0)
PORTFIX_FOR_FLOAT(cyl_bessel_i1)
PORTFIX_FOR_FLOAT(erfinv)
PORTFIX_FOR_FLOAT(erfcinv)
PORTFIX_FOR_FLOAT(erfcx)
PORTFIX_FOR_FLOAT(normcdf)
PORTFIX_FOR_FLOAT(normcdfinv)
PORTFIX_FLOAT_ONLY float jn(int n, Float x) { return jnf(n, x); }
PORTFIX_FLOAT_ONLY float yn(int n, Float x) { return ynf(n, x); }
template <class = void>
__device__ void sincos(float x, float* sine, float* cosine) {
  sincosf(x, sine, cosine);
}
template <class = void>
__device__ void sincospi(float x, float* sine, float* cosine) {
  sincospif(x, sine, cosine);
}
template <class = void>
__device__ double fdivide(double x, double y) {
  return x / y;
}

// HIP's overloads for floats call its own functions.
#define PORTFIX_AS_F(Result, name) PORTFIX_STANDARD(Result, name, (float x), name##f(x))
PORTFIX_AS_F(float, expm1)
PORTFIX_AS_F(float, log1p)
PORTFIX_AS_F(float, tgamma)
PORTFIX_AS_F(int, ilogb)
PORTFIX_AS_F(long, lrint)
PORTFIX_AS_F(long long, llrint)
PORTFIX_AS_F(long, lround)
PORTFIX_AS_F(long long, llround)
PORTFIX_STANDARD(float, remquo, (float x, float y, int* quotient), remquof(x, y, quotient))

// HIP's give a bool.
#define PORTFIX_TEST(name, test)                         \
  PORTFIX_PREFERRED(int, name, (double x), test(x) != 0) \
  PORTFIX_PREFERRED(int, name##f, (float x), test(x) != 0)
PORTFIX_TEST(__isinf, __builtin_isinf)
PORTFIX_TEST(__isnan, __builtin_isnan)
PORTFIX_TEST(__finite, __builtin_isfinite)
PORTFIX_TEST(__signbit, __builtin_signbit)

// For two integers of one size, CUDA takes the unsigned type. HIP would compute with doubles.
#define PORTFIX_MIXED(Signed)                                                                       \
  __host__ __device__ inline unsigned Signed min(Signed a, unsigned Signed b) {                     \
    return b < (unsigned Signed)a ? b : a;                                                          \
  }                                                                                                 \
  __host__ __device__ inline unsigned Signed min(unsigned Signed a, Signed b) { return min(b, a); } \
  __host__ __device__ inline unsigned Signed max(Signed a, unsigned Signed b) {                     \
    return b > (unsigned Signed)a ? b : a;                                                          \
  }                                                                                                 \
  __host__ __device__ inline unsigned Signed max(unsigned Signed a, Signed b) { return max(b, a); }
PORTFIX_MIXED(int)
PORTFIX_MIXED(long)
PORTFIX_MIXED(long long)
#undef PORTFIX_MIXED

// It would also take a char or a short as a double.
#define PORTFIX_PROMOTED(name)                                                                          \
  template <class A, class B,                                                                           \
            class = typename std::enable_if<std::is_integral<A>::value && std::is_integral<B>::value && \
                                            (sizeof(A) < 4 || sizeof(B) < 4)>::type>                    \
  PORTFIX_PREFERRED(decltype(A() + B()), name, (A a, B b), name(decltype(a + b)(a), decltype(a + b)(b)))
PORTFIX_PROMOTED(min)
PORTFIX_PROMOTED(max)
