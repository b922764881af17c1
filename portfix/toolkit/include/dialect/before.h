// Read before any of ROCm's headers, so that HIP's names can be moved aside.
#pragma once
#define __hipPushCallConfiguration portfix_hip_configure
#include "quiet_api.h"
#undef __hipPushCallConfiguration

// clang begins each launch with a call of this name. launching.h checks the launch there, and goes on to HIP's.
extern "C" hipError_t portfix_configure(dim3, dim3, size_t, hipStream_t) __asm("__hipPushCallConfiguration");
inline hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, hipStream_t stream = 0);

// The field `warpSize` keeps its name for the project. ROCm's headers know it by the moved one.
struct portfix_hip_hipDeviceProp_t : hipDeviceProp_t {
  int& portfix_hip_warpSize = warpSize;
  portfix_hip_hipDeviceProp_t() : hipDeviceProp_t() {}
  portfix_hip_hipDeviceProp_t(const portfix_hip_hipDeviceProp_t& other) : hipDeviceProp_t(other) {}
  void operator=(const portfix_hip_hipDeviceProp_t& other) { hipDeviceProp_t::operator=(other); }
};
inline hipError_t portfix_hip_hipGetDeviceProperties(hipDeviceProp_t* found, int device) {
  return hipGetDeviceProperties(found, device);
}

// HIP's amd_mixed_dot hands these the insides of its own vector types. CUDA has no such function.
#define __ockl_sdot2(...) portfix_lacks_sdot2()
#define __ockl_udot2(...) portfix_lacks_udot2()
#define __ockl_sdot4(...) portfix_lacks_sdot4()
#define __ockl_udot4(...) portfix_lacks_udot4()

// HIP's `clock` and `clock64` read these. From gfx10.3 on the cycle counter has 20 bits, so the steady one serves.
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX8__) && !defined(__GFX9__)
#define __builtin_readcyclecounter() (__ockl_steadyctr_u64() * PORTFIX_CYCLES_IN_A_TICK)
#define __builtin_amdgcn_s_memtime() __builtin_readcyclecounter()
#endif

#define PORTFIX_IN_CUDA_CODE
