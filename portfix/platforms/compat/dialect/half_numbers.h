// HIP's conversions between half and the integers ignore the direction in their names.
#pragma once

#define PORTFIX_HALF_AND(name, Integer, to)                                                                     \
  PORTFIX_DEFINE(Integer, __half2##name##_##to(__half x), to_integer<to, Integer>(__half2float(x)))             \
  PORTFIX_DEFINE(__half, __##name##2half_##to(Integer x), __float2half_##to(portfix::halves::to_odd_float(x)))
#define PORTFIX_DIRECTED(to)                    \
  PORTFIX_HALF_AND(short, short, to)            \
  PORTFIX_HALF_AND(ushort, unsigned short, to)  \
  PORTFIX_HALF_AND(int, int, to)                \
  PORTFIX_HALF_AND(uint, unsigned, to)          \
  PORTFIX_HALF_AND(ll, long long, to)           \
  PORTFIX_HALF_AND(ull, unsigned long long, to)
PORTFIX_DIRECTED(rn)
PORTFIX_DIRECTED(ru)
PORTFIX_DIRECTED(rd)
PORTFIX_DIRECTED(rz)
#undef PORTFIX_DIRECTED
#undef PORTFIX_HALF_AND

// As templates, they give way to a project's own.
template <class = void> __device__ __half atomicAdd(__half* to, __half value) { return PORTFIX_HALF_ATOMIC_ADD(to, value); }
template <class = void> __device__ __half2 atomicAdd(__half2* to, __half2 value) { return PORTFIX_HALF_ATOMIC_ADD(to, value); }
template <class Type = __hip_bfloat16>
__device__ Type atomicAdd(__hip_bfloat16* to, typename portfix::halves::Exactly<Type>::type value) { return portfix::halves::atomic_add<Type>(to, value); }
template <class Type = __hip_bfloat162>
__device__ Type atomicAdd(__hip_bfloat162* to, typename portfix::halves::Exactly<Type>::type value) { return portfix::halves::atomic_add<Type>(to, value); }
template <class = void> __device__ unsigned short atomicCAS(unsigned short* at, unsigned short expected, unsigned short wanted) {
  return PORTFIX_SHORT_ATOMIC_CAS(at, expected, wanted);
}
