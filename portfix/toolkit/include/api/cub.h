// What hipCUB lacks. A paragraph supplies the names before its colon.

// cub: a namespace, and no macro, so that a project can add to it.
namespace cub {
using namespace ::hipcub;
}

// CurrentDevice, DeviceCount, SwitchDevice: hipCUB has nothing that asks for devices.
namespace cub {
inline int CurrentDevice() {
  int device;
  return hipGetDevice(&device) == hipSuccess ? device : -1;
}
inline int DeviceCount() {
  int count;
  return hipGetDeviceCount(&count) == hipSuccess ? count : -1;
}
struct SwitchDevice {
  explicit SwitchDevice(int device) : before(CurrentDevice()) { (void)hipSetDevice(device); }
  SwitchDevice(const SwitchDevice&) = delete;
  ~SwitchDevice() { (void)hipSetDevice(before); }
  const int before;
};
}  // namespace cub

// CubDebugExit: hipCUB has only the form that returns the error.
#define CubDebugExit(...)         \
  if (HipcubDebug(__VA_ARGS__)) { \
    exit(1);                      \
  }

// CubDebug, CUB_MIN, CUB_MAX: hipCUB's macros have other names.
#define CubDebug HipcubDebug
#define CUB_MIN(a, b) (((b) < (a)) ? (b) : (a))
#define CUB_MAX(a, b) (((b) > (a)) ? (b) : (a))

// CUB_VERSION, CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION: that of CUDA 11.8 or 12.4. Later ones take
// their operators from libcu++. PyTorch defines its own for ROCm.
#if !defined(CUB_VERSION) && !defined(USE_ROCM)
#if PORTFIX_CUDA_MAJOR < 12
#define CUB_VERSION 101501
#else
#define CUB_VERSION 200301
#endif
#endif
#define CUB_MAJOR_VERSION (CUB_VERSION / 100000)
#define CUB_MINOR_VERSION (CUB_VERSION / 100 % 1000)
#define CUB_SUBMINOR_VERSION (CUB_VERSION % 100)

// CUB_NS_QUALIFIER, CUB_NAMESPACE_BEGIN, CUB_NAMESPACE_END, CUB_RUNTIME_FUNCTION: for code that adds to CUB.
#ifndef CUB_NS_QUALIFIER
#define CUB_NS_QUALIFIER ::cub
#endif
#define CUB_NAMESPACE_BEGIN namespace cub {
#define CUB_NAMESPACE_END }
#define CUB_RUNTIME_FUNCTION __host__

// __thrust_exec_check_disable__: CUB brings Thrust's macros along, and hipCUB does not.
#ifndef __thrust_exec_check_disable__
#define __thrust_exec_check_disable__
#endif

// CUB_QUOTIENT_FLOOR, CUB_QUOTIENT_CEILING, CUB_ROUND_UP_NEAREST, CUB_ROUND_DOWN_NEAREST: older hipCUB lacks them.
#define CUB_QUOTIENT_FLOOR(x, y) ((x) / (y))
#define CUB_QUOTIENT_CEILING(x, y) (((x) + (y) - 1) / (y))
#define CUB_ROUND_UP_NEAREST(x, y) (CUB_QUOTIENT_CEILING(x, y) * (y))
#define CUB_ROUND_DOWN_NEAREST(x, y) (CUB_QUOTIENT_FLOOR(x, y) * (y))
