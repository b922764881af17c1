#ifndef PORTFIX_SIMD_H
#define PORTFIX_SIMD_H

// CUDA's SIMD functions on any GPU: a name that ends in 2 works on two halfwords, one that ends in 4 on
// four bytes. On NVIDIA each name is the plain intrinsic.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#define PORTFIX_VABS2 __vabs2
#define PORTFIX_VABS4 __vabs4
#define PORTFIX_VABSSS2 __vabsss2
#define PORTFIX_VABSSS4 __vabsss4
#define PORTFIX_VNEG2 __vneg2
#define PORTFIX_VNEG4 __vneg4
#define PORTFIX_VNEGSS2 __vnegss2
#define PORTFIX_VNEGSS4 __vnegss4
#define PORTFIX_VADD2 __vadd2
#define PORTFIX_VADD4 __vadd4
#define PORTFIX_VADDSS2 __vaddss2
#define PORTFIX_VADDSS4 __vaddss4
#define PORTFIX_VADDUS2 __vaddus2
#define PORTFIX_VADDUS4 __vaddus4
#define PORTFIX_VSUB2 __vsub2
#define PORTFIX_VSUB4 __vsub4
#define PORTFIX_VSUBSS2 __vsubss2
#define PORTFIX_VSUBSS4 __vsubss4
#define PORTFIX_VSUBUS2 __vsubus2
#define PORTFIX_VSUBUS4 __vsubus4
#define PORTFIX_VAVGS2 __vavgs2
#define PORTFIX_VAVGS4 __vavgs4
#define PORTFIX_VAVGU2 __vavgu2
#define PORTFIX_VAVGU4 __vavgu4
#define PORTFIX_VHADDU2 __vhaddu2
#define PORTFIX_VHADDU4 __vhaddu4
#define PORTFIX_VABSDIFFS2 __vabsdiffs2
#define PORTFIX_VABSDIFFS4 __vabsdiffs4
#define PORTFIX_VABSDIFFU2 __vabsdiffu2
#define PORTFIX_VABSDIFFU4 __vabsdiffu4
#define PORTFIX_VSADS2 __vsads2
#define PORTFIX_VSADS4 __vsads4
#define PORTFIX_VSADU2 __vsadu2
#define PORTFIX_VSADU4 __vsadu4
#define PORTFIX_VMAXS2 __vmaxs2
#define PORTFIX_VMAXS4 __vmaxs4
#define PORTFIX_VMAXU2 __vmaxu2
#define PORTFIX_VMAXU4 __vmaxu4
#define PORTFIX_VMINS2 __vmins2
#define PORTFIX_VMINS4 __vmins4
#define PORTFIX_VMINU2 __vminu2
#define PORTFIX_VMINU4 __vminu4
#define PORTFIX_VCMPEQ2 __vcmpeq2
#define PORTFIX_VCMPEQ4 __vcmpeq4
#define PORTFIX_VCMPNE2 __vcmpne2
#define PORTFIX_VCMPNE4 __vcmpne4
#define PORTFIX_VCMPGES2 __vcmpges2
#define PORTFIX_VCMPGES4 __vcmpges4
#define PORTFIX_VCMPGEU2 __vcmpgeu2
#define PORTFIX_VCMPGEU4 __vcmpgeu4
#define PORTFIX_VCMPGTS2 __vcmpgts2
#define PORTFIX_VCMPGTS4 __vcmpgts4
#define PORTFIX_VCMPGTU2 __vcmpgtu2
#define PORTFIX_VCMPGTU4 __vcmpgtu4
#define PORTFIX_VCMPLES2 __vcmples2
#define PORTFIX_VCMPLES4 __vcmples4
#define PORTFIX_VCMPLEU2 __vcmpleu2
#define PORTFIX_VCMPLEU4 __vcmpleu4
#define PORTFIX_VCMPLTS2 __vcmplts2
#define PORTFIX_VCMPLTS4 __vcmplts4
#define PORTFIX_VCMPLTU2 __vcmpltu2
#define PORTFIX_VCMPLTU4 __vcmpltu4
#define PORTFIX_VSETEQ2 __vseteq2
#define PORTFIX_VSETEQ4 __vseteq4
#define PORTFIX_VSETNE2 __vsetne2
#define PORTFIX_VSETNE4 __vsetne4
#define PORTFIX_VSETGES2 __vsetges2
#define PORTFIX_VSETGES4 __vsetges4
#define PORTFIX_VSETGEU2 __vsetgeu2
#define PORTFIX_VSETGEU4 __vsetgeu4
#define PORTFIX_VSETGTS2 __vsetgts2
#define PORTFIX_VSETGTS4 __vsetgts4
#define PORTFIX_VSETGTU2 __vsetgtu2
#define PORTFIX_VSETGTU4 __vsetgtu4
#define PORTFIX_VSETLES2 __vsetles2
#define PORTFIX_VSETLES4 __vsetles4
#define PORTFIX_VSETLEU2 __vsetleu2
#define PORTFIX_VSETLEU4 __vsetleu4
#define PORTFIX_VSETLTS2 __vsetlts2
#define PORTFIX_VSETLTS4 __vsetlts4
#define PORTFIX_VSETLTU2 __vsetltu2
#define PORTFIX_VSETLTU4 __vsetltu4

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#define PORTFIX_VABS2 portfix::simd::vabs2
#define PORTFIX_VABS4 portfix::simd::vabs4
#define PORTFIX_VABSSS2 portfix::simd::vabsss2
#define PORTFIX_VABSSS4 portfix::simd::vabsss4
#define PORTFIX_VNEG2 portfix::simd::vneg2
#define PORTFIX_VNEG4 portfix::simd::vneg4
#define PORTFIX_VNEGSS2 portfix::simd::vnegss2
#define PORTFIX_VNEGSS4 portfix::simd::vnegss4
#define PORTFIX_VADD2 portfix::simd::vadd2
#define PORTFIX_VADD4 portfix::simd::vadd4
#define PORTFIX_VADDSS2 portfix::simd::vaddss2
#define PORTFIX_VADDSS4 portfix::simd::vaddss4
#define PORTFIX_VADDUS2 portfix::simd::vaddus2
#define PORTFIX_VADDUS4 portfix::simd::vaddus4
#define PORTFIX_VSUB2 portfix::simd::vsub2
#define PORTFIX_VSUB4 portfix::simd::vsub4
#define PORTFIX_VSUBSS2 portfix::simd::vsubss2
#define PORTFIX_VSUBSS4 portfix::simd::vsubss4
#define PORTFIX_VSUBUS2 portfix::simd::vsubus2
#define PORTFIX_VSUBUS4 portfix::simd::vsubus4
#define PORTFIX_VAVGS2 portfix::simd::vavgs2
#define PORTFIX_VAVGS4 portfix::simd::vavgs4
#define PORTFIX_VAVGU2 portfix::simd::vavgu2
#define PORTFIX_VAVGU4 portfix::simd::vavgu4
#define PORTFIX_VHADDU2 portfix::simd::vhaddu2
#define PORTFIX_VHADDU4 portfix::simd::vhaddu4
#define PORTFIX_VABSDIFFS2 portfix::simd::vabsdiffs2
#define PORTFIX_VABSDIFFS4 portfix::simd::vabsdiffs4
#define PORTFIX_VABSDIFFU2 portfix::simd::vabsdiffu2
#define PORTFIX_VABSDIFFU4 portfix::simd::vabsdiffu4
#define PORTFIX_VSADS2 portfix::simd::vsads2
#define PORTFIX_VSADS4 portfix::simd::vsads4
#define PORTFIX_VSADU2 portfix::simd::vsadu2
#define PORTFIX_VSADU4 portfix::simd::vsadu4
#define PORTFIX_VMAXS2 portfix::simd::vmaxs2
#define PORTFIX_VMAXS4 portfix::simd::vmaxs4
#define PORTFIX_VMAXU2 portfix::simd::vmaxu2
#define PORTFIX_VMAXU4 portfix::simd::vmaxu4
#define PORTFIX_VMINS2 portfix::simd::vmins2
#define PORTFIX_VMINS4 portfix::simd::vmins4
#define PORTFIX_VMINU2 portfix::simd::vminu2
#define PORTFIX_VMINU4 portfix::simd::vminu4
#define PORTFIX_VCMPEQ2 portfix::simd::vcmpeq2
#define PORTFIX_VCMPEQ4 portfix::simd::vcmpeq4
#define PORTFIX_VCMPNE2 portfix::simd::vcmpne2
#define PORTFIX_VCMPNE4 portfix::simd::vcmpne4
#define PORTFIX_VCMPGES2 portfix::simd::vcmpges2
#define PORTFIX_VCMPGES4 portfix::simd::vcmpges4
#define PORTFIX_VCMPGEU2 portfix::simd::vcmpgeu2
#define PORTFIX_VCMPGEU4 portfix::simd::vcmpgeu4
#define PORTFIX_VCMPGTS2 portfix::simd::vcmpgts2
#define PORTFIX_VCMPGTS4 portfix::simd::vcmpgts4
#define PORTFIX_VCMPGTU2 portfix::simd::vcmpgtu2
#define PORTFIX_VCMPGTU4 portfix::simd::vcmpgtu4
#define PORTFIX_VCMPLES2 portfix::simd::vcmples2
#define PORTFIX_VCMPLES4 portfix::simd::vcmples4
#define PORTFIX_VCMPLEU2 portfix::simd::vcmpleu2
#define PORTFIX_VCMPLEU4 portfix::simd::vcmpleu4
#define PORTFIX_VCMPLTS2 portfix::simd::vcmplts2
#define PORTFIX_VCMPLTS4 portfix::simd::vcmplts4
#define PORTFIX_VCMPLTU2 portfix::simd::vcmpltu2
#define PORTFIX_VCMPLTU4 portfix::simd::vcmpltu4
#define PORTFIX_VSETEQ2 portfix::simd::vseteq2
#define PORTFIX_VSETEQ4 portfix::simd::vseteq4
#define PORTFIX_VSETNE2 portfix::simd::vsetne2
#define PORTFIX_VSETNE4 portfix::simd::vsetne4
#define PORTFIX_VSETGES2 portfix::simd::vsetges2
#define PORTFIX_VSETGES4 portfix::simd::vsetges4
#define PORTFIX_VSETGEU2 portfix::simd::vsetgeu2
#define PORTFIX_VSETGEU4 portfix::simd::vsetgeu4
#define PORTFIX_VSETGTS2 portfix::simd::vsetgts2
#define PORTFIX_VSETGTS4 portfix::simd::vsetgts4
#define PORTFIX_VSETGTU2 portfix::simd::vsetgtu2
#define PORTFIX_VSETGTU4 portfix::simd::vsetgtu4
#define PORTFIX_VSETLES2 portfix::simd::vsetles2
#define PORTFIX_VSETLES4 portfix::simd::vsetles4
#define PORTFIX_VSETLEU2 portfix::simd::vsetleu2
#define PORTFIX_VSETLEU4 portfix::simd::vsetleu4
#define PORTFIX_VSETLTS2 portfix::simd::vsetlts2
#define PORTFIX_VSETLTS4 portfix::simd::vsetlts4
#define PORTFIX_VSETLTU2 portfix::simd::vsetltu2
#define PORTFIX_VSETLTU4 portfix::simd::vsetltu4

namespace portfix {
namespace simd {

template <class E> __device__ inline int saturated(int value) {
  const int count = 1 << (8 * sizeof(E)), low = E(-1) < 0 ? -count / 2 : 0, high = low + count - 1;
  return value < low ? low : value > high ? high : value;
}

// Applies an operation to each pair of elements, widened to `int`, and keeps the low bits of each result.
template <class E, class Operation> __device__ inline unsigned each(unsigned a, unsigned b, Operation operation) {
  const unsigned bits = 8 * sizeof(E), mask = (1u << bits) - 1;
  unsigned result = 0;
  for (unsigned at = 0; at < 32; at += bits) result |= (unsigned(operation(E(a >> at), E(b >> at))) & mask) << at;
  return result;
}

// Each defines NAME2 and NAME4. In the formula, `a` and `b` are elements, and `E` is their type.
#define PORTFIX_SIMD_BODY(Element, y, formula) \
  { typedef Element E; return each<E>(x, y, [](int a, int b) -> int { return (void)b, formula; }); }
#define PORTFIX_SIMD_UNARY(name, sign, formula) \
  __device__ inline unsigned name##2(unsigned x) PORTFIX_SIMD_BODY(sign short, 0, formula) \
  __device__ inline unsigned name##4(unsigned x) PORTFIX_SIMD_BODY(sign char, 0, formula)
#define PORTFIX_SIMD_BINARY(name, sign, formula) \
  __device__ inline unsigned name##2(unsigned x, unsigned y) PORTFIX_SIMD_BODY(sign short, y, formula) \
  __device__ inline unsigned name##4(unsigned x, unsigned y) PORTFIX_SIMD_BODY(sign char, y, formula)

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
