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

// nvtxEventAttributes_t, nvtxRangePushEx, nvtxRangeStartEx, nvtxMarkEx: ranges with a colour or a payload.
#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((unsigned short)sizeof(nvtxEventAttributes_t))
enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE };
enum { NVTX_PAYLOAD_UNKNOWN, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, NVTX_PAYLOAD_TYPE_INT64, NVTX_PAYLOAD_TYPE_DOUBLE };
struct nvtxEventAttributes_t {
  unsigned short version, size;
  unsigned category;
  int colorType;
  unsigned color;
  int payloadType, reserved0;
  union {
    unsigned long long ullValue;
    long long llValue;
    double dValue;
  } payload;
  int messageType;
  union {
    const char* ascii;
    const wchar_t* unicode;
  } message;
};
inline int nvtxRangePushEx(const nvtxEventAttributes_t*) { return -2; }
inline unsigned long long nvtxRangeStartEx(const nvtxEventAttributes_t*) { return 0; }
inline void nvtxMarkEx(const nvtxEventAttributes_t*) {}
