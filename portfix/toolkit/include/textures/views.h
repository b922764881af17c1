// A resource view shows a texture some levels and layers of its array, or reads the texels as another type.
#pragma once
#include "arrays.h"

namespace portfix {
namespace images {

// The plain formats come in threes, with one, two and four channels.
inline hipChannelFormatDesc format_in_view(hipResourceViewFormat format) {
  if (format > hipResViewFormatFloat4) portfix_stop("textures cannot use block-compressed formats on AMD.");
  const struct {
    int bits;
    hipChannelFormatKind kind;
  } types[] = {{8, hipChannelFormatKindUnsigned},  {8, hipChannelFormatKindSigned},
               {16, hipChannelFormatKindUnsigned}, {16, hipChannelFormatKindSigned},
               {32, hipChannelFormatKindUnsigned}, {32, hipChannelFormatKindSigned},
               {16, hipChannelFormatKindFloat},    {32, hipChannelFormatKindFloat}};
  const int index = format - hipResViewFormatUnsignedChar1;
  const int channels = 1 << index % 3;
  const auto& type = types[index / 3];
  const int second = channels >= 2 ? type.bits : 0;
  const int others = channels == 4 ? type.bits : 0;
  return {type.bits, second, others, others, type.kind};
}

// Each face of a cube counts as a layer here.
inline hipError_t keep_layers(Image& image, const hipResourceViewDesc& view) {
  const size_t first = view.firstLayer;
  const size_t end = size_t(view.lastLayer) + 1;
  if (first >= end || end > size_t(image.size[2])) return hipErrorInvalidValue;
  image.data += first * image.slice;
  image.size[2] = int(end - first);
  return hipSuccess;
}

// The runtime tells the GPU to keep integers as they are only if the array itself has small ones, whatever its view
// has.
inline hipTextureDesc as_the_runtime_reads(hipTextureDesc how, const hipResourceDesc& resource) {
  const Array* array = nullptr;
  if (resource.resType == hipResourceTypeArray) array = own(resource.res.array.array);
  if (resource.resType == hipResourceTypeMipmappedArray) array = own(((Mipmap*)resource.res.mipmap.mipmap)->front());
  if (array && array->format.x == 32) how.readMode = hipReadModeNormalizedFloat;
  return how;
}

// `flags` are those of the array.
inline hipError_t apply_view(const hipResourceViewDesc& view, unsigned flags, hipChannelFormatDesc& format,
                             std::vector<Image>& levels) {
  if (view.format != hipResViewFormatNone) {
    const hipChannelFormatDesc viewed = format_in_view(view.format);
    if (bytes_of(viewed) != bytes_of(format)) return hipErrorInvalidValue;
    format = viewed;
  }
  if (view.firstMipmapLevel > view.lastMipmapLevel || view.lastMipmapLevel >= levels.size())
    return hipErrorInvalidValue;
  levels.resize(view.lastMipmapLevel + 1);
  levels.erase(levels.begin(), levels.begin() + view.firstMipmapLevel);
  if (!(flags & hipArrayLayered)) return hipSuccess;
  for (Image& level : levels)
    if (const hipError_t status = keep_layers(level, view)) return status;
  return hipSuccess;
}

}  // namespace images
}  // namespace portfix
