// The runtime describes the same GPU as the macros do. ROCm's own headers go on seeing the real one.
#pragma once
#include "runtime.h"

static inline hipError_t portfix_properties(hipDeviceProp_t* found, int device) {
  hipError_t status = hipGetDeviceProperties(found, device);
  if (status != hipSuccess) return status;
  found->warpSize = 32;
  found->texturePitchAlignment = 32;
  found->major = PORTFIX_CAPABILITY / 10;
  found->minor = PORTFIX_CAPABILITY % 10;
  return status;
}

static inline hipError_t portfix_attribute(int* value, hipDeviceAttribute_t attribute, int device) {
  hipError_t status = hipDeviceGetAttribute(value, attribute, device);
  if (status != hipSuccess) return status;
  if (attribute == hipDeviceAttributeWarpSize || attribute == hipDeviceAttributeTexturePitchAlignment) *value = 32;
  if (attribute == hipDeviceAttributeComputeCapabilityMajor) *value = PORTFIX_CAPABILITY / 10;
  if (attribute == hipDeviceAttributeComputeCapabilityMinor) *value = PORTFIX_CAPABILITY % 10;
  return status;
}

static inline hipError_t portfix_capability(int* major, int* minor, hipDevice_t device) {
  hipError_t status = portfix_attribute(major, hipDeviceAttributeComputeCapabilityMajor, device);
  return status == hipSuccess ? portfix_attribute(minor, hipDeviceAttributeComputeCapabilityMinor, device) : status;
}

static inline hipError_t portfix_version(int* version) {
  if (version) *version = PORTFIX_CUDA_VERSION_NUMBER;
  return version ? hipSuccess : hipErrorInvalidValue;
}

#undef hipGetDeviceProperties
#define hipGetDeviceProperties portfix_properties
#define hipDeviceGetAttribute portfix_attribute
#define hipDeviceComputeCapability portfix_capability
#define hipRuntimeGetVersion portfix_version
#define hipDriverGetVersion portfix_version

#ifdef __cplusplus
extern "C++" {
#include "launching.h"
#include "samplers.h"
#ifdef __HIP__
inline hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared, hipStream_t stream) {
  portfix::check_launch(grid, block, shared), portfix::images::send_changed_settings();
  return portfix_configure(grid, block, shared, stream);
}
#endif
}
#endif
