// Launches with attributes. HIP's lack those of clusters and of dependent launches, which libraries name for any GPU.
#pragma once
#include "launching.h"

#if HIP_VERSION >= 60400000
#ifdef __cplusplus
extern "C++" {
#endif

#define cudaLaunchAttributeIgnore ((hipLaunchAttributeID)0)
#define cudaLaunchAttributeClusterDimension ((hipLaunchAttributeID)4)
#define cudaLaunchAttributeClusterSchedulingPolicyPreference ((hipLaunchAttributeID)5)
#define cudaLaunchAttributeProgrammaticStreamSerialization ((hipLaunchAttributeID)6)
#define cudaLaunchAttributePreferredClusterDimension ((hipLaunchAttributeID)11)
#define cudaLaunchAttributePreferredSharedMemoryCarveout ((hipLaunchAttributeID)14)

typedef enum cudaClusterSchedulingPolicy {
  cudaClusterSchedulingPolicyDefault,
  cudaClusterSchedulingPolicySpread,
  cudaClusterSchedulingPolicyLoadBalancing
} cudaClusterSchedulingPolicy;

typedef struct portfix_cluster_size {
  unsigned x, y, z;
} portfix_cluster_size;

typedef union portfix_launch_value {
  char pad[64];
  hipAccessPolicyWindow accessPolicyWindow;
  int cooperative, priority, programmaticStreamSerializationAllowed;
  portfix_cluster_size clusterDim, preferredClusterDim;
  cudaClusterSchedulingPolicy clusterSchedulingPolicyPreference;
  unsigned sharedMemCarveout;
#if HIP_VERSION >= 70200000
  hipSynchronizationPolicy syncPolicy;
  hipLaunchMemSyncDomainMap memSyncDomainMap;
  hipLaunchMemSyncDomain memSyncDomain;
#endif
#ifdef __cplusplus
  // cudaLaunchAttributeValue stays HIP's, since streams and graphs take it too. As a template, it leaves `= {}` alone.
  template <class Value>
  auto operator=(const Value& of_hip) -> decltype((void)static_cast<const hipLaunchAttributeValue*>(&of_hip)) {
    __builtin_memcpy(pad, &of_hip, sizeof of_hip);
  }
#endif
} portfix_launch_value;

typedef struct cudaLaunchAttribute_st {
  hipLaunchAttributeID id;
  char pad[8 - sizeof(hipLaunchAttributeID)];
  portfix_launch_value val;
} cudaLaunchAttribute;

typedef struct cudaLaunchConfig_st {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  hipStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
} cudaLaunchConfig_t;

static inline void portfix_refuse_clusters(portfix_cluster_size size) {
  if (size.x > 1 || size.y > 1 || size.z > 1)
    portfix_stop("a kernel was launched in clusters of %u by %u by %u blocks, and AMD has none.", size.x, size.y,
                 size.z);
}

// The other attributes only tune, or let a kernel begin before the last one has ended, which it need not.
static inline hipError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* kernel, void** arguments) {
  if (!how) return hipErrorInvalidValue;
  int is_cooperative = 0;
  for (unsigned at = 0; at < how->numAttrs; ++at) {
    const cudaLaunchAttribute* attribute = &how->attrs[at];
    if (attribute->id == hipLaunchAttributeCooperative) is_cooperative = attribute->val.cooperative;
    if (attribute->id == cudaLaunchAttributeClusterDimension) portfix_refuse_clusters(attribute->val.clusterDim);
  }
  const size_t shared = how->dynamicSmemBytes;
  if (is_cooperative)
    return cudaLaunchCooperativeKernel(kernel, how->gridDim, how->blockDim, arguments, shared, how->stream);
  return cudaLaunchKernel(kernel, how->gridDim, how->blockDim, arguments, shared, how->stream);
}

static inline hipError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel,
                                                        const cudaLaunchConfig_t* how) {
  (void)kernel, (void)how;
  if (clusters) *clusters = 0;
  return hipErrorNotSupported;
}

#ifdef __cplusplus
template <class... Wanted>
static hipError_t portfix_launch_with(const cudaLaunchConfig_t* how, const void* kernel, Wanted... arguments) {
  void* places[] = {const_cast<void*>(static_cast<const volatile void*>(__builtin_addressof(arguments)))..., nullptr};
  return cudaLaunchKernelExC(how, kernel, places);
}

template <class... Wanted, class... Given>
static hipError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* how, void (*kernel)(Wanted...), Given&&... given) {
  return portfix_launch_with<Wanted...>(how, (const void*)kernel, static_cast<Given&&>(given)...);
}

template <class Kernel>
static hipError_t cudaOccupancyMaxActiveClusters(int* clusters, Kernel* kernel, const cudaLaunchConfig_t* how) {
  return cudaOccupancyMaxActiveClusters(clusters, (const void*)kernel, how);
}
#endif

#ifdef __HIP__
// A kernel begins only when the one before it has ended.
__device__ inline void cudaGridDependencySynchronize() {}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
#endif

#ifdef __cplusplus
}
#endif
#endif
