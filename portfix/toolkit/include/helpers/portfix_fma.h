#ifndef PORTFIX_FMA_H
#define PORTFIX_FMA_H
#ifdef __cplusplus

#if defined(__HIP__) || defined(__CUDACC__)
#define PORTFIX_FMA_FUNCTION __host__ __device__ inline
#else
#define PORTFIX_FMA_FUNCTION inline
#endif

// fma on each component of a float or double vector.
extern "C++" {
namespace portfix {

#if defined(__HIP__) || !defined(__CUDACC__)
PORTFIX_FMA_FUNCTION float fma1(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
PORTFIX_FMA_FUNCTION double fma1(double a, double b, double c) { return __builtin_fma(a, b, c); }
#else
PORTFIX_FMA_FUNCTION float fma1(float a, float b, float c) { return ::fmaf(a, b, c); }
PORTFIX_FMA_FUNCTION double fma1(double a, double b, double c) { return ::fma(a, b, c); }
#endif

template <class Vector>
PORTFIX_FMA_FUNCTION Vector fma2(const Vector& a, const Vector& b, Vector c) {
  c.x = fma1(a.x, b.x, c.x);
  c.y = fma1(a.y, b.y, c.y);
  return c;
}

template <class Vector>
PORTFIX_FMA_FUNCTION Vector fma3(const Vector& a, const Vector& b, Vector c) {
  c.z = fma1(a.z, b.z, c.z);
  return portfix::fma2(a, b, c);
}

template <class Vector>
PORTFIX_FMA_FUNCTION Vector fma4(const Vector& a, const Vector& b, Vector c) {
  c.w = fma1(a.w, b.w, c.w);
  return portfix::fma3(a, b, c);
}

}  // namespace portfix
}

#undef PORTFIX_FMA_FUNCTION
#endif
#endif
