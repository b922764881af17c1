// CUDA's warp functions, on a logical warp of 32 lanes. HIP's own have been moved aside by enter.h.
#pragma once
#include "enter.h"
#include "portfix_warp.h"
#include "leave.h"

constexpr int warpSize = 32;

#define PORTFIX_SHUFFLE(name, Lane)                                                                               \
  template <class T>                                                                                              \
  __device__ __forceinline__ auto __##name##_sync(unsigned mask, __attribute__((maybe_undef)) T value, Lane lane, \
                                                  int width = 32)                                                 \
      -> decltype(portfix::warp::name(mask, value, lane)) {                                                       \
    return portfix::warp::name(mask, value, lane, width);                                                         \
  }                                                                                                               \
  /* Code that was written for AMD may ask for a width of 64. */                                                  \
  template <class T>                                                                                              \
  __device__ __forceinline__ auto __##name(__attribute__((maybe_undef)) T value, Lane lane, int width = 32)       \
      -> decltype(portfix::warp::name(0, value, lane)) {                                                          \
    if constexpr (std::is_arithmetic<T>::value)                                                                   \
      if (width > 32) return portfix_hip___##name(+value, lane, width);                                           \
    return portfix::warp::name(~0u, value, lane, width);                                                          \
  }
PORTFIX_SHUFFLE(shfl, int)
PORTFIX_SHUFFLE(shfl_up, unsigned)
PORTFIX_SHUFFLE(shfl_down, unsigned)
PORTFIX_SHUFFLE(shfl_xor, int)
#undef PORTFIX_SHUFFLE

__device__ inline unsigned __ballot_sync(unsigned mask, int vote) { return portfix::warp::ballot(mask, vote); }
__device__ inline int __any_sync(unsigned mask, int vote) { return portfix::warp::any(mask, vote); }
__device__ inline int __all_sync(unsigned mask, int vote) { return portfix::warp::all(mask, vote); }
__device__ inline int __uni_sync(unsigned mask, int vote) { return portfix::warp::uni(mask, vote); }
__device__ inline unsigned __ballot(int vote) { return __ballot_sync(~0u, vote); }
__device__ inline int __any(int vote) { return __any_sync(~0u, vote); }
__device__ inline int __all(int vote) { return __all_sync(~0u, vote); }
__device__ inline unsigned __activemask() { return portfix::warp::active_mask(); }
__device__ inline void __syncwarp(unsigned mask = ~0u) { portfix::warp::sync(mask); }

// Projects write their own of these for older GPUs. With the mask's type left open, these give way to those.
template <class Mask, class T>
__device__ unsigned __match_any_sync(Mask mask, T value) {
  return portfix::warp::match_any(mask, value);
}
template <class Mask, class T>
__device__ unsigned __match_all_sync(Mask mask, T value, int* same) {
  return portfix::warp::match_all(mask, value, same);
}
template <class Mask, class T>
__device__ auto __reduce_add_sync(Mask mask, T value) -> decltype(portfix::warp::reduce_add(mask, value)) {
  return portfix::warp::reduce_add(mask, value);
}
template <class Mask, class T>
__device__ auto __reduce_min_sync(Mask mask, T value) -> decltype(portfix::warp::reduce_min(mask, value)) {
  return portfix::warp::reduce_min(mask, value);
}
template <class Mask, class T>
__device__ auto __reduce_max_sync(Mask mask, T value) -> decltype(portfix::warp::reduce_max(mask, value)) {
  return portfix::warp::reduce_max(mask, value);
}
template <class Mask>
__device__ unsigned __reduce_and_sync(Mask mask, unsigned value) {
  return portfix::warp::reduce_and(mask, value);
}
template <class Mask>
__device__ unsigned __reduce_or_sync(Mask mask, unsigned value) {
  return portfix::warp::reduce_or(mask, value);
}
template <class Mask>
__device__ unsigned __reduce_xor_sync(Mask mask, unsigned value) {
  return portfix::warp::reduce_xor(mask, value);
}
