#ifndef PORTFIX_PTX_H
#define PORTFIX_PTX_H

// PTX instructions in C++, for AMD. NVIDIA keeps the asm statement that stands beside each use.
#ifdef __HIP__

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#define PORTFIX_PTX_INLINE __attribute__((device, always_inline)) inline

extern "C++" {
namespace portfix {
namespace ptx {

// Bit 4a + 2b + c of `table` is the result for the input bits a, b and c. A constant table folds away.
PORTFIX_PTX_INLINE unsigned lop3(unsigned a, unsigned b, unsigned c, unsigned table) {
  unsigned by_c[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) by_c[i] = (table >> 2 * i & 1 ? ~c : 0) | (table >> 2 * i & 2 ? c : 0);
  return (~a & ((~b & by_c[0]) | (b & by_c[1]))) | (a & ((~b & by_c[2]) | (b & by_c[3])));
}

// Unlike __byte_perm, the top bit of a selector spreads the byte's sign.
PORTFIX_PTX_INLINE unsigned prmt(unsigned low, unsigned high, unsigned selectors) {
  const unsigned long long bytes = static_cast<unsigned long long>(high) << 32 | low;
  unsigned result = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const unsigned selector = selectors >> 4 * i, byte = bytes >> 8 * (selector & 7) & 0xff;
    result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

// Positions and lengths count eight bits, and may reach past the value.
template <class T> PORTFIX_PTX_INLINE T bfe(T value, unsigned position, unsigned length) {
  const unsigned bits = sizeof(T) * 8;
  position &= 0xff, length &= 0xff;
  if (length == 0) return 0;
  if (position >= bits) return T(-1) < T(0) ? value >> (bits - 1) : 0;
  if (length > bits - position) length = bits - position;
  return T(static_cast<unsigned long long>(value) << (bits - position - length)) >> (bits - length);
}
template <class T> PORTFIX_PTX_INLINE T bfi(T field, T base, unsigned position, unsigned length) {
  const unsigned bits = sizeof(T) * 8;
  position &= 0xff, length &= 0xff;
  if (position >= bits) return base;
  const T mask = (length >= bits ? ~T(0) : (T(1) << length) - 1) << position;
  return (base & ~mask) | (field << position & mask);
}
// The place of the highest bit that is no sign bit, or all ones.
template <class T> PORTFIX_PTX_INLINE unsigned bfind(T value) {
  const unsigned long long magnitude = value < T(0) ? T(~value) : value;
  return magnitude ? 63 - __builtin_clzll(magnitude) : ~0u;
}

PORTFIX_PTX_INLINE unsigned funnel_amount(unsigned amount, bool clamp) {
  return clamp ? (amount < 32 ? amount : 32) : amount & 31;
}
PORTFIX_PTX_INLINE unsigned shf_l(unsigned low, unsigned high, unsigned amount, bool clamp) {
  return (static_cast<unsigned long long>(high) << 32 | low) << funnel_amount(amount, clamp) >> 32;
}
PORTFIX_PTX_INLINE unsigned shf_r(unsigned low, unsigned high, unsigned amount, bool clamp) {
  return (static_cast<unsigned long long>(high) << 32 | low) >> funnel_amount(amount, clamp);
}

template <class T> PORTFIX_PTX_INLINE T mul_hi(T a, T b) {
  if (sizeof(T) < 8) return static_cast<unsigned long long>(a) * static_cast<unsigned long long>(b) >> sizeof(T) * 8 % 64;
  return static_cast<unsigned __int128>(a) * static_cast<unsigned __int128>(b) >> 64;
}

// PTX memory has no types, so these may alias anything. `address` is a pointer, or an integer that holds one.
template <class T, int N> struct Cell {
  typedef T __attribute__((ext_vector_type(N), may_alias)) type;
};
template <class T> struct Cell<T, 1> {
  typedef T __attribute__((may_alias)) type;
};
template <class T, int N> using Vector = typename Cell<T, N>::type;

template <class T, int N = 1, class Address>
PORTFIX_PTX_INLINE typename Cell<T, N>::type load(Address address, long offset = 0) {
  return *(const typename Cell<T, N>::type*)((const char*)address + offset);
}
// The fences cost nothing: like an asm's "memory" clobber, they only keep the compiler from reordering.
template <class T, int N = 1, class Address>
PORTFIX_PTX_INLINE typename Cell<T, N>::type load_volatile(Address address, long offset = 0) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  const typename Cell<T, N>::type value = *(const volatile typename Cell<T, N>::type*)((const char*)address + offset);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return value;
}
template <class T, int N = 1, class Address>
PORTFIX_PTX_INLINE void store(typename Cell<T, N>::type value, Address address, long offset = 0) {
  *(typename Cell<T, N>::type*)((char*)address + offset) = value;
}
template <class T, int N = 1, class Address>
PORTFIX_PTX_INLINE void store_volatile(typename Cell<T, N>::type value, Address address, long offset = 0) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  *(volatile typename Cell<T, N>::type*)((char*)address + offset) = value;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}
template <class T, int order, int scope, class Address>
PORTFIX_PTX_INLINE T load_atomic(Address address, long offset = 0) {
  return __hip_atomic_load((T*)((char*)address + offset), order, scope);
}
template <class T, int order, int scope, class Address>
PORTFIX_PTX_INLINE void store_atomic(T value, Address address, long offset = 0) {
  __hip_atomic_store((T*)((char*)address + offset), value, order, scope);
}

}  // namespace ptx
}  // namespace portfix
}

#undef PORTFIX_PTX_INLINE
#endif
#endif
