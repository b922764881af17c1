// CUDA 12's way to load code. HIP reads a library's image when it is first used, so the image is never freed.
#pragma once
#include "code_images.h"

#if HIP_VERSION >= 70200000
static inline hipError_t cudaLibraryLoadData(hipLibrary_t* library, const void* image, void* jit_options,
                                             void** jit_values, unsigned jit_count, void* options, void** values,
                                             unsigned count) {
  const void* decoded = portfix_decoded(image);
  hipJitOption* const no_jit_options = NULL;
  hipLibraryOption* const no_options = NULL;
  if (decoded) image = decoded;
  return portfix_loaded(hipLibraryLoadData(library, image, no_jit_options, NULL, 0, no_options, NULL, 0));
}

static inline hipError_t cudaLibraryLoadFromFile(hipLibrary_t* library, const char* path, void* jit_options,
                                                 void** jit_values, unsigned jit_count, void* options, void** values,
                                                 unsigned count) {
  size_t size = 0;
  const char* image = portfix_read(path, &size);
  if (!image) return hipErrorFileNotFound;
  return cudaLibraryLoadData(library, image, jit_options, jit_values, jit_count, options, values, count);
}
#endif
