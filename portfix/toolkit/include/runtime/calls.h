// What the toolkit's versions of the runtime's calls share. C reads them too.
//
// They are static, since the capability and the default stream may differ from one unit to the next.
#pragma once
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include "runtime.h"

// Programs name variables and members `cudaError`, which hides HIP's name for the type.
#undef cudaError_t
typedef hipError_t cudaError_t;

#ifdef __cplusplus
#define PORTFIX_DEFAULT(value) = value
#else
#define PORTFIX_DEFAULT(value)
#endif

// For what works on NVIDIA and cannot here. Many programs read no status, and would go on with what nothing computed.
__attribute__((noreturn, format(printf, 1, 2))) static inline void portfix_stop(const char* cause, ...) {
  va_list values;
  va_start(values, cause);
  fflush(stdout);
  fputs("portfix: ", stderr);
  vfprintf(stderr, cause, values);
  fputs("\n", stderr);
  va_end(values);
  abort();
}

// Only some of HIP's calls know of the per-thread default stream.
static inline hipStream_t portfix_stream(hipStream_t given) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (!given) return hipStreamPerThread;
#endif
  return given;
}
