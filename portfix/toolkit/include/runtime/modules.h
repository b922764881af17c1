// The driver's calls that load and link code. Options for NVIDIA's compiler of PTX have nothing to act on.
#pragma once
#include "capabilities.h"
#include "code_images.h"

static inline hipError_t cuModuleLoadData(hipModule_t* module, const void* image) {
  char* decoded = portfix_decoded(image);
  const hipError_t status = hipModuleLoadData(module, decoded ? decoded : image);
  free(decoded);
  return portfix_loaded(status);
}

static inline hipError_t cuModuleLoadDataEx(hipModule_t* module, const void* image, unsigned count, void* options,
                                            void** values) {
  return cuModuleLoadData(module, image);
}

static inline hipError_t cuModuleLoadFatBinary(hipModule_t* module, const void* image) {
  return cuModuleLoadData(module, image);
}

static inline hipError_t cuModuleLoad(hipModule_t* module, const char* path) {
  size_t size = 0;
  char* image = portfix_read(path, &size);
  char* decoded = portfix_decoded(image);
  const hipError_t status = decoded ? hipModuleLoadData(module, decoded) : hipModuleLoad(module, path);
  free(decoded);
  free(image);
  return portfix_loaded(status);
}

static inline hipError_t cuModuleGetFunction(hipFunction_t* kernel, hipModule_t module, const char* name) {
  const hipError_t status = hipModuleGetFunction(kernel, module, name);
  if (status != hipSuccess) return status;
  const hipError_t pending = hipPeekAtLastError();
  hipDeviceptr_t address;
  size_t size;
  if (hipModuleGetGlobal(&address, &size, module, "portfix_capability_as_size") == hipSuccess)
    portfix_kernel_of(*kernel)->capability = (int)size;
  else if (pending == hipSuccess)
    (void)hipGetLastError();  // HIP's own compiler has made this module.
  return hipSuccess;
}

// AMD's code is linked already, so a link takes one image and gives it back.
struct portfix_link {
  char* image;
  size_t size;
};

static inline hipError_t cuLinkCreate(unsigned count, void* options, void** values, void* state) {
  if (!state) return hipErrorInvalidValue;
  *(void**)state = calloc(1, sizeof(struct portfix_link));
  return hipSuccess;
}

static inline hipError_t cuLinkAddData(void* state, int kind, void* image, size_t size, const char* name,
                                       unsigned count, void* options, void** values) {
  struct portfix_link* link = (struct portfix_link*)state;
  if (!link || !image) return hipErrorInvalidValue;
  if (link->image) portfix_stop("the program links several pieces of device code as it runs. Compile them as one.");
  link->image = (char*)__builtin_memcpy(calloc(size + 1, 1), image, size);
  link->size = size;
  free(portfix_decoded(link->image));
  return hipSuccess;
}

static inline hipError_t cuLinkAddFile(void* state, int kind, const char* path, unsigned count, void* options,
                                       void** values) {
  size_t size = 0;
  char* image = portfix_read(path, &size);
  if (!image) return hipErrorFileNotFound;
  const hipError_t status = cuLinkAddData(state, kind, image, size, path, count, options, values);
  free(image);
  return status;
}

static inline hipError_t cuLinkComplete(void* state, void** image, size_t* size) {
  const struct portfix_link* link = (const struct portfix_link*)state;
  if (!link || !link->image || !image) return hipErrorInvalidValue;
  *image = link->image;
  if (size) *size = link->size;
  return hipSuccess;
}

static inline hipError_t cuLinkDestroy(void* state) {
  if (!state) return hipErrorInvalidValue;
  free(((struct portfix_link*)state)->image);
  free(state);
  return hipSuccess;
}

#undef cuLibraryLoadData
#undef cuLibraryLoadFromFile
#define cuLibraryLoadData cudaLibraryLoadData
#define cuLibraryLoadFromFile cudaLibraryLoadFromFile
