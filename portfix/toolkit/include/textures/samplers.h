// Making textures and surfaces: objects, and the references that came before them.
#pragma once
#include <cstring>
#include <mutex>
#include "arrays.h"
#include "deciding.h"
#include "views.h"

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

namespace portfix {
namespace images {

inline hipError_t describe(Sampler& sampler, const hipResourceDesc& resource, const hipResourceViewDesc* view,
                           std::vector<Image>& levels) {
  hipChannelFormatDesc format;
  if (resource.resType == hipResourceTypeLinear) {
    format = resource.res.linear.desc;
    const size_t count = resource.res.linear.sizeInBytes / at_least_one(bytes_of(format));
    levels.push_back({(char*)resource.res.linear.devPtr, 0, 0, {int(count < 0x7fffffff ? count : 0x7fffffff), 1, 1}});
  } else if (resource.resType == hipResourceTypePitch2D) {
    const auto& pitched = resource.res.pitch2D;
    format = pitched.desc;
    levels.push_back({(char*)pitched.devPtr, pitched.pitchInBytes, 0, {int(pitched.width), int(pitched.height), 1}});
  } else {
    const bool is_single = resource.resType == hipResourceTypeArray;
    const Mipmap arrays = is_single ? Mipmap{resource.res.array.array} : *(Mipmap*)resource.res.mipmap.mipmap;
    for (hipArray_t array : arrays) {
      if (!own(array)) return foreign(array);
      format = own(array)->format;
      levels.push_back(own(array)->image);
    }
    const hipError_t status = view ? apply_view(*view, own(arrays[0])->flags, format, levels) : hipSuccess;
    if (status != hipSuccess) return status;
  }
  if (!bytes_of(format)) return hipErrorInvalidValue;
  if (format.x != 8 && format.x != 16 && format.x != 32)
    portfix_stop("textures and surfaces can only have channels of 8, 16 and 32 bits on AMD.");
  const Image& image = levels[0];
  const bool is_too_large =
      image.size[0] > largest_size || image.size[1] > largest_size || image.size[2] > largest_size;
  if (resource.resType != hipResourceTypeLinear && (is_too_large || image.row > ~0u)) return hipErrorInvalidValue;
  sampler.level_count = int(levels.size());
  sampler.resource = resource;
  sampler.channel_bytes = format.x / 8;
  sampler.channels = int(bytes_of(format)) / sampler.channel_bytes;
  sampler.kind = format.f;
  return hipSuccess;
}

// On the device, the levels follow the sampler, and then comes the table for sRGB.
inline size_t bytes_on_the_device(size_t level_count) {
  return sizeof(Sampler) + level_count * sizeof(Level) + srgb_count * sizeof(float);
}
inline hipError_t send(Sampler* copy, Sampler sampler, std::vector<Level> levels) {
  const size_t level_bytes = levels.size() * sizeof(Level);
  sampler.levels = (const Level*)(copy + 1);
  sampler.srgb = (const float*)(sampler.levels + levels.size());
  decide(sampler, levels);
  if (sampler.decoding & looks_up_srgb) {
    float table[srgb_count];
    for (int byte = 0; byte < srgb_count; ++byte) table[byte] = from_srgb(byte);
    if (const hipError_t status = hipMemcpy((void*)sampler.srgb, table, sizeof table, hipMemcpyHostToDevice))
      return status;
  }
  if (const hipError_t status = hipMemcpy(copy + 1, levels.data(), level_bytes, hipMemcpyHostToDevice)) return status;
  return hipMemcpy(copy, &sampler, sizeof sampler, hipMemcpyHostToDevice);
}

inline hipError_t create(unsigned long long* handle, const hipResourceDesc& resource, const hipTextureDesc& how,
                         const hipResourceViewDesc* view = nullptr) {
  Sampler sampler = {};
  std::vector<Image> images;
  if (const hipError_t status = describe(sampler, resource, view, images)) return status;
  sampler.how = how;
  std::vector<Level> levels;
  for (const Image& image : images) levels.push_back({image, {}});

  Sampler* copy;
  if (const hipError_t status = hipMalloc((void**)&copy, bytes_on_the_device(levels.size()))) return status;
  *handle = (unsigned long long)copy;
  return send(copy, sampler, levels);
}

// For a texture of one level, as that of a reference is.
inline hipError_t change_settings(Sampler* copy, const hipTextureDesc& how) {
  Sampler sampler;
  if (const hipError_t status = hipMemcpy(&sampler, copy, sizeof sampler, hipMemcpyDeviceToHost)) return status;
  sampler.how = how;
  return send(copy, sampler, {sampler.first});
}

// A reference's settings may change after it was bound, so each launch compares them with those that were sent.
struct Binding {
  const textureReference* reference;
  hipTextureDesc sent;
};
struct Bindings {
  std::mutex lock;
  std::vector<Binding> all;
};
inline Bindings& bindings() {
  static Bindings& kept = *new Bindings;
  return kept;
}

inline hipTextureDesc settings_of(const textureReference& reference) {
  hipTextureDesc how = {};
  memcpy(how.addressMode, reference.addressMode, sizeof how.addressMode);
  how.filterMode = reference.filterMode;
  how.readMode = reference.readMode;
  how.normalizedCoords = reference.normalized;
  how.sRGB = reference.sRGB;
  how.mipmapFilterMode = reference.mipmapFilterMode;
  how.mipmapLevelBias = reference.mipmapLevelBias;
  how.minMipmapLevelClamp = reference.minMipmapLevelClamp;
  how.maxMipmapLevelClamp = reference.maxMipmapLevelClamp;
  return how;
}
inline void send_changed_settings() {
  std::lock_guard<std::mutex> held(bindings().lock);
  for (Binding& binding : bindings().all) {
    const hipTextureDesc how = settings_of(*binding.reference);
    if (memcmp(&how, &binding.sent, sizeof how) == 0) continue;
    binding.sent = how;
    (void)hipDeviceSynchronize();
    (void)change_settings((Sampler*)binding.reference->textureObject, how);
  }
}
inline hipError_t unbind(const textureReference* reference) {
  std::lock_guard<std::mutex> held(bindings().lock);
  std::vector<Binding>& all = bindings().all;
  for (size_t at = 0; at < all.size(); ++at) {
    if (all[at].reference != reference) continue;
    all.erase(all.begin() + at);
    return hipFree(reference->textureObject);
  }
  return hipSuccess;
}
inline hipError_t bind(size_t* offset, const textureReference* reference, const hipResourceDesc& resource) {
  unsigned long long handle;
  if (offset) *offset = 0;
  (void)unbind(reference);
  if (const hipError_t status = create(&handle, resource, settings_of(*reference))) return status;
  const_cast<textureReference*>(reference)->textureObject = (hipTextureObject_t)handle;
  std::lock_guard<std::mutex> held(bindings().lock);
  bindings().all.push_back({reference, settings_of(*reference)});
  return hipMemcpyToSymbol((const void*)reference, reference, sizeof *reference, 0, hipMemcpyHostToDevice);
}

}  // namespace images
}  // namespace portfix

inline hipError_t cudaCreateTextureObject(cudaTextureObject_t* made, const hipResourceDesc* resource,
                                          const hipTextureDesc* how, const hipResourceViewDesc* view) {
  using namespace portfix::images;
  return create(made, *resource, view ? as_the_runtime_reads(*how, *resource) : *how, view);
}
inline hipError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* made, const hipResourceDesc* resource) {
  return portfix::images::create(made, *resource, {});
}
inline hipError_t cudaDestroyTextureObject(cudaTextureObject_t handle) { return hipFree((void*)handle); }
inline hipError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) { return hipFree((void*)handle); }
inline hipError_t cudaGetTextureObjectResourceDesc(hipResourceDesc* found, cudaTextureObject_t handle) {
  return hipMemcpy(found, &((portfix::images::Sampler*)handle)->resource, sizeof *found, hipMemcpyDeviceToHost);
}
inline hipError_t cudaGetSurfaceObjectResourceDesc(hipResourceDesc* found, cudaSurfaceObject_t handle) {
  return cudaGetTextureObjectResourceDesc(found, handle);
}
inline hipError_t cudaGetTextureObjectTextureDesc(hipTextureDesc* found, cudaTextureObject_t handle) {
  return hipMemcpy(found, &((portfix::images::Sampler*)handle)->how, sizeof *found, hipMemcpyDeviceToHost);
}

inline hipError_t cudaBindTexture(size_t* offset, const textureReference* reference, const void* memory,
                                  const hipChannelFormatDesc* format, size_t bytes = ~0u) {
  hipResourceDesc resource = {};
  resource.resType = hipResourceTypeLinear;
  resource.res.linear = {const_cast<void*>(memory), *format, bytes};
  return portfix::images::bind(offset, reference, resource);
}
inline hipError_t cudaBindTexture2D(size_t* offset, const textureReference* reference, const void* memory,
                                    const hipChannelFormatDesc* format, size_t width, size_t height, size_t pitch) {
  hipResourceDesc resource = {};
  resource.resType = hipResourceTypePitch2D;
  resource.res.pitch2D = {const_cast<void*>(memory), *format, width, height, pitch};
  return portfix::images::bind(offset, reference, resource);
}
inline hipError_t cudaBindTextureToArray(const textureReference* reference, hipArray_const_t array,
                                         const hipChannelFormatDesc*) {
  hipResourceDesc resource = {};
  resource.resType = hipResourceTypeArray;
  resource.res.array.array = const_cast<hipArray_t>(array);
  return portfix::images::bind(nullptr, reference, resource);
}
inline hipError_t cudaUnbindTexture(const textureReference* reference) { return portfix::images::unbind(reference); }
inline hipError_t cudaGetTextureAlignmentOffset(size_t* offset, const textureReference*) {
  *offset = 0;
  return hipSuccess;
}

inline hipError_t cudaBindTexture(size_t* offset, const textureReference& reference, const void* memory,
                                  const hipChannelFormatDesc& format, size_t bytes = ~0u) {
  return cudaBindTexture(offset, &reference, memory, &format, bytes);
}
inline hipError_t cudaBindTexture(size_t* offset, const textureReference& reference, const void* memory,
                                  size_t bytes = ~0u) {
  return cudaBindTexture(offset, &reference, memory, &reference.channelDesc, bytes);
}
inline hipError_t cudaBindTexture2D(size_t* offset, const textureReference& reference, const void* memory,
                                    const hipChannelFormatDesc& format, size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}
inline hipError_t cudaBindTexture2D(size_t* offset, const textureReference& reference, const void* memory, size_t width,
                                    size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, &reference, memory, &reference.channelDesc, width, height, pitch);
}
inline hipError_t cudaBindTextureToArray(const textureReference& reference, hipArray_const_t array,
                                         const hipChannelFormatDesc& = {}) {
  return cudaBindTextureToArray(&reference, array, nullptr);
}
inline hipError_t cudaUnbindTexture(const textureReference& reference) { return cudaUnbindTexture(&reference); }
