#ifndef PORTFIX_CACHE_H
#define PORTFIX_CACHE_H

// CUDA's loads and stores with cache hints, on any GPU. On NVIDIA each name is the plain intrinsic.
// As there, the address must be in global memory, and a multiple of the type's size.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#pragma portfix macros

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#pragma portfix macros portfix::cache

namespace portfix {
namespace cache {

// Keeps a stored value out of deduction, so that it is converted to the pointer's type.
template <class T>
struct Given {
  typedef T Type;
};

// The builtins reject classes such as `float4` and `__half`, so a value travels as plain bits.
template <int Size>
struct Bits;
template <>
struct Bits<1> {
  typedef unsigned char Type;
};
template <>
struct Bits<2> {
  typedef unsigned short Type;
};
template <>
struct Bits<4> {
  typedef unsigned Type;
};
template <>
struct Bits<8> {
  typedef unsigned long long Type;
};
template <>
struct Bits<16> {
  typedef unsigned Type __attribute__((ext_vector_type(4)));
};

template <class To, class From>
__device__ inline To same_bits(From from) {
  To to;
  __builtin_memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

template <class T>
struct Streaming {
  typedef typename Bits<sizeof(T)>::Type Word;
  typedef Word __attribute__((may_alias, address_space(1))) Cell;
  static __device__ T load(const T* from) { return same_bits<T, Word>(__builtin_nontemporal_load((const Cell*)from)); }
  static __device__ void store(T* to, T value) { __builtin_nontemporal_store(same_bits<Word>(value), (Cell*)to); }
};

// A relaxed atomic passes by the caches that serve less than its scope, and stays inside a polling loop.
template <class T, int Scope, int Size = sizeof(T)>
struct Coherent {
  typedef typename Bits<Size>::Type Word;
  typedef Word __attribute__((may_alias, address_space(1))) Cell;
  static __device__ T load(const T* from) {
    return same_bits<T, Word>(__hip_atomic_load((const Cell*)from, __ATOMIC_RELAXED, Scope));
  }
  static __device__ void store(T* to, T value) {
    __hip_atomic_store((Cell*)to, same_bits<Word>(value), __ATOMIC_RELAXED, Scope);
  }
};

// There is no atomic of 16 bytes. A volatile access does the same in one instruction, but waits until it is done.
template <class T, int Scope>
struct Coherent<T, Scope, 16> {
  typedef Bits<16>::Type Word;
  typedef volatile Word __attribute__((may_alias, address_space(1))) Cell;
  static __device__ T load(const T* from) {
    const Word word = *(const Cell*)from;
    return same_bits<T>(word);
  }
  static __device__ void store(T* to, T value) { *(Cell*)to = same_bits<Word>(value); }
};

template <class T>
using DeviceWide = Coherent<T, __HIP_MEMORY_SCOPE_AGENT>;
template <class T>
using SystemWide = Coherent<T, __HIP_MEMORY_SCOPE_SYSTEM>;

template <class T>
__device__ inline T ldca(const T* from) {
  return *from;
}
template <class T>
__device__ inline T ldcs(const T* from) {
  return Streaming<T>::load(from);
}
template <class T>
__device__ inline T ldlu(const T* from) {
  return Streaming<T>::load(from);
}
template <class T>
__device__ inline T ldcg(const T* from) {
  return DeviceWide<T>::load(from);
}
template <class T>
__device__ inline T ldcv(const T* from) {
  return SystemWide<T>::load(from);
}

template <class T>
__device__ inline void stwb(T* to, typename Given<T>::Type value) {
  *to = value;
}
template <class T>
__device__ inline void stcs(T* to, typename Given<T>::Type value) {
  Streaming<T>::store(to, value);
}
template <class T>
__device__ inline void stcg(T* to, typename Given<T>::Type value) {
  DeviceWide<T>::store(to, value);
}
template <class T>
__device__ inline void stwt(T* to, typename Given<T>::Type value) {
  SystemWide<T>::store(to, value);
}

}  // namespace cache
}  // namespace portfix

#endif
#endif
