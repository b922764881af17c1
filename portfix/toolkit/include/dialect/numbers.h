// The device functions to which HIP gives another type or another rounding than CUDA.
#pragma once
#include "formats.h"

namespace portfix {
namespace formats {
#include "shared/rounding.inc"
}
namespace intrinsics_of_cuda {
using namespace formats;
namespace functions {
#include "shared/intrinsics.inc"
}
}  // namespace intrinsics_of_cuda
}  // namespace portfix
using namespace portfix::intrinsics_of_cuda::functions;

// Overloads that HIP lacks.
template <class T, class = decltype(T::x)>
__device__ T __ldg(const T* from) {
  return *from;
}
#define PORTFIX_SIGNED(name)                                         \
  template <class = void>                                            \
  __device__ long long name(long long* at, long long value) {        \
    return name((unsigned long long*)at, (unsigned long long)value); \
  }
PORTFIX_SIGNED(atomicAnd)
PORTFIX_SIGNED(atomicOr)
PORTFIX_SIGNED(atomicXor)
PORTFIX_SIGNED(atomicAnd_system)
PORTFIX_SIGNED(atomicOr_system)
PORTFIX_SIGNED(atomicXor_system)
#undef PORTFIX_SIGNED

// Projects write their own for doubles, for GPUs before sm_60. As a template, HIP's gives way to that.
#define PORTFIX_SUM(prefix, T) \
  prefix __device__ inline T atomicAdd(T* at, T value) { return portfix_hip_atomicAdd(at, value); }
PORTFIX_SUM(, int)
PORTFIX_SUM(, unsigned)
PORTFIX_SUM(, unsigned long long)
PORTFIX_SUM(, float)
PORTFIX_SUM(template <class = void>, unsigned long)
PORTFIX_SUM(template <class = void>, double)
#undef PORTFIX_SUM

// CUDA has these only for integers, so projects write their own for floats. As templates, HIP's give way to those.
#define PORTFIX_EXTREMES(prefix, T)                                                                 \
  prefix __device__ inline T atomicMin(T* at, T value) { return portfix_hip_atomicMin(at, value); } \
  prefix __device__ inline T atomicMax(T* at, T value) { return portfix_hip_atomicMax(at, value); }
PORTFIX_EXTREMES(, int)
PORTFIX_EXTREMES(, unsigned)
PORTFIX_EXTREMES(, unsigned long long)
PORTFIX_EXTREMES(template <class = void>, long long)
PORTFIX_EXTREMES(template <class = void>, unsigned long)
PORTFIX_EXTREMES(template <class = void>, float)
PORTFIX_EXTREMES(template <class = void>, double)
#undef PORTFIX_EXTREMES

// As a template, it gives way to a project's own.
template <class = void>
__device__ unsigned short atomicCAS(unsigned short* at, unsigned short expected, unsigned short wanted) {
  return portfix::formats::atomic_cas(at, expected, wanted);
}
