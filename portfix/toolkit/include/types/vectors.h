// CUDA's vector types: plain structs, with CUDA's alignment. They take the place of HIP's classes, in ROCm's headers
// too.
#ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H
#include <hip/amd_detail/host_defines.h>

#ifdef __cplusplus
#include "throwing.h"  // Before any header of the standard library.
#include <array>
#include <iosfwd>
#include <type_traits>
extern "C++" {
struct dim3;
struct uint3;
namespace portfix {
template <class T, unsigned count>
struct VectorOf;

// Code that was ported to HIP may count on its operators. They take converted operands, so that a project's own win.
template <class Vector, class T>
struct Operand {
  T parts[sizeof(Vector) / sizeof(T)];
  __host__ __device__ Operand(const Vector& all) { __builtin_memcpy(parts, &all, sizeof all); }
  template <class Number, class = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
  __host__ __device__ Operand(Number each) {
    for (T& part : parts) part = each;
  }
  __host__ __device__ Vector whole() const {
    Vector all;
    __builtin_memcpy(&all, parts, sizeof all);
    return all;
  }
};
template <class Vector>
struct Target {
  Vector& vector;
  __host__ __device__ Target(Vector& given) : vector(given) {}
};
}  // namespace portfix
// ROCm's headers name these.
template <class T, unsigned count>
using HIP_vector_type = typename portfix::VectorOf<T, count>::type;
template <class T, unsigned count>
struct HIP_vector_base;

#define PORTFIX_OPERATOR(V, T, symbol, assigning)                                                      \
  template <class Late = V>                                                                            \
  friend __host__ __device__ Late operator symbol(PORTFIX_OPERAND(V, T) a, PORTFIX_OPERAND(V, T) b) {  \
    for (unsigned at = 0; at < sizeof(Late) / sizeof(T); ++at) a.parts[at] assigning b.parts[at];      \
    return a.whole();                                                                                  \
  }                                                                                                    \
  template <class Late = V>                                                                            \
  friend __host__ __device__ Late& operator assigning(portfix::Target<V> a, PORTFIX_OPERAND(V, T) b) { \
    return a.vector = PORTFIX_OPERAND(V, T)(a.vector).whole() symbol b;                                \
  }
#define PORTFIX_OPERAND(V, T) portfix::Operand<typename std::conditional<true, V, Late>::type, T>
#ifdef __HIP__
// rocRAND reads a vector by `[at]` or by `.data[at]`.
#define PORTFIX_AS_ARRAY(T)                                                   \
  __host__ __device__ T* portfix_parts() const { return const_cast<T*>(&x); } \
  __host__ __device__ T& operator[](size_t at) const { return data[at]; }     \
  __declspec(property(get = portfix_parts)) T* data;
#else
#define PORTFIX_AS_ARRAY(T) \
  T& operator[](size_t at) const { return const_cast<T*>(&x)[at]; }
#endif
#define PORTFIX_OPERATORS(V, T) \
  PORTFIX_AS_ARRAY(T)           \
  PORTFIX_OPERATOR(V, T, +, +=) \
  PORTFIX_OPERATOR(V, T, -, -=) \
  PORTFIX_OPERATOR(V, T, *, *=) \
  PORTFIX_OPERATOR(V, T, /, /=)
#define PORTFIX_KNOWN_AS(V, T, count)  \
  template <>                          \
  struct portfix::VectorOf<T, count> { \
    typedef V type;                    \
  };
// CUDA's dim3 can be made from a uint3, and HIP's cannot.
#define PORTFIX_AS_SIZE(V, ...)                                                                                      \
  template <class Size,                                                                                              \
            class = typename std::enable_if<std::is_same<Size, dim3>::value && std::is_same<V, uint3>::value>::type> \
  constexpr __host__ __device__ operator Size() const {                                                              \
    return Size(__VA_ARGS__);                                                                                        \
  }
#define PORTFIX_MAKER constexpr __host__ __device__ inline
#define PORTFIX_MADE(V) V
#else
#define PORTFIX_OPERATORS(V, T)
#define PORTFIX_KNOWN_AS(V, T, count)
#define PORTFIX_AS_SIZE(V, ...)
#define PORTFIX_MAKER static inline
#define PORTFIX_MADE(V) (V)
#endif

#define PORTFIX_VECTOR(V, T, alignment, parameters, ...) \
  typedef struct __attribute__((aligned(alignment))) V { \
    T __VA_ARGS__;                                       \
    PORTFIX_OPERATORS(V, T)                              \
    PORTFIX_AS_SIZE(V, __VA_ARGS__)                      \
  } V;                                                   \
  PORTFIX_MAKER V make_##V parameters { return PORTFIX_MADE(V){__VA_ARGS__}; }
#define PORTFIX_FOUR(V, T, alignment) PORTFIX_VECTOR(V, T, alignment, (T x, T y, T z, T w), x, y, z, w)
#define PORTFIX_VECTORS(stem, T)                                  \
  PORTFIX_VECTOR(stem##1, T, sizeof(T), (T x), x)                 \
  PORTFIX_VECTOR(stem##2, T, 2 * sizeof(T), (T x, T y), x, y)     \
  PORTFIX_VECTOR(stem##3, T, sizeof(T), (T x, T y, T z), x, y, z) \
  PORTFIX_FOUR(stem##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)    \
  PORTFIX_KNOWN_AS(stem##1, T, 1)                                 \
  PORTFIX_KNOWN_AS(stem##2, T, 2)                                 \
  PORTFIX_KNOWN_AS(stem##3, T, 3)                                 \
  PORTFIX_KNOWN_AS(stem##4, T, 4)
#define PORTFIX_WIDE_VECTORS(stem, T) \
  PORTFIX_VECTORS(stem, T)            \
  PORTFIX_FOUR(stem##4_16a, T, 16)    \
  PORTFIX_FOUR(stem##4_32a, T, 32)
PORTFIX_VECTORS(char, signed char)
PORTFIX_VECTORS(uchar, unsigned char)
PORTFIX_VECTORS(short, short)
PORTFIX_VECTORS(ushort, unsigned short)
PORTFIX_VECTORS(int, int)
PORTFIX_VECTORS(uint, unsigned)
PORTFIX_VECTORS(float, float)
PORTFIX_WIDE_VECTORS(long, long)
PORTFIX_WIDE_VECTORS(ulong, unsigned long)
PORTFIX_WIDE_VECTORS(longlong, long long)
PORTFIX_WIDE_VECTORS(ulonglong, unsigned long long)
PORTFIX_WIDE_VECTORS(double, double)

#ifdef __cplusplus
template <unsigned count>
struct portfix::VectorOf<char, count> : VectorOf<signed char, count> {};
}
#endif
// ROCm's headers, and the helpers of `portfix apply`, know bfloat16 by HIP's names.
#define __hip_bfloat16 __nv_bfloat16
#define __hip_bfloat162 __nv_bfloat162
#endif
