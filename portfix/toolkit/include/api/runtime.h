// What HIP's runtime API lacks. A paragraph supplies the names before its colon.

// CUDART_VERSION: undefined it would read as 0.
#ifndef CUDART_VERSION
#define CUDART_VERSION PORTFIX_CUDA_VERSION_NUMBER
#endif

// CUDART_CB, CUDARTAPI: calling conventions, which only matter on 32-bit Windows.
#define CUDART_CB
#define CUDARTAPI

// cudaSharedmemCarveoutDefault, cudaSharedmemCarveoutMaxL1, cudaSharedmemCarveoutMaxShared: a hint, in percent.
#define cudaSharedmemCarveoutDefault (-1)
#define cudaSharedmemCarveoutMaxL1 0
#define cudaSharedmemCarveoutMaxShared 100

// cudaEventCreate: HIP's takes no flags.
inline hipError_t cudaEventCreate(hipEvent_t* event, unsigned flags = 0) {
  return hipEventCreateWithFlags(event, flags);
}

// cudaMallocHost: HIP's takes no flags, and is deprecated.
template <class T>
hipError_t cudaMallocHost(T** pointer, size_t size, unsigned flags = 0) {
  return hipHostMalloc((void**)pointer, size, flags);
}

// cudaHostAlloc: before ROCm 6.4, HIP's takes only a void**.
template <class T>
hipError_t cudaHostAlloc(T** pointer, size_t size, unsigned flags) {
  return hipHostMalloc((void**)pointer, size, flags);
}

// cudaHostGetDevicePointer: HIP's takes only a void**.
template <class T>
hipError_t cudaHostGetDevicePointer(T** device, void* host, unsigned flags) {
  return hipHostGetDevicePointer((void**)device, host, flags);
}

// cudaMallocPitch: before ROCm 7, HIP's takes only a void**.
template <class T>
hipError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return hipMallocPitch((void**)pointer, pitch, width, height);
}

// cudaMalloc3DArray: HIP's has no default for the flags.
inline hipError_t cudaMalloc3DArray(hipArray_t* array, const hipChannelFormatDesc* format, hipExtent extent,
                                    unsigned flags = 0) {
  return hipMalloc3DArray(array, format, extent, flags);
}

// cudaMemcpy2DArrayToArray: HIP's has no default for the direction.
template <class From>
hipError_t cudaMemcpy2DArrayToArray(hipArray_t to, size_t toX, size_t toY, From from, size_t fromX, size_t fromY,
                                    size_t width, size_t height, hipMemcpyKind kind = hipMemcpyDeviceToDevice) {
  return hipMemcpy2DArrayToArray(to, toX, toY, from, fromX, fromY, width, height, kind);
}

// cudaStreamWaitEvent: before ROCm 6.4, HIP's has no default for the flags.
inline hipError_t cudaStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags = 0) {
  return hipStreamWaitEvent(stream, event, flags);
}

// cudaMemPrefetchAsync, cudaMemAdvise: CUDA 13 passes a location where HIP takes a device.
inline int portfix_device(int device) { return device; }
inline int portfix_device(hipMemLocation place) {
  return place.type == hipMemLocationTypeDevice ? place.id : hipCpuDeviceId;
}
inline hipError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int device, hipStream_t stream = 0) {
  return hipMemPrefetchAsync(pointer, size, device, stream);
}
inline hipError_t cudaMemPrefetchAsync(const void* pointer, size_t size, hipMemLocation place, unsigned,
                                       hipStream_t stream = 0) {
  return hipMemPrefetchAsync(pointer, size, portfix_device(place), stream);
}
template <class Place>
hipError_t cudaMemAdvise(const void* pointer, size_t size, hipMemoryAdvise advice, Place place) {
  return hipMemAdvise(pointer, size, advice, portfix_device(place));
}

// cudaSignalExternalSemaphoresAsync, cudaWaitExternalSemaphoresAsync: HIP's have no default for the stream.
inline hipError_t cudaSignalExternalSemaphoresAsync(const hipExternalSemaphore_t* semaphores,
                                                    const hipExternalSemaphoreSignalParams* parameters, unsigned count,
                                                    hipStream_t stream = 0) {
  return hipSignalExternalSemaphoresAsync(semaphores, parameters, count, stream);
}
inline hipError_t cudaWaitExternalSemaphoresAsync(const hipExternalSemaphore_t* semaphores,
                                                  const hipExternalSemaphoreWaitParams* parameters, unsigned count,
                                                  hipStream_t stream = 0) {
  return hipWaitExternalSemaphoresAsync(semaphores, parameters, count, stream);
}

// cudaGraphInstantiate, cudaGraphInstantiateWithFlags: CUDA 12 takes flags in place of the log.
inline hipError_t cudaGraphInstantiate(hipGraphExec_t* result, hipGraph_t graph, hipGraphNode_t* failed, char* log,
                                       size_t size) {
  return hipGraphInstantiate(result, graph, failed, log, size);
}
inline hipError_t cudaGraphInstantiate(hipGraphExec_t* result, hipGraph_t graph, unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(result, graph, flags);
}
inline hipError_t cudaGraphInstantiateWithFlags(hipGraphExec_t* result, hipGraph_t graph,
                                                unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(result, graph, flags);
}

// cudaGraphExecUpdate, cudaGraphExecUpdateResultInfo: CUDA 12 puts the results into one struct.
struct cudaGraphExecUpdateResultInfo {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode, errorFromNode;
};
inline hipError_t cudaGraphExecUpdate(hipGraphExec_t old, hipGraph_t graph, hipGraphNode_t* failed,
                                      hipGraphExecUpdateResult* result) {
  return hipGraphExecUpdate(old, graph, failed, result);
}
inline hipError_t cudaGraphExecUpdate(hipGraphExec_t old, hipGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  info->errorFromNode = 0;
  return hipGraphExecUpdate(old, graph, &info->errorNode, &info->result);
}

// cudaGraphAddDependencies, cudaGraphRemoveDependencies, cudaGraphGetEdges, cudaGraphNodeGetDependencies,
// cudaGraphNodeGetDependentNodes: CUDA 13 adds data to each edge. HIP has none, so only a null pointer compiles.
inline hipError_t cudaGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                           size_t count) {
  return hipGraphAddDependencies(graph, from, to, count);
}
inline hipError_t cudaGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                           decltype(nullptr), size_t count) {
  return hipGraphAddDependencies(graph, from, to, count);
}
inline hipError_t cudaGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                              size_t count) {
  return hipGraphRemoveDependencies(graph, from, to, count);
}
inline hipError_t cudaGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                              decltype(nullptr), size_t count) {
  return hipGraphRemoveDependencies(graph, from, to, count);
}
inline hipError_t cudaGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to, size_t* count) {
  return hipGraphGetEdges(graph, from, to, count);
}
inline hipError_t cudaGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to, decltype(nullptr),
                                    size_t* count) {
  return hipGraphGetEdges(graph, from, to, count);
}
inline hipError_t cudaGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* found, size_t* count) {
  return hipGraphNodeGetDependencies(node, found, count);
}
inline hipError_t cudaGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* found, decltype(nullptr),
                                               size_t* count) {
  return hipGraphNodeGetDependencies(node, found, count);
}
inline hipError_t cudaGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* found, size_t* count) {
  return hipGraphNodeGetDependentNodes(node, found, count);
}
inline hipError_t cudaGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* found, decltype(nullptr),
                                                 size_t* count) {
  return hipGraphNodeGetDependentNodes(node, found, count);
}

// cudaGraphAddNode: as with the edges, only a null pointer compiles for their data.
template <class Parameters>
hipError_t cudaGraphAddNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                            Parameters* given) {
  return hipGraphAddNode(node, graph, after, count, given);
}
template <class Parameters>
hipError_t cudaGraphAddNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, decltype(nullptr),
                            size_t count, Parameters* given) {
  return hipGraphAddNode(node, graph, after, count, given);
}

// cudaGraphExecMemcpyNodeSetParams: HIP's takes no pointer to const.
inline hipError_t cudaGraphExecMemcpyNodeSetParams(hipGraphExec_t graph, hipGraphNode_t node,
                                                   const hipMemcpy3DParms* given) {
  hipMemcpy3DParms copy = *given;
  return hipGraphExecMemcpyNodeSetParams(graph, node, &copy);
}

// cudaFuncSetAttribute, cudaFuncGetAttributes, cudaFuncSetCacheConfig, cudaFuncSetSharedMemConfig, cudaLaunchKernel:
// HIP's take the kernel only as a void*.
template <class Kernel>
hipError_t cudaFuncSetAttribute(Kernel* kernel, hipFuncAttribute attribute, int value) {
  return hipFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class Kernel>
hipError_t cudaFuncGetAttributes(hipFuncAttributes* attributes, Kernel* kernel) {
  return hipFuncGetAttributes(attributes, (const void*)kernel);
}
template <class Kernel>
hipError_t cudaFuncSetCacheConfig(Kernel* kernel, hipFuncCache_t config) {
  return hipFuncSetCacheConfig((const void*)kernel, config);
}
template <class Kernel>
hipError_t cudaFuncSetSharedMemConfig(Kernel* kernel, hipSharedMemConfig config) {
  return hipFuncSetSharedMemConfig((const void*)kernel, config);
}
template <class Kernel>
hipError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                            hipStream_t stream = 0) {
  return hipLaunchKernel((const void*)kernel, grid, block, arguments, shared, stream);
}

// cudaLaunchCooperativeKernel: HIP's has no defaults for the shared memory and the stream.
template <class Kernel>
hipError_t cudaLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                                       hipStream_t stream = 0) {
  return hipLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, unsigned(shared), stream);
}

// cudaGraphicsResourceSetMapFlags, cudaCtxResetPersistingL2Cache: they only tune, and HIP has nothing to tune.
inline hipError_t cudaGraphicsResourceSetMapFlags(hipGraphicsResource_t, unsigned) { return hipSuccess; }
inline hipError_t cudaCtxResetPersistingL2Cache() { return hipSuccess; }

// cudaDeviceSetLimit, cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize: these two limits only tune.
#define cudaLimitMaxL2FetchGranularity ((hipLimit_t)5)
#define cudaLimitPersistingL2CacheSize ((hipLimit_t)6)
inline hipError_t cudaDeviceSetLimit(hipLimit_t limit, size_t value) {
  if (limit == cudaLimitMaxL2FetchGranularity || limit == cudaLimitPersistingL2CacheSize) return hipSuccess;
  return hipDeviceSetLimit(limit, value);
}

// __align__: HIP gives it only to its own compiler.
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif

// cudaMemcpyToSymbolAsync, cudaMemcpyFromSymbolAsync: HIP's have no defaults for the offset and the direction.
template <class Symbol>
hipError_t cudaMemcpyToSymbolAsync(const Symbol& symbol, const void* from, size_t size, size_t offset = 0,
                                   hipMemcpyKind kind = hipMemcpyHostToDevice, hipStream_t stream = 0) {
  return hipMemcpyToSymbolAsync(symbol, from, size, offset, kind, stream);
}
template <class Symbol>
hipError_t cudaMemcpyFromSymbolAsync(void* to, const Symbol& symbol, size_t size, size_t offset = 0,
                                     hipMemcpyKind kind = hipMemcpyDeviceToHost, hipStream_t stream = 0) {
  return hipMemcpyFromSymbolAsync(to, symbol, size, offset, kind, stream);
}
