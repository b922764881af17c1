// NVTX does nothing unless one of NVIDIA's profilers is attached, and that is what it does here. A paragraph is copied
// into a migrated tree that uses one of the names before its colon.

// nvtxRangePush, nvtxRangePushA, nvtxRangePop, nvtxMark, nvtxMarkA, nvtxRangeStart, nvtxRangeStartA, nvtxRangeEnd,
// nvtxRangeId_t: to see ranges in rocprof, call roctx here.
typedef unsigned long long nvtxRangeId_t;
inline int nvtxRangePushA(const char*) { return -2; }
inline int nvtxRangePush(const char*) { return -2; }
inline int nvtxRangePop() { return -2; }
inline void nvtxMarkA(const char*) {}
inline void nvtxMark(const char*) {}
inline nvtxRangeId_t nvtxRangeStartA(const char*) { return 0; }
inline nvtxRangeId_t nvtxRangeStart(const char*) { return 0; }
inline void nvtxRangeEnd(nvtxRangeId_t) {}

// nvtxNameCudaStream, nvtxNameCudaStreamA, nvtxNameCudaEvent, nvtxNameCudaEventA, nvtxNameOsThread,
// nvtxNameOsThreadA: labels for a profiler.
inline void nvtxNameCudaStreamA(hipStream_t, const char*) {}
inline void nvtxNameCudaStream(hipStream_t, const char*) {}
inline void nvtxNameCudaEventA(hipEvent_t, const char*) {}
inline void nvtxNameCudaEvent(hipEvent_t, const char*) {}
inline void nvtxNameOsThreadA(unsigned, const char*) {}
inline void nvtxNameOsThread(unsigned, const char*) {}
