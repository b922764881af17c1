// Read before any of ROCm's headers, so that HIP's names can be moved aside.
#pragma once
#include <hip/hip_runtime_api.h>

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

#define PORTFIX_IN_CUDA_CODE
