// What hipCUB lacks. A paragraph supplies the names before its colon.

// cub: a namespace, and no macro, so that a project can add to it.
namespace cub {
using namespace ::hipcub;
}

// CubDebugExit: hipCUB has only the form that returns the error.
#define CubDebugExit(...)         \
  if (HipcubDebug(__VA_ARGS__)) { \
    exit(1);                      \
  }

// CubDebug, CUB_MIN, CUB_MAX: hipCUB's macros have other names.
#define CubDebug HipcubDebug
#define CUB_MIN(a, b) (((b) < (a)) ? (b) : (a))
#define CUB_MAX(a, b) (((b) > (a)) ? (b) : (a))
