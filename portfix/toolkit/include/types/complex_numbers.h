// cuComplex. HIP's quotients and absolute values overflow where CUDA's, which scale their operands, do not.
#ifndef HIP_INCLUDE_HIP_HIP_COMPLEX_H
#define HIP_INCLUDE_HIP_HIP_COMPLEX_H
#include <math.h>

typedef float2 cuFloatComplex, cuComplex, hipFloatComplex, hipComplex;
typedef double2 cuDoubleComplex, hipDoubleComplex;

#define PORTFIX_FUNCTION static inline __host__ __device__
#define PORTFIX_COMPLEX(C, T, f)                                                                            \
  PORTFIX_FUNCTION C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); }                 \
  PORTFIX_FUNCTION T cuCreal##f(C a) { return a.x; }                                                        \
  PORTFIX_FUNCTION T cuCimag##f(C a) { return a.y; }                                                        \
  PORTFIX_FUNCTION C cuConj##f(C a) { return make_##C(a.x, -a.y); }                                         \
  PORTFIX_FUNCTION C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                         \
  PORTFIX_FUNCTION C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                         \
  PORTFIX_FUNCTION C cuCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
  PORTFIX_FUNCTION C cuCfma##f(C a, C b, C c) {                                                             \
    return make_##C(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);                              \
  }                                                                                                         \
  PORTFIX_FUNCTION T cuCabs##f(C a) { return hypot##f(a.x, a.y); }                                          \
  PORTFIX_FUNCTION C cuCdiv##f(C a, C b) {                                                                  \
    const T scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                      \
    const C top = make_##C(a.x * scale, a.y * scale);                                                       \
    const C bottom = make_##C(b.x * scale, b.y * scale);                                                    \
    const C product = cuCmul##f(top, cuConj##f(bottom));                                                    \
    const T share = 1 / (bottom.x * bottom.x + bottom.y * bottom.y);                                        \
    return make_##C(product.x * share, product.y * share);                                                  \
  }
PORTFIX_COMPLEX(cuFloatComplex, float, f)
PORTFIX_COMPLEX(cuDoubleComplex, double, )
PORTFIX_FUNCTION cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
PORTFIX_FUNCTION cuDoubleComplex cuComplexFloatToDouble(cuComplex a) { return make_double2(a.x, a.y); }
PORTFIX_FUNCTION cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return make_float2((float)a.x, (float)a.y); }
#undef PORTFIX_COMPLEX
#undef PORTFIX_FUNCTION
#endif
