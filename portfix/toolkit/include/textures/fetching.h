// CUDA's functions that read textures, and read and write surfaces.
#pragma once
#include "filtering.h"
#include "samplers.h"

namespace portfix {
namespace images {

template <class T>
using AsFloats =
    typename std::conditional<std::is_class<T>::value, typename VectorOf<float, count_of<T>>::type, float>::type;
// What a reference gives.
template <class T, hipTextureReadMode mode>
using Result = typename std::conditional<mode == hipReadModeElementType, T, AsFloats<T>>::type;

// Null for a place outside that is ignored. `x` counts in bytes.
template <class T>
__device__ inline T* in_surface(Constant surface, int x, int y, int z, hipSurfaceBoundaryMode mode) {
  Fixed<Image>& image = surface.first.image;
  const int last[] = {int(image.row - sizeof(T)), image.size[1] - 1, image.size[2] - 1};
  const int near[] = {min(max(x, 0), last[0]), min(max(y, 0), last[1]), min(max(z, 0), last[2])};
  const bool is_outside = near[0] != x || near[1] != y || near[2] != z;
  if (is_outside && mode == hipBoundaryModeTrap) __builtin_trap();
  if (is_outside && mode == hipBoundaryModeZero) return nullptr;
  return (T*)(image.data + near[2] * image.slice + near[1] * image.row + near[0]);
}

}  // namespace images
}  // namespace portfix

// For translated PTX. The setting `helper-prefix` would change the namespace's own name in its header.
#define __PORTFIX_IMAGES portfix::images

#define PORTFIX_LIST(...) __VA_ARGS__
#define PORTFIX_TEXTURE(name, parameters, ...)                                                                   \
  template <class T>                                                                                             \
  __device__ __forceinline__ T name(cudaTextureObject_t handle, PORTFIX_LIST parameters) {                       \
    using namespace portfix::images;                                                                             \
    Constant sampler = sampler_at(handle);                                                                       \
    return __VA_ARGS__;                                                                                          \
  }                                                                                                              \
  template <class T>                                                                                             \
  __device__ __forceinline__ void name(T* result, cudaTextureObject_t handle, PORTFIX_LIST parameters) {         \
    using namespace portfix::images;                                                                             \
    Constant sampler = sampler_at(handle);                                                                       \
    *result = __VA_ARGS__;                                                                                       \
  }                                                                                                              \
  template <class Element, int shape, hipTextureReadMode mode, class T = portfix::images::Result<Element, mode>> \
  __device__ __forceinline__ T name(const texture<Element, shape, mode>& reference, PORTFIX_LIST parameters) {   \
    using namespace portfix::images;                                                                             \
    Constant sampler = sampler_at((unsigned long long)reference.textureObject);                                  \
    return __VA_ARGS__;                                                                                          \
  }
#define PORTFIX_TEXTURES(name, parameters, function, ...)                        \
  PORTFIX_TEXTURE(name, parameters, PORTFIX_LIST function(sampler, __VA_ARGS__)) \
  PORTFIX_TEXTURE(name##Lod, (PORTFIX_LIST parameters, float level), PORTFIX_LIST function(sampler, __VA_ARGS__, level))
PORTFIX_TEXTURE(tex1Dfetch, (int x), fetched<T>(sampler, x))
PORTFIX_TEXTURE(tex2Dgather, (float x, float y, int channel = 0), gathered<T>(sampler, x, y, channel))
// A row is an image that is read at its upper edge, so it may be blended with the border.
PORTFIX_TEXTURES(tex1D, (float x), (read<T, 2>), {x}, 0)
PORTFIX_TEXTURES(tex2D, (float x, float y), (read<T, 2>), {x, y}, 0)
PORTFIX_TEXTURES(tex3D, (float x, float y, float z), (read<T, 3>), {x, y, z}, 0)
PORTFIX_TEXTURES(tex1DLayered, (float x, int layer), (read<T, 1>), {x}, layer)
PORTFIX_TEXTURES(tex2DLayered, (float x, float y, int layer), (read<T, 2>), {x, y}, layer)
PORTFIX_TEXTURES(texCubemap, (float x, float y, float z), (read_cube<T>), x, y, z, 0)
PORTFIX_TEXTURES(texCubemapLayered, (float x, float y, float z, int layer), (read_cube<T>), x, y, z, layer)

#define PORTFIX_SURFACE(stem, parameters, y, z)                                                                        \
  template <class T>                                                                                                   \
  __device__ inline void stem##read(T* result, cudaSurfaceObject_t handle, PORTFIX_LIST parameters,                    \
                                    hipSurfaceBoundaryMode mode = hipBoundaryModeTrap) {                               \
    const T* place = portfix::images::in_surface<T>(portfix::images::sampler_at(handle), x, y, z, mode);               \
    *result = place ? *place : T{};                                                                                    \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  __device__ inline T stem##read(cudaSurfaceObject_t handle, PORTFIX_LIST parameters,                                  \
                                 hipSurfaceBoundaryMode mode = hipBoundaryModeTrap) {                                  \
    const T* place = portfix::images::in_surface<T>(portfix::images::sampler_at(handle), x, y, z, mode);               \
    return place ? *place : T{};                                                                                       \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  __device__ inline void stem##write(T value, cudaSurfaceObject_t handle, PORTFIX_LIST parameters,                     \
                                     hipSurfaceBoundaryMode mode = hipBoundaryModeTrap) {                              \
    if (T* place = portfix::images::in_surface<T>(portfix::images::sampler_at(handle), x, y, z, mode)) *place = value; \
  }
PORTFIX_SURFACE(surf1D, (int x), 0, 0)
PORTFIX_SURFACE(surf2D, (int x, int y), y, 0)
PORTFIX_SURFACE(surf3D, (int x, int y, int z), y, z)
PORTFIX_SURFACE(surf1DLayered, (int x, int layer), 0, layer)
PORTFIX_SURFACE(surf2DLayered, (int x, int y, int layer), y, layer)
PORTFIX_SURFACE(surfCubemap, (int x, int y, int face), y, face)
PORTFIX_SURFACE(surfCubemapLayered, (int x, int y, int face), y, face)
#undef PORTFIX_SURFACE
#undef PORTFIX_TEXTURES
#undef PORTFIX_TEXTURE
#undef PORTFIX_LIST
