#ifndef PORTFIX_SIMD_H
#define PORTFIX_SIMD_H

// CUDA's SIMD functions on any GPU: a name that ends in 2 works on two halfwords, one that ends in 4 on
// four bytes. On NVIDIA each name is the plain intrinsic.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#pragma portfix macros

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#pragma portfix macros portfix::simd

namespace portfix {
namespace simd {

template <class E>
__device__ inline int saturated(int value) {
  const int count = 1 << (8 * sizeof(E));
  const int low = E(-1) < 0 ? -count / 2 : 0;
  const int high = low + count - 1;
  if (value < low) return low;
  return value > high ? high : value;
}

// Applies an operation to each pair of elements, widened to `int`, and keeps the low bits of each result.
template <class E, class Operation>
__device__ inline unsigned each(unsigned a, unsigned b, Operation operation) {
  const unsigned bits = 8 * sizeof(E);
  const unsigned mask = (1u << bits) - 1;
  unsigned result = 0;
  for (unsigned at = 0; at < 32; at += bits) result |= (unsigned(operation(E(a >> at), E(b >> at))) & mask) << at;
  return result;
}

// Each defines NAME2 and NAME4. In the formula, `a` and `b` are elements, and `E` is their type.
#define PORTFIX_SIMD_BODY(Element, y, formula)     \
  {                                                \
    typedef Element E;                             \
    return each<E>(x, y, [](int a, int b) -> int { \
      (void)b;                                     \
      return formula;                              \
    });                                            \
  }
#define PORTFIX_SIMD_UNARY(name, sign, formula)                                           \
  __device__ inline unsigned name##2(unsigned x)PORTFIX_SIMD_BODY(sign short, 0, formula) \
      __device__ inline unsigned name##4(unsigned x)PORTFIX_SIMD_BODY(sign char, 0, formula)
#define PORTFIX_SIMD_BINARY(name, sign, formula)                                                      \
  __device__ inline unsigned name##2(unsigned x, unsigned y)PORTFIX_SIMD_BODY(sign short, y, formula) \
      __device__ inline unsigned name##4(unsigned x, unsigned y)PORTFIX_SIMD_BODY(sign char, y, formula)

PORTFIX_SIMD_UNARY(vabs, signed, a < 0 ? -a : a)
PORTFIX_SIMD_UNARY(vabsss, signed, saturated<E>(a < 0 ? -a : a))
PORTFIX_SIMD_UNARY(vneg, signed, -a)
PORTFIX_SIMD_UNARY(vnegss, signed, saturated<E>(-a))
PORTFIX_SIMD_BINARY(vaddss, signed, saturated<E>(a + b))
PORTFIX_SIMD_BINARY(vaddus, unsigned, saturated<E>(a + b))
PORTFIX_SIMD_BINARY(vsubss, signed, saturated<E>(a - b))
PORTFIX_SIMD_BINARY(vsubus, unsigned, saturated<E>(a - b))
PORTFIX_SIMD_BINARY(vavgs, signed, (a + b + (a + b >= 0)) >> 1)
PORTFIX_SIMD_BINARY(vavgu, unsigned, (a + b + 1) >> 1)
PORTFIX_SIMD_BINARY(vhaddu, unsigned, (a + b) >> 1)
PORTFIX_SIMD_BINARY(vabsdiffs, signed, a < b ? b - a : a - b)
PORTFIX_SIMD_BINARY(vabsdiffu, unsigned, a < b ? b - a : a - b)
PORTFIX_SIMD_BINARY(vmaxs, signed, a < b ? b : a)
PORTFIX_SIMD_BINARY(vmaxu, unsigned, a < b ? b : a)
PORTFIX_SIMD_BINARY(vmins, signed, a < b ? a : b)
PORTFIX_SIMD_BINARY(vminu, unsigned, a < b ? a : b)
PORTFIX_SIMD_BINARY(vseteq, unsigned, a == b)
PORTFIX_SIMD_BINARY(vsetne, unsigned, a != b)
PORTFIX_SIMD_BINARY(vsetges, signed, a >= b)
PORTFIX_SIMD_BINARY(vsetgeu, unsigned, a >= b)
PORTFIX_SIMD_BINARY(vsetgts, signed, a > b)
PORTFIX_SIMD_BINARY(vsetgtu, unsigned, a > b)
PORTFIX_SIMD_BINARY(vsetles, signed, a <= b)
PORTFIX_SIMD_BINARY(vsetleu, unsigned, a <= b)
PORTFIX_SIMD_BINARY(vsetlts, signed, a < b)
PORTFIX_SIMD_BINARY(vsetltu, unsigned, a < b)
PORTFIX_SIMD_BINARY(vcmpeq, unsigned, -(a == b))
PORTFIX_SIMD_BINARY(vcmpne, unsigned, -(a != b))
PORTFIX_SIMD_BINARY(vcmpges, signed, -(a >= b))
PORTFIX_SIMD_BINARY(vcmpgeu, unsigned, -(a >= b))
PORTFIX_SIMD_BINARY(vcmpgts, signed, -(a > b))
PORTFIX_SIMD_BINARY(vcmpgtu, unsigned, -(a > b))
PORTFIX_SIMD_BINARY(vcmples, signed, -(a <= b))
PORTFIX_SIMD_BINARY(vcmpleu, unsigned, -(a <= b))
PORTFIX_SIMD_BINARY(vcmplts, signed, -(a < b))
PORTFIX_SIMD_BINARY(vcmpltu, unsigned, -(a < b))

#undef PORTFIX_SIMD_BODY
#undef PORTFIX_SIMD_UNARY
#undef PORTFIX_SIMD_BINARY

// The top bit of each element is handled apart, so that no carry or borrow reaches the next one.
__device__ inline unsigned add(unsigned a, unsigned b, unsigned tops) {
  return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);
}
__device__ inline unsigned subtract(unsigned a, unsigned b, unsigned tops) {
  return ((a | tops) - (b & ~tops)) ^ ((a ^ ~b) & tops);
}
__device__ inline unsigned vadd2(unsigned a, unsigned b) { return add(a, b, 0x80008000u); }
__device__ inline unsigned vadd4(unsigned a, unsigned b) { return add(a, b, 0x80808080u); }
__device__ inline unsigned vsub2(unsigned a, unsigned b) { return subtract(a, b, 0x80008000u); }
__device__ inline unsigned vsub4(unsigned a, unsigned b) { return subtract(a, b, 0x80808080u); }

// Flipping the sign bits makes signed elements unsigned, and keeps their differences.
__device__ inline unsigned vsadu2(unsigned a, unsigned b) { return __builtin_amdgcn_sad_u16(a, b, 0); }
__device__ inline unsigned vsadu4(unsigned a, unsigned b) { return __builtin_amdgcn_sad_u8(a, b, 0); }
__device__ inline unsigned vsads2(unsigned a, unsigned b) { return vsadu2(a ^ 0x80008000u, b ^ 0x80008000u); }
__device__ inline unsigned vsads4(unsigned a, unsigned b) { return vsadu4(a ^ 0x80808080u, b ^ 0x80808080u); }

}  // namespace simd
}  // namespace portfix

#endif
#endif
