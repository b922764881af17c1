// Reading textures, and reading and writing surfaces, as NVIDIA's hardware does it.
#pragma once
#include "formats.h"
#include "samplers.h"

namespace portfix {
namespace images {

// Each channel as a float's bits, or as an integer of 32 bits.
typedef unsigned Texel __attribute__((ext_vector_type(4)));
typedef float Floats __attribute__((ext_vector_type(4)));
typedef const __attribute__((address_space(4))) Sampler& Constant;
__device__ inline Constant sampler_at(unsigned long long handle) {
  return *(const __attribute__((address_space(4))) Sampler*)handle;
}
__device__ inline Image image_of(Constant sampler) { return ((const Sampler*)&sampler)->image; }

__device__ inline bool is_normalized(Constant sampler) {
  return sampler.how.readMode == hipReadModeNormalizedFloat && sampler.kind != hipChannelFormatKindFloat &&
         sampler.channel_bytes < 4;
}

__device__ inline unsigned channel_at(Constant sampler, const char* place, int channel) {
  const int bytes = sampler.channel_bytes;
  const int spare = 32 - 8 * bytes;
  if (bytes == 4) return ((const unsigned*)place)[channel];
  const unsigned bits = bytes == 2 ? ((const unsigned short*)place)[channel] : ((const unsigned char*)place)[channel];
  if (sampler.kind == hipChannelFormatKindFloat) return __float_as_uint(formats::HalfFormat::widen(bits));
  const bool is_signed = sampler.kind == hipChannelFormatKindSigned;
  const int value = is_signed ? int(bits << spare) >> spare : bits;
  if (!is_normalized(sampler)) return value;
  const float exact = value / float(~0u >> (spare + is_signed));
  const float share = sampler.how.filterMode == hipFilterModeLinear ? exact : fmaxf(exact, -1);
  if (!sampler.how.sRGB || bytes != 1 || channel == 3) return __float_as_uint(share);
  return __float_as_uint(share <= 0.04045f ? share / 12.92f : __powf((share + 0.055f) / 1.055f, 2.4f));
}

// An index of -1 is the border.
template <int count>
__device__ inline Texel texel_at(Constant sampler, const Image& image, int x, int y, int z) {
  const char* place =
      image.data + z * image.slice + y * image.row + size_t(x) * (sampler.channels * sampler.channel_bytes);
  Texel texel = {};
#pragma unroll
  for (int at = 0; at < count; ++at)
    if (at < sampler.channels)
      texel[at] = (x | y | z) < 0 ? __float_as_uint(sampler.how.borderColor[at]) : channel_at(sampler, place, at);
  return texel;
}

// Without normalized coordinates, wrapping and mirroring clamp.
__device__ inline int addressed(Constant sampler, int axis, int index, int size) {
  const hipTextureAddressMode mode = sampler.how.addressMode[axis];
  if (unsigned(index) < unsigned(size)) return index;
  if (mode == hipAddressModeBorder) return -1;
  if (mode == hipAddressModeClamp || !sampler.how.normalizedCoords) return index < 0 ? 0 : size - 1;
  const int period = mode == hipAddressModeWrap ? size : 2 * size;
  const int within = (index % period + period) % period;
  return within < size ? within : period - 1 - within;
}

// The two texels along one axis, and the weight of the second in 256ths.
struct Span {
  int index[2], weight;
};
__device__ inline Span span_of(Constant sampler, int axis, float coordinate, int size, bool is_filtered) {
  const hipTextureAddressMode mode = sampler.how.addressMode[axis];
  const bool repeats = sampler.how.normalizedCoords && (mode == hipAddressModeWrap || mode == hipAddressModeMirror);
  double place = coordinate != coordinate ? 0 : coordinate;
  if (repeats) place -= 2 * floor(place / 2);
  // A normalized coordinate is cut to a fixed number of bits.
  const double steps = 1 << (21 + (size > 1 << 13) + (size > 1 << 16));
  if (sampler.how.normalizedCoords) place = floor(place * steps) / steps * size;
  const long long fixed = floor(fmin(fmax(place, -2.0), 2.0 * size + 2) * 256 + (is_filtered ? -127.5 : 0));
  const int first = addressed(sampler, axis, fixed >> 8, size);
  const int second = addressed(sampler, axis, (fixed >> 8) + 1, size);
  return {{first, second}, is_filtered && (repeats || first != second) ? int(fixed & 255) : 0};
}

// Texels that are read as a share of one are filtered as integers of 16 bits.
__device__ inline float steps_of(Constant sampler) {
  if (!is_normalized(sampler)) return 1;
  return sampler.kind == hipChannelFormatKindSigned ? 32767 : 65535;
}

// The weights have 8 bits, and add up to `share`.
template <int count>
__device__ inline Floats blended(Constant sampler, const Image& image, const Span& x, const Span& y, int z, int share) {
  const float steps = steps_of(sampler);
  Floats sum = {};
#pragma nounroll
  for (int corner = 0; corner < 4; ++corner) {
    const bool right = corner & 1;
    const bool lower = corner & 2;
    const int right_share = (share * x.weight + 128) >> 8;
    const int column = right ? right_share : share - right_share;
    const int lower_share = (column * y.weight + 127 + right) >> 8;
    const int weight = lower ? lower_share : column - lower_share;
    if (!weight) continue;
    const int across = right ? x.index[1] : x.index[0];
    const int down = lower ? y.index[1] : y.index[0];
    Floats texel = (Floats)texel_at<count>(sampler, image, across, down, z);
    if (is_normalized(sampler)) {
      texel *= steps;
      texel = Floats{rintf(texel[0]), rintf(texel[1]), rintf(texel[2]), rintf(texel[3])};
    }
    sum += weight / 256.f * texel;
  }
  return sum;
}

// A result from texels of fewer than 32 bits has 16, and its ties round up.
template <int count>
__device__ inline Texel finished(Constant sampler, Floats sum) {
  for (int at = 0; at < count && sampler.channel_bytes < 4; ++at) {
    if (sampler.kind == hipChannelFormatKindFloat)
      sum[at] = formats::HalfFormat::widen(formats::HalfFormat::narrow(sum[at] * (1 + 0x1p-23f)));
    else
      sum[at] = fmaxf(floorf(sum[at] + 0.5f) / steps_of(sampler), -1);
  }
  return (Texel)sum;
}

// A layer is not filtered. Two levels of a mipmap share the weight, as two slices of a volume do.
template <int count, int axes>
__device__ __noinline__ Texel sampled(Constant sampler, float3 place, int layer, int level) {
  const bool is_filtered = sampler.how.filterMode == hipFilterModeLinear;
  Floats sum = {};
#pragma nounroll
  for (int next = 0; next <= (level % 256 != 0); ++next) {
    const int share = next ? level % 256 : 256 - level % 256;
    const Image image = level ? sampler.levels[level / 256 + next] : image_of(sampler);
    const Span x = span_of(sampler, 0, place.x, image.size[0], is_filtered);
    const Span y = axes > 1 ? span_of(sampler, 1, place.y, image.size[1], is_filtered) : Span{};
    const Span z = axes > 2 ? span_of(sampler, 2, place.z, image.size[2], is_filtered)
                            : Span{{int(min(unsigned(layer), image.size[2] - 1u))}};
    if (!is_filtered && share == 256) return texel_at<count>(sampler, image, x.index[0], y.index[0], z.index[0]);
    const int behind = (share * z.weight + 128) >> 8;
    sum += blended<count>(sampler, image, x, y, z.index[0], share - behind);
    if (behind) sum += blended<count>(sampler, image, x, y, z.index[1], behind);
  }
  return finished<count>(sampler, sum);
}

// In 256ths.
__device__ inline int level_of(Constant sampler, float wanted) {
  const float level = fminf(fmaxf(wanted + sampler.how.mipmapLevelBias, sampler.how.minMipmapLevelClamp),
                            sampler.how.maxMipmapLevelClamp);
  const int fixed = fminf(fmaxf(level, 0), sampler.level_count - 1) * 256;
  return sampler.how.mipmapFilterMode == hipFilterModeLinear ? fixed : (fixed + 128) & ~255;
}

// The face in `z`, and the place on it.
__device__ inline float3 on_cube(Constant sampler, float x, float y, float z) {
  const float scale = sampler.how.normalizedCoords ? 0.5f : 0.5f * sampler.image.size[0];
  const auto on_face = [scale](int axis, float major, float s, float t) {
    return float3{(s + 1) * scale, (t + 1) * scale, float(2 * axis + (major < 0))};
  };
  if (fabsf(z) >= fmaxf(fabsf(x), fabsf(y))) return on_face(2, z, x / z, -y / fabsf(z));
  if (fabsf(y) >= fabsf(x)) return on_face(1, y, x / fabsf(y), z / y);
  return on_face(0, x, -z / x, -y / fabsf(x));
}

template <class T, class = void>
struct Channel {
  typedef T type;
};
template <class T>
struct Channel<T, decltype(void(T::x))> {
  typedef decltype(T::x) type;
};
template <class T>
constexpr int count_of = sizeof(T) / sizeof(typename Channel<T>::type);

template <class T>
__device__ inline T as(Texel texel) {
  typedef typename Channel<T>::type Part;
  static_assert(sizeof(Part) <= 4 && std::is_arithmetic<Part>::value,
                "a texture gives floats or integers of up to 32 bits");
  Part parts[count_of<T>];
  for (int at = 0; at < count_of<T>; ++at)
    parts[at] = std::is_same<Part, float>::value ? Part(__uint_as_float(texel[at])) : Part(texel[at]);
  return formats::same_bits<T>(parts);
}

template <class T>
__device__ inline T fetched(Constant sampler, int x) {
  const bool is_inside = unsigned(x) < unsigned(sampler.image.size[0]);
  return as<T>(is_inside ? texel_at<count_of<T>>(sampler, image_of(sampler), x, 0, 0) : Texel{});
}
template <class T, int axes>
__device__ inline T read(Constant sampler, float3 place, int layer = 0) {
  // Most reads are of one texel inside the image. Only they are worth inlining.
  const int* const size = ((const Sampler*)&sampler)->image.size;
  const float3 at = {place.x, place.y, axes > 2 ? place.z : layer};
  const bool is_inside = at.x >= 0 && at.x < size[0] && at.y >= 0 && at.y < size[1] && at.z >= 0 && at.z < size[2];
  const bool is_plain =
      sampler.how.filterMode == hipFilterModePoint && !sampler.how.normalizedCoords && !is_normalized(sampler);
  if (is_plain && is_inside) return as<T>(texel_at<count_of<T>>(sampler, image_of(sampler), at.x, at.y, at.z));
  return as<T>(sampled<count_of<T>, axes>(sampler, place, layer, 0));
}
template <class T, int axes>
__device__ inline T read(Constant sampler, float3 place, int layer, float level) {
  return as<T>(sampled<count_of<T>, axes>(sampler, place, layer, level_of(sampler, level)));
}
template <class T, class... Level>
__device__ inline T read_cube(Constant sampler, float x, float y, float z, int layer, Level... level) {
  const float3 place = on_cube(sampler, x, y, z);
  const int cube = min(unsigned(layer), sampler.image.size[2] / 6 - 1u);
  return read<T, 2>(sampler, place, 6 * cube + int(place.z), level...);
}
template <class T>
__device__ inline T gathered(Constant sampler, float x, float y, int channel) {
  const Span across = span_of(sampler, 0, x, sampler.image.size[0], true);
  const Span down = span_of(sampler, 1, y, sampler.image.size[1], true);
  const auto at = [&](int column, int row) {
    return texel_at<4>(sampler, image_of(sampler), across.index[column], down.index[row], 0)[channel];
  };
  return as<T>(Texel{at(0, 1), at(1, 1), at(1, 0), at(0, 0)});
}

template <class T>
using AsFloats =
    typename std::conditional<std::is_class<T>::value, typename VectorOf<float, count_of<T>>::type, float>::type;
// What a reference gives.
template <class T, hipTextureReadMode mode>
using Result = typename std::conditional<mode == hipReadModeElementType, T, AsFloats<T>>::type;

// Null for a place outside that is ignored. `x` counts in bytes.
template <class T>
__device__ inline T* in_surface(Constant surface, int x, int y, int z, hipSurfaceBoundaryMode mode) {
  const int last[] = {int(surface.image.row - sizeof(T)), surface.image.size[1] - 1, surface.image.size[2] - 1};
  const int near[] = {min(max(x, 0), last[0]), min(max(y, 0), last[1]), min(max(z, 0), last[2])};
  const bool is_outside = near[0] != x || near[1] != y || near[2] != z;
  if (is_outside && mode == hipBoundaryModeTrap) __builtin_trap();
  if (is_outside && mode == hipBoundaryModeZero) return nullptr;
  return (T*)(surface.image.data + near[2] * surface.image.slice + near[1] * surface.image.row + near[0]);
}

}  // namespace images
}  // namespace portfix

// For translated PTX. The setting `helper-prefix` would change the namespace's own name in its header.
#define __PORTFIX_IMAGES portfix::images

#define PORTFIX_LIST(...) __VA_ARGS__
#define PORTFIX_TEXTURE(name, parameters, ...)                                                                   \
  template <class T>                                                                                             \
  __device__ inline T name(cudaTextureObject_t handle, PORTFIX_LIST parameters) {                                \
    using namespace portfix::images;                                                                             \
    Constant sampler = sampler_at(handle);                                                                       \
    return __VA_ARGS__;                                                                                          \
  }                                                                                                              \
  template <class T>                                                                                             \
  __device__ inline void name(T* result, cudaTextureObject_t handle, PORTFIX_LIST parameters) {                  \
    using namespace portfix::images;                                                                             \
    Constant sampler = sampler_at(handle);                                                                       \
    *result = __VA_ARGS__;                                                                                       \
  }                                                                                                              \
  template <class Element, int shape, hipTextureReadMode mode, class T = portfix::images::Result<Element, mode>> \
  __device__ inline T name(const texture<Element, shape, mode>& reference, PORTFIX_LIST parameters) {            \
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
