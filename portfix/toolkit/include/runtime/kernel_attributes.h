// What the runtime says of a kernel agrees with the unit that it was compiled in, and with the GPU's properties.
#pragma once
#include "properties.h"

#define cudaFuncAttributeNonPortableClusterSizeAllowed ((hipFuncAttribute)14)

// That of the current device. 0 if there is none.
static inline int portfix_current(hipDeviceAttribute_t attribute) {
  int device = 0;
  return hipGetDevice(&device) == hipSuccess ? portfix_value_of(attribute, device) : 0;
}

#define PORTFIX_LACKS_SHARED_MEMORY \
  "a kernel needs %zu bytes of shared memory, and this GPU has %d. Use smaller tiles on AMD."

// NVIDIA's GPUs give a block up to 227 KB, and most of AMD's 64.
static inline int portfix_only_nvidia_grants(size_t shared) {
  if (shared <= 64 << 10 || shared > 227 << 10) return 0;
  const size_t most = portfix_current(hipDeviceAttributeSharedMemPerBlockOptin);
  return most && shared > most;
}

static inline int portfix_most_dynamic_shared_memory(const void* kernel, size_t static_bytes) {
  const int granted = portfix_kernel_of(kernel)->granted_shared_memory;
  if (granted >= 0) return granted;
  return static_bytes < PORTFIX_USUAL_SHARED_MEMORY ? PORTFIX_USUAL_SHARED_MEMORY - (int)static_bytes : 0;
}

static inline hipError_t cudaFuncGetAttributes(hipFuncAttributes* found, const void* kernel) {
  const hipError_t status = hipFuncGetAttributes(found, kernel);
  if (status != hipSuccess) return status;
  found->ptxVersion = found->binaryVersion = portfix_kernel_of(kernel)->capability;
  found->maxDynamicSharedSizeBytes = portfix_most_dynamic_shared_memory(kernel, found->sharedSizeBytes);
  return hipSuccess;
}

// A program may try a smaller size next. If it does not, the launch stops it, unless only the sum is too large.
static inline hipError_t portfix_refuse_shared_memory(size_t total, int dynamic) {
  const int most = portfix_current(hipDeviceAttributeSharedMemPerBlockOptin);
  if (dynamic <= most) portfix_stop(PORTFIX_LACKS_SHARED_MEMORY, total, most);
  fprintf(stderr, "portfix: " PORTFIX_LACKS_SHARED_MEMORY "\n", total, most);
  return hipErrorInvalidValue;
}

static inline hipError_t cudaFuncSetAttribute(const void* kernel, hipFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) return hipSuccess;  // The launch refuses a cluster.
  if (attribute != hipFuncAttributeMaxDynamicSharedMemorySize) return hipFuncSetAttribute(kernel, attribute, value);
  hipFuncAttributes has;
  hipError_t status = hipFuncGetAttributes(&has, kernel);
  if (status != hipSuccess) return status;
  const size_t total = has.sharedSizeBytes + value;
  if (portfix_only_nvidia_grants(total)) return portfix_refuse_shared_memory(total, value);
  status = hipFuncSetAttribute(kernel, attribute, value);
  if (status == hipSuccess) portfix_kernel_of(kernel)->granted_shared_memory = value;
  return status;
}

#ifdef __cplusplus
extern "C++" {
template <class Kernel>
static hipError_t cudaFuncGetAttributes(hipFuncAttributes* found, Kernel* kernel) {
  return cudaFuncGetAttributes(found, (const void*)kernel);
}
template <class Kernel>
static hipError_t cudaFuncSetAttribute(Kernel* kernel, hipFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
}
#endif
