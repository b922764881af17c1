#ifndef PORTFIX_DOT_H
#define PORTFIX_DOT_H

// CUDA's integer dot products on any GPU. On NVIDIA each name is the plain intrinsic. On AMD it is one
// instruction where the architecture has it. The sums wrap round.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#pragma portfix macros

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#pragma portfix macros portfix::dot

namespace portfix {
namespace dot {

// In the device pass, `__has_builtin` answers for the architecture that is being compiled for.
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__SPIRV__)
#define PORTFIX_DOT_HAS(builtin) __has_builtin(builtin)
#else
#define PORTFIX_DOT_HAS(builtin) 0
#endif

template <class Element>
__device__ inline int element(unsigned word, int index) {
  return static_cast<Element>(word >> (8 * sizeof(Element) * index));
}

// Multiplies each element of `a` by a byte of `b`, from byte `first` on.
template <class A, class B>
__device__ inline unsigned sum_of_products(unsigned a, unsigned b, int first, unsigned sum) {
  for (int i = 0; i < int(4 / sizeof(A)); i++) sum += unsigned(element<A>(a, i) * element<B>(b, first + i));
  return sum;
}

template <class Bytes>
__device__ inline unsigned pack4(Bytes v) {
  return (v.x & 0xffu) | (v.y & 0xffu) << 8 | (v.z & 0xffu) << 16 | (v.w & 0xffu) << 24;
}
template <class Halves>
__device__ inline unsigned pack2(Halves v) {
  return (v.x & 0xffffu) | (v.y & 0xffffu) << 16;
}

__device__ inline int dp4a(int a, int b, int c) {
#if PORTFIX_DOT_HAS(__builtin_amdgcn_sdot4)
  return __builtin_amdgcn_sdot4(a, b, c, false);
#elif PORTFIX_DOT_HAS(__builtin_amdgcn_sudot4)
  return __builtin_amdgcn_sudot4(true, a, true, b, c, false);
#else
  return sum_of_products<signed char, signed char>(a, b, 0, c);
#endif
}

__device__ inline unsigned dp4a(unsigned a, unsigned b, unsigned c) {
#if PORTFIX_DOT_HAS(__builtin_amdgcn_udot4)
  return __builtin_amdgcn_udot4(a, b, c, false);
#else
  return sum_of_products<unsigned char, unsigned char>(a, b, 0, c);
#endif
}

__device__ inline int dp2a(int a, int b, int first, int c) {
#if PORTFIX_DOT_HAS(__builtin_amdgcn_sdot2)
  typedef short Pair __attribute__((ext_vector_type(2)));
  const Pair widened = {short(element<signed char>(b, first)), short(element<signed char>(b, first + 1))};
  return __builtin_amdgcn_sdot2(__builtin_bit_cast(Pair, a), widened, c, false);
#else
  return sum_of_products<short, signed char>(a, b, first, c);
#endif
}

__device__ inline unsigned dp2a(unsigned a, unsigned b, int first, unsigned c) {
#if PORTFIX_DOT_HAS(__builtin_amdgcn_udot2)
  typedef unsigned short Half;
  typedef Half Pair __attribute__((ext_vector_type(2)));
  const Pair widened = {Half(element<unsigned char>(b, first)), Half(element<unsigned char>(b, first + 1))};
  return __builtin_amdgcn_udot2(__builtin_bit_cast(Pair, a), widened, c, false);
#else
  return sum_of_products<unsigned short, unsigned char>(a, b, first, c);
#endif
}

#undef PORTFIX_DOT_HAS

__device__ inline int dp4a(char4 a, char4 b, int c) { return dp4a(int(pack4(a)), int(pack4(b)), c); }
__device__ inline unsigned dp4a(uchar4 a, uchar4 b, unsigned c) { return dp4a(pack4(a), pack4(b), c); }

__device__ inline int dp2a_lo(int a, int b, int c) { return dp2a(a, b, 0, c); }
__device__ inline unsigned dp2a_lo(unsigned a, unsigned b, unsigned c) { return dp2a(a, b, 0, c); }
__device__ inline int dp2a_lo(short2 a, char4 b, int c) { return dp2a(int(pack2(a)), int(pack4(b)), 0, c); }
__device__ inline unsigned dp2a_lo(ushort2 a, uchar4 b, unsigned c) { return dp2a(pack2(a), pack4(b), 0, c); }

__device__ inline int dp2a_hi(int a, int b, int c) { return dp2a(a, b, 2, c); }
__device__ inline unsigned dp2a_hi(unsigned a, unsigned b, unsigned c) { return dp2a(a, b, 2, c); }
__device__ inline int dp2a_hi(short2 a, char4 b, int c) { return dp2a(int(pack2(a)), int(pack4(b)), 2, c); }
__device__ inline unsigned dp2a_hi(ushort2 a, uchar4 b, unsigned c) { return dp2a(pack2(a), pack4(b), 2, c); }

}  // namespace dot
}  // namespace portfix

#endif
#endif
