// The runtime describes the same GPU as the macros do. ROCm's own headers go on seeing the real one.
#pragma once
#include "capabilities.h"

// What a block has without asking for more.
#define PORTFIX_USUAL_SHARED_MEMORY 49152

// Textures and surfaces lie in plain memory, so they reach NVIDIA's sizes on a GPU without hardware for them too.
enum portfix_image_limit {
  portfix_linear_limit = 1 << 28,
  portfix_width_limit = 131072,
  portfix_height_limit = 65536,
  portfix_volume_limit = 16384,
  portfix_side_limit = 32768,  // Of a mipmap, a layer or a cube.
  portfix_layer_limit = 2048,
};

static inline int portfix_smaller(int one, int other) { return one < other ? one : other; }

static inline int portfix_threads_on_a_multiprocessor(void) {
  const int capability = portfix_capability();
  if (capability == 75) return 1024;
  if ((capability > 80 && capability < 90) || capability >= 110) return 1536;
  return 2048;
}

static inline int portfix_blocks_on_a_multiprocessor(void) {
  const int capability = portfix_capability();
  if (capability == 75 || capability == 86 || capability == 87) return 16;
  if (capability == 89 || capability >= 110) return 24;
  return 32;
}

// Whether the attribute has one value on all of AMD's GPUs.
static inline int portfix_fixed_attribute(int* value, hipDeviceAttribute_t attribute) {
  const struct {
    hipDeviceAttribute_t attribute;
    int value;
  } fixed[] = {
      {hipDeviceAttributeComputeCapabilityMajor, portfix_capability() / 10},
      {hipDeviceAttributeComputeCapabilityMinor, portfix_capability() % 10},
      {hipDeviceAttributeWarpSize, 32},
      {hipDeviceAttributeMaxBlockDimZ, 64},
      {hipDeviceAttributeMaxGridDimY, 65535},
      {hipDeviceAttributeMaxGridDimZ, 65535},
      {hipDeviceAttributeMaxBlocksPerMultiProcessor, portfix_blocks_on_a_multiprocessor()},
      {hipDeviceAttributeMaxRegistersPerBlock, 65536},
      {hipDeviceAttributeMaxRegistersPerMultiprocessor, 65536},
      {hipDeviceAttributeMaxSharedMemoryPerBlock, PORTFIX_USUAL_SHARED_MEMORY},
      {hipDeviceAttributeTotalConstantMemory, 65536},
      {hipDeviceAttributeTextureAlignment, 256},
      {hipDeviceAttributeSurfaceAlignment, 256},
      {hipDeviceAttributeTexturePitchAlignment, 32},
      {hipDeviceAttributeMaxTexture1DLinear, portfix_linear_limit},
      {hipDeviceAttributeMaxTexture1DWidth, portfix_width_limit},
      {hipDeviceAttributeMaxTexture2DWidth, portfix_width_limit},
      {hipDeviceAttributeMaxTexture2DHeight, portfix_height_limit},
      {hipDeviceAttributeMaxTexture3DWidth, portfix_volume_limit},
      {hipDeviceAttributeMaxTexture3DHeight, portfix_volume_limit},
      {hipDeviceAttributeMaxTexture3DDepth, portfix_volume_limit},
  };
  for (size_t at = 0; at < sizeof fixed / sizeof *fixed; ++at) {
    if (fixed[at].attribute != attribute) continue;
    *value = fixed[at].value;
    return 1;
  }
  return 0;
}

// That of what `clock64` counts, which before.h chooses.
static inline hipError_t portfix_clock_rate(int* rate, int generation, int device) {
  if (generation < 10) return hipDeviceGetAttribute(rate, hipDeviceAttributeClockRate, device);
  const hipError_t status = hipDeviceGetAttribute(rate, hipDeviceAttributeWallClockRate, device);
  if (status == hipSuccess) *rate *= PORTFIX_CYCLES_IN_A_TICK;
  return status;
}

static inline hipError_t portfix_attribute(int* value, hipDeviceAttribute_t attribute, int device) {
  int generation = 0;
  hipError_t status = hipDeviceGetAttribute(&generation, hipDeviceAttributeComputeCapabilityMajor, device);
  if (status != hipSuccess) return status;
  if (!value) return hipErrorInvalidValue;
  if (portfix_fixed_attribute(value, attribute)) return hipSuccess;
  if (attribute == hipDeviceAttributeClockRate) return portfix_clock_rate(value, generation, device);
  if (attribute == hipDeviceAttributeSharedMemPerBlockOptin) attribute = hipDeviceAttributeMaxSharedMemoryPerBlock;
  status = hipDeviceGetAttribute(value, attribute, device);
  if (status == hipSuccess && attribute == hipDeviceAttributeMaxThreadsPerMultiProcessor)
    *value = portfix_smaller(*value, portfix_threads_on_a_multiprocessor());
  return status;
}

// For a device that is known to exist.
static inline int portfix_value_of(hipDeviceAttribute_t attribute, int device) {
  int value = 0;
  (void)portfix_attribute(&value, attribute, device);
  return value;
}

static inline void portfix_set_image_limits(hipDeviceProp_t* found) {
  found->maxTexture1DLinear = portfix_linear_limit;
  found->maxTexture1D = portfix_width_limit;
  found->maxTexture2D[0] = portfix_width_limit;
  found->maxTexture2D[1] = portfix_height_limit;
  for (int axis = 0; axis < 3; ++axis) found->maxTexture3D[axis] = portfix_volume_limit;
#if HIP_VERSION_MAJOR >= 6
  found->maxSurface2D[0] = found->maxTexture2DLinear[0] = portfix_width_limit;
  found->maxSurface2D[1] = found->maxTexture2DLinear[1] = portfix_height_limit;
  found->maxTexture2DLinear[2] = 16 * portfix_width_limit;  // The pitch, with the widest texels.
  for (int axis = 0; axis < 3; ++axis) found->maxSurface3D[axis] = found->maxTexture3DAlt[axis] = portfix_volume_limit;
  for (int axis = 0; axis < 2; ++axis) {
    found->maxTexture2DMipmap[axis] = found->maxTexture2DGather[axis] = portfix_side_limit;
    found->maxTexture2DLayered[axis] = found->maxSurface2DLayered[axis] = portfix_side_limit;
  }
  found->maxTexture1DMipmap = found->maxSurface1D = portfix_side_limit;
  found->maxTextureCubemap = found->maxSurfaceCubemap = portfix_side_limit;
  found->maxTexture1DLayered[0] = found->maxSurface1DLayered[0] = portfix_side_limit;
  found->maxTexture1DLayered[1] = found->maxSurface1DLayered[1] = portfix_layer_limit;
  found->maxTexture2DLayered[2] = found->maxSurface2DLayered[2] = portfix_layer_limit;
  found->maxTextureCubemapLayered[0] = found->maxSurfaceCubemapLayered[0] = portfix_side_limit;
  found->maxTextureCubemapLayered[1] = found->maxSurfaceCubemapLayered[1] = portfix_layer_limit / 6 * 6;
#endif
}

static inline hipError_t portfix_properties(hipDeviceProp_t* found, int device) {
  const hipError_t status = hipGetDeviceProperties(found, device);
  if (status != hipSuccess) return status;
  found->major = portfix_value_of(hipDeviceAttributeComputeCapabilityMajor, device);
  found->minor = portfix_value_of(hipDeviceAttributeComputeCapabilityMinor, device);
  found->warpSize = portfix_value_of(hipDeviceAttributeWarpSize, device);
  found->clockRate = portfix_value_of(hipDeviceAttributeClockRate, device);
  found->maxThreadsDim[2] = portfix_value_of(hipDeviceAttributeMaxBlockDimZ, device);
  found->maxGridSize[1] = portfix_value_of(hipDeviceAttributeMaxGridDimY, device);
  found->maxGridSize[2] = portfix_value_of(hipDeviceAttributeMaxGridDimZ, device);
  found->maxThreadsPerMultiProcessor = portfix_value_of(hipDeviceAttributeMaxThreadsPerMultiProcessor, device);
  found->regsPerBlock = portfix_value_of(hipDeviceAttributeMaxRegistersPerBlock, device);
  found->sharedMemPerBlock = portfix_value_of(hipDeviceAttributeMaxSharedMemoryPerBlock, device);
  found->totalConstMem = portfix_value_of(hipDeviceAttributeTotalConstantMemory, device);
  found->textureAlignment = portfix_value_of(hipDeviceAttributeTextureAlignment, device);
  found->texturePitchAlignment = portfix_value_of(hipDeviceAttributeTexturePitchAlignment, device);
#if HIP_VERSION_MAJOR >= 6
  found->maxBlocksPerMultiProcessor = portfix_value_of(hipDeviceAttributeMaxBlocksPerMultiProcessor, device);
  found->regsPerMultiprocessor = portfix_value_of(hipDeviceAttributeMaxRegistersPerMultiprocessor, device);
  found->sharedMemPerBlockOptin = portfix_value_of(hipDeviceAttributeSharedMemPerBlockOptin, device);
  found->sharedMemPerMultiprocessor = portfix_value_of(hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, device);
  found->surfaceAlignment = portfix_value_of(hipDeviceAttributeSurfaceAlignment, device);
#endif
  portfix_set_image_limits(found);
  return hipSuccess;
}

static inline hipError_t portfix_major_and_minor(int* major, int* minor, hipDevice_t device) {
  const hipError_t status = portfix_attribute(major, hipDeviceAttributeComputeCapabilityMajor, device);
  if (status != hipSuccess) return status;
  return portfix_attribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

static inline hipError_t portfix_version(int* version) {
  if (!version) return hipErrorInvalidValue;
  *version = PORTFIX_CUDA_VERSION_NUMBER;
  return hipSuccess;
}

static inline hipError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const hipChannelFormatDesc* format,
                                                              int device) {
  int limit = 0;
  const hipError_t status = portfix_attribute(&limit, hipDeviceAttributeMaxTexture1DLinear, device);
  if (!width || !format) return hipErrorInvalidValue;
  *width = limit;
  return status;
}

#ifdef cudaDeviceAttr  // In an older header that the user has edited, it is an alias of HIP's enum.
#define portfix_to_hip_cudaDeviceAttr(value) (value)
#endif
static inline hipError_t cudaDeviceGetAttribute(int* value, enum cudaDeviceAttr attribute, int device) {
  return portfix_attribute(value, portfix_to_hip_cudaDeviceAttr(attribute), device);
}

#undef hipGetDeviceProperties
#define hipGetDeviceProperties portfix_properties
#define hipDeviceGetAttribute portfix_attribute
#define hipDeviceComputeCapability portfix_major_and_minor
#define hipRuntimeGetVersion portfix_version
#define hipDriverGetVersion portfix_version
