// NVTX does nothing unless one of NVIDIA's profilers is attached, and that is what it does here. A paragraph is copied
// into a migrated tree that uses one of the names before its colon.

// nvtxRangePush, nvtxRangePushA, nvtxRangePop, nvtxMark, nvtxMarkA, nvtxRangeStart, nvtxRangeStartA, nvtxRangeEnd,
// nvtxRangeId_t: to see ranges in rocprof, call roctx here.
typedef unsigned long long nvtxRangeId_t;
static inline int nvtxRangePushA(const char* message) { return -2; }
static inline int nvtxRangePush(const char* message) { return -2; }
static inline int nvtxRangePop(void) { return -2; }
static inline void nvtxMarkA(const char* message) {}
static inline void nvtxMark(const char* message) {}
static inline nvtxRangeId_t nvtxRangeStartA(const char* message) { return 0; }
static inline nvtxRangeId_t nvtxRangeStart(const char* message) { return 0; }
static inline void nvtxRangeEnd(nvtxRangeId_t range) {}

// nvtxNameCudaStream, nvtxNameCudaStreamA, nvtxNameCudaEvent, nvtxNameCudaEventA, nvtxNameOsThread,
// nvtxNameOsThreadA: labels for a profiler.
static inline void nvtxNameCudaStreamA(hipStream_t stream, const char* name) {}
static inline void nvtxNameCudaStream(hipStream_t stream, const char* name) {}
static inline void nvtxNameCudaEventA(hipEvent_t event, const char* name) {}
static inline void nvtxNameCudaEvent(hipEvent_t event, const char* name) {}
static inline void nvtxNameOsThreadA(unsigned thread, const char* name) {}
static inline void nvtxNameOsThread(unsigned thread, const char* name) {}

// nvtxEventAttributes_t, nvtxRangePushEx, nvtxRangeStartEx, nvtxMarkEx: ranges with a colour or a payload.
#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((unsigned short)sizeof(nvtxEventAttributes_t))
enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE };
enum { NVTX_PAYLOAD_UNKNOWN, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, NVTX_PAYLOAD_TYPE_INT64, NVTX_PAYLOAD_TYPE_DOUBLE };
typedef struct nvtxEventAttributes_t {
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
} nvtxEventAttributes_t;
static inline int nvtxRangePushEx(const nvtxEventAttributes_t* event) { return -2; }
static inline unsigned long long nvtxRangeStartEx(const nvtxEventAttributes_t* event) { return 0; }
static inline void nvtxMarkEx(const nvtxEventAttributes_t* event) {}
