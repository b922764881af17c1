#ifndef PORTFIX_SCOPED_ATOMIC_H
#define PORTFIX_SCOPED_ATOMIC_H

// The atomics of block and system scope that HIP lacks. On NVIDIA each name is the plain intrinsic.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#define PORTFIX_ATOMIC_ADD_BLOCK atomicAdd_block
#define PORTFIX_ATOMIC_SUB_BLOCK atomicSub_block
#define PORTFIX_ATOMIC_EXCH_BLOCK atomicExch_block
#define PORTFIX_ATOMIC_MIN_BLOCK atomicMin_block
#define PORTFIX_ATOMIC_MAX_BLOCK atomicMax_block
#define PORTFIX_ATOMIC_INC_BLOCK atomicInc_block
#define PORTFIX_ATOMIC_DEC_BLOCK atomicDec_block
#define PORTFIX_ATOMIC_CAS_BLOCK atomicCAS_block
#define PORTFIX_ATOMIC_AND_BLOCK atomicAnd_block
#define PORTFIX_ATOMIC_OR_BLOCK atomicOr_block
#define PORTFIX_ATOMIC_XOR_BLOCK atomicXor_block
#define PORTFIX_ATOMIC_INC_SYSTEM atomicInc_system
#define PORTFIX_ATOMIC_DEC_SYSTEM atomicDec_system

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#define PORTFIX_ATOMIC_ADD_BLOCK portfix::scoped::add_block
#define PORTFIX_ATOMIC_SUB_BLOCK portfix::scoped::sub_block
#define PORTFIX_ATOMIC_EXCH_BLOCK portfix::scoped::exch_block
#define PORTFIX_ATOMIC_MIN_BLOCK portfix::scoped::min_block
#define PORTFIX_ATOMIC_MAX_BLOCK portfix::scoped::max_block
#define PORTFIX_ATOMIC_INC_BLOCK portfix::scoped::inc_block
#define PORTFIX_ATOMIC_DEC_BLOCK portfix::scoped::dec_block
#define PORTFIX_ATOMIC_CAS_BLOCK portfix::scoped::cas_block
#define PORTFIX_ATOMIC_AND_BLOCK portfix::scoped::and_block
#define PORTFIX_ATOMIC_OR_BLOCK portfix::scoped::or_block
#define PORTFIX_ATOMIC_XOR_BLOCK portfix::scoped::xor_block
#define PORTFIX_ATOMIC_INC_SYSTEM portfix::scoped::inc_system
#define PORTFIX_ATOMIC_DEC_SYSTEM portfix::scoped::dec_system

namespace portfix {
namespace scoped {

// Keeps an operand out of deduction, so that it is converted to the pointer's type.
template <class T> struct Given { typedef T Type; };

template <class T> __device__ inline T add_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_add(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T> __device__ inline T sub_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_add(cell, T(0u - value), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T> __device__ inline T exch_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_exchange(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T> __device__ inline T min_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_min(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T> __device__ inline T max_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_max(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T> __device__ inline T and_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_and(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T> __device__ inline T or_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_or(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T> __device__ inline T xor_block(T* cell, typename Given<T>::Type value) {
  return __hip_atomic_fetch_xor(cell, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
template <class T> __device__ inline T cas_block(T* cell, typename Given<T>::Type old, typename Given<T>::Type value) {
  __hip_atomic_compare_exchange_strong(cell, &old, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_WORKGROUP);
  return old;
}

// On NVIDIA, too, only each component is atomic.
__device__ inline float2 add_block(float2* cell, float2 value) {
  float* parts = reinterpret_cast<float*>(cell);
  return make_float2(add_block(parts, value.x), add_block(parts + 1, value.y));
}
__device__ inline float4 add_block(float4* cell, float4 value) {
  float* parts = reinterpret_cast<float*>(cell);
  return make_float4(add_block(parts, value.x), add_block(parts + 1, value.y), add_block(parts + 2, value.z),
                     add_block(parts + 3, value.w));
}

__device__ inline unsigned inc_block(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(cell, limit, __ATOMIC_RELAXED, "workgroup");
}
__device__ inline unsigned dec_block(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(cell, limit, __ATOMIC_RELAXED, "workgroup");
}
__device__ inline unsigned inc_system(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(cell, limit, __ATOMIC_RELAXED, "");
}
__device__ inline unsigned dec_system(unsigned* cell, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(cell, limit, __ATOMIC_RELAXED, "");
}

}  // namespace scoped
}  // namespace portfix

#endif
#endif
