#include <utility>

#include "api.h"

namespace emulator {

static thread_local Error last_error = success;

Error fail(Error error) { return last_error = error; }

API Error hipGetLastError() { return std::exchange(last_error, success); }
API Error hipExtGetLastError() { return hipGetLastError(); }
API Error hipPeekAtLastError() { return last_error; }

API const char* hipGetErrorName(Error error) {
#define ERROR(name, ...) \
  if (error == name) return "hipError" #name;
#include "errors.inc"
#undef ERROR
  return error ? "hipErrorUnknown" : "hipSuccess";
}

API const char* hipGetErrorString(Error error) {
#define ERROR(name, code, text) \
  if (error == name) return text;
#include "errors.inc"
#undef ERROR
  return error ? "unknown error" : "no error";
}

API Error hipDrvGetErrorName(Error error, const char** name) { return give(name, hipGetErrorName(error)); }
API Error hipDrvGetErrorString(Error error, const char** text) { return give(text, hipGetErrorString(error)); }

// The generated functions that stand for the rest of the API call this.
}  // namespace emulator
