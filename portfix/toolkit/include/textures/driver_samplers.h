// The driver's calls for arrays and textures, in terms of the runtime's.
#pragma once
#include "driver_calls.h"

typedef unsigned long long CUtexObject, CUsurfObject;

namespace portfix {
namespace images {

inline hipChannelFormatKind kind_of(hipArray_Format format) {
  if (format >= HIP_AD_FORMAT_HALF) return hipChannelFormatKindFloat;
  return format & 8 ? hipChannelFormatKindSigned : hipChannelFormatKindUnsigned;
}

// Integers of 8, 16 and 32 bits are numbered from 1 if unsigned, and from 8 if signed.
inline int bits_of(hipArray_Format format) {
  if (format == HIP_AD_FORMAT_FLOAT) return 32;
  if (format == HIP_AD_FORMAT_HALF) return 16;
  return 8 << (format & 8 ? format & 7 : format - 1);
}

inline hipChannelFormatDesc channels_of(hipArray_Format format, int count) {
  const int bits = bits_of(format);
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind_of(format)};
}

inline hipArray_Format format_of(const hipChannelFormatDesc& channels) {
  if (channels.f == hipChannelFormatKindFloat) return channels.x == 16 ? HIP_AD_FORMAT_HALF : HIP_AD_FORMAT_FLOAT;
  const int first = channels.f == hipChannelFormatKindSigned ? HIP_AD_FORMAT_SIGNED_INT8 : HIP_AD_FORMAT_UNSIGNED_INT8;
  return hipArray_Format(first + channels.x / 16);
}

inline hipResourceDesc resource_of(const HIP_RESOURCE_DESC& given) {
  hipResourceDesc resource = {};
  const auto& linear = given.res.linear;
  const auto& pitched = given.res.pitch2D;
  resource.resType = hipResourceType(given.resType);
  if (resource.resType == hipResourceTypeLinear)
    resource.res.linear = {linear.devPtr, channels_of(linear.format, linear.numChannels), linear.sizeInBytes};
  else if (resource.resType == hipResourceTypePitch2D)
    resource.res.pitch2D = {pitched.devPtr, channels_of(pitched.format, pitched.numChannels), pitched.width,
                            pitched.height, pitched.pitchInBytes};
  else
    resource.res.array.array = given.res.array.hArray;
  return resource;
}

template <class Copy>
Copy with_memory_for_arrays(Copy copy) {
  if (const Array* from = copy.srcMemoryType == hipMemoryTypeArray ? own(copy.srcArray) : nullptr) {
    copy.srcMemoryType = hipMemoryTypeDevice;
    copy.srcDevice = from->image.data;
    copy.srcPitch = from->image.row;
    copy.srcArray = nullptr;
  }
  if (const Array* to = copy.dstMemoryType == hipMemoryTypeArray ? own(copy.dstArray) : nullptr) {
    copy.dstMemoryType = hipMemoryTypeDevice;
    copy.dstDevice = to->image.data;
    copy.dstPitch = to->image.row;
    copy.dstArray = nullptr;
  }
  return copy;
}

}  // namespace images
}  // namespace portfix

inline hipError_t cuArray3DCreate(hipArray_t* made, const HIP_ARRAY3D_DESCRIPTOR* shape) {
  const hipChannelFormatDesc format = portfix::images::channels_of(shape->Format, shape->NumChannels);
  return cudaMalloc3DArray(made, &format, {shape->Width, shape->Height, shape->Depth}, shape->Flags);
}
inline hipError_t cuArrayCreate(hipArray_t* made, const HIP_ARRAY_DESCRIPTOR* shape) {
  const hipChannelFormatDesc format = portfix::images::channels_of(shape->Format, shape->NumChannels);
  return cudaMallocArray(made, &format, shape->Width, shape->Height);
}
inline hipError_t cuArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR* shape, hipArray_t array) {
  hipChannelFormatDesc channels;
  hipExtent extent;
  unsigned flags;
  if (const hipError_t status = cudaArrayGetInfo(&channels, &extent, &flags, array)) return status;
  const unsigned count = portfix::images::bytes_of(channels) * 8 / channels.x;
  *shape = {extent.width, extent.height, extent.depth, portfix::images::format_of(channels), count, flags};
  return hipSuccess;
}
inline hipError_t cuArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR* shape, hipArray_t array) {
  HIP_ARRAY3D_DESCRIPTOR whole;
  if (const hipError_t status = cuArray3DGetDescriptor(&whole, array)) return status;
  *shape = {whole.Width, whole.Height, whole.Format, whole.NumChannels};
  return hipSuccess;
}
inline hipError_t cuArrayDestroy(hipArray_t array) { return cudaFreeArray(array); }
inline hipError_t cuMemcpyHtoA(hipArray_t to, size_t offset, const void* from, size_t bytes) {
  return cudaMemcpyToArray(to, offset, 0, from, bytes, hipMemcpyHostToDevice);
}
inline hipError_t cuMemcpyAtoH(void* to, hipArray_t from, size_t offset, size_t bytes) {
  return cudaMemcpyFromArray(to, from, offset, 0, bytes, hipMemcpyDeviceToHost);
}
inline hipError_t cuMemcpyHtoAAsync(hipArray_t to, size_t offset, const void* from, size_t bytes, hipStream_t stream) {
  return cudaMemcpyToArrayAsync(to, offset, 0, from, bytes, hipMemcpyHostToDevice, stream);
}
inline hipError_t cuMemcpyAtoHAsync(void* to, hipArray_t from, size_t offset, size_t bytes, hipStream_t stream) {
  return cudaMemcpyFromArrayAsync(to, from, offset, 0, bytes, hipMemcpyDeviceToHost, stream);
}
inline hipError_t cuMemcpy2D(const hip_Memcpy2D* copy) {
  const hip_Memcpy2D plain = portfix::images::with_memory_for_arrays(*copy);
  return hipMemcpyParam2D(&plain);
}
inline hipError_t cuMemcpy2DUnaligned(const hip_Memcpy2D* copy) { return cuMemcpy2D(copy); }
inline hipError_t cuMemcpy2DAsync(const hip_Memcpy2D* copy, hipStream_t stream) {
  const hip_Memcpy2D plain = portfix::images::with_memory_for_arrays(*copy);
  return portfix_driver_copy_area(&plain, stream);
}
inline hipError_t cuMemcpy3DAsync(const HIP_MEMCPY3D* copy, hipStream_t stream) {
  using namespace portfix::images;
  HIP_MEMCPY3D plain = with_memory_for_arrays(*copy);
  if (plain.srcMemoryType != copy->srcMemoryType) plain.srcHeight = own(copy->srcArray)->image.size[1];
  if (plain.dstMemoryType != copy->dstMemoryType) plain.dstHeight = own(copy->dstArray)->image.size[1];
  return portfix_driver_copy_volume(&plain, stream);
}
inline hipError_t cuMemcpy3D(const HIP_MEMCPY3D* copy) {
  const hipError_t status = cuMemcpy3DAsync(copy, 0);
  return status ? status : hipStreamSynchronize(0);
}

inline hipError_t cuTexObjectCreate(CUtexObject* made, const HIP_RESOURCE_DESC* given, const HIP_TEXTURE_DESC* settings,
                                    const HIP_RESOURCE_VIEW_DESC* view) {
  const hipResourceDesc resource = portfix::images::resource_of(*given);
  hipTextureDesc how = {};
  for (int axis = 0; axis < 3; ++axis) how.addressMode[axis] = hipTextureAddressMode(settings->addressMode[axis]);
  memcpy(how.borderColor, settings->borderColor, sizeof how.borderColor);
  how.filterMode = hipTextureFilterMode(settings->filterMode);
  how.sRGB = (settings->flags & HIP_TRSF_SRGB) != 0;
  how.readMode = settings->flags & HIP_TRSF_READ_AS_INTEGER ? hipReadModeElementType : hipReadModeNormalizedFloat;
  how.normalizedCoords = (settings->flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0;
  return portfix::images::create(made, resource, how, (const hipResourceViewDesc*)view);
}
inline hipError_t cuTexObjectDestroy(CUtexObject handle) { return cudaDestroyTextureObject(handle); }
inline hipError_t cuSurfObjectCreate(CUsurfObject* made, const HIP_RESOURCE_DESC* given) {
  return portfix::images::create(made, portfix::images::resource_of(*given), {});
}
inline hipError_t cuSurfObjectDestroy(CUsurfObject handle) { return cudaDestroySurfaceObject(handle); }
