#ifndef PORTFIX_SCOPED_ATOMIC_H
#define PORTFIX_SCOPED_ATOMIC_H

// The atomics of block and system scope that HIP lacks. On NVIDIA each name is the plain intrinsic.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#pragma portfix macros

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#pragma portfix macros portfix::scoped

namespace portfix {
namespace scoped {

// Keeps an operand out of deduction, so that it is converted to the pointer's type.
template <class T>
struct Given {
  typedef T Type;
};

template <class T>
__device__ inline T atomic_add_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_add(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T>
__device__ inline T atomic_sub_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_add(cell, T(0u - value), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T>
__device__ inline T atomic_exch_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_exchange(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T>
__device__ inline T atomic_min_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_min(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T>
__device__ inline T atomic_max_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_max(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T>
__device__ inline T atomic_and_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_and(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T>
__device__ inline T atomic_or_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_or(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T>
__device__ inline T atomic_xor_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_xor(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T>
__device__ inline T atomic_cas_block(T* cell, typename Given<T>::Type old, typename Given<T>::Type value) {
  __hip_atomic_compare_exchange_strong(cell, &old, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_WORKGROUP);
  return old;
}

// On NVIDIA, too, only each component is atomic.
__device__ inline float2 atomic_add_block(float2* cell, float2 value) {
  float* parts = reinterpret_cast<float*>(cell);
  return make_float2(atomic_add_block(parts, value.x), atomic_add_block(parts + 1, value.y));
}
__device__ inline float4 atomic_add_block(float4* cell, float4 value) {
  float* parts = reinterpret_cast<float*>(cell);
  return make_float4(atomic_add_block(parts, value.x), atomic_add_block(parts + 1, value.y),
                     atomic_add_block(parts + 2, value.z), atomic_add_block(parts + 3, value.w));
}

__device__ inline unsigned atomic_inc_block(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(cell, limit, __ATOMIC_RELAXED, "workgroup");
}
__device__ inline unsigned atomic_dec_block(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(cell, limit, __ATOMIC_RELAXED, "workgroup");
}
__device__ inline unsigned atomic_inc_system(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(cell, limit, __ATOMIC_RELAXED, "");
}
__device__ inline unsigned atomic_dec_system(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(cell, limit, __ATOMIC_RELAXED, "");
}

}  // namespace scoped
}  // namespace portfix

#endif
#endif
