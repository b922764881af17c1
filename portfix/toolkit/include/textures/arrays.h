// CUDA's arrays, and the copies to and from them.
#pragma once
#include <cstdio>
#include <vector>
#include "copying.h"
#include "images.h"

namespace portfix {
namespace images {

// It goes by the type of HIP's arrays. Those that HIP makes itself, for graphics, begin with a pointer instead of
// the mark.
struct Array {
  static constexpr unsigned long long own_mark = 0xa77a70f7e8e15bad;
  unsigned long long mark;
  Image image;
  hipChannelFormatDesc format;
  hipExtent extent;
  unsigned flags;
};
typedef std::vector<hipArray_t> Mipmap;

inline const Array* own(const void* array) {
  const Array* const found = static_cast<const Array*>(array);
  return found && found->mark == Array::own_mark ? found : nullptr;
}
// The error for an array that is not the toolkit's, in a call that HIP cannot take over.
inline hipError_t foreign(const void* array) {
  if (array) portfix_stop("an array of a graphics API can only be copied with the 2D and 3D calls on AMD.");
  return hipErrorInvalidValue;
}
inline size_t bytes_of(const hipChannelFormatDesc& format) { return (format.x + format.y + format.z + format.w) / 8; }
inline size_t at_least_one(size_t count) { return count ? count : 1; }
// A length at the next level of a mipmap. An axis that is not used stays 0.
inline size_t halved(size_t length) { return length == 1 ? 1 : length / 2; }
inline char* place_in(const Array* array, size_t x_bytes, size_t y) {
  return array->image.data + y * array->image.row + x_bytes;
}

// Puts an array's memory in its place. CUDA counts in elements on an array, and in bytes elsewhere.
inline size_t as_memory(hipArray_t& array, hipPitchedPtr& memory, hipPos& place) {
  const Array* found = own(array);
  if (!found) return 1;
  memory = {found->image.data, found->image.row, found->image.row, size_t(found->image.size[1])};
  array = nullptr;
  place.x *= bytes_of(found->format);
  return bytes_of(found->format);
}
inline hipMemcpy3DParms without_arrays(hipMemcpy3DParms copy) {
  const size_t from = as_memory(copy.srcArray, copy.srcPtr, copy.srcPos);
  const size_t to = as_memory(copy.dstArray, copy.dstPtr, copy.dstPos);
  copy.extent.width *= from > to ? from : to;
  return copy;
}

}  // namespace images
}  // namespace portfix

#define PORTFIX_ARRAY portfix::images::own
#define PORTFIX_PLACE(array, x, y) portfix::images::place_in(PORTFIX_ARRAY(array), x, y)

inline hipError_t cudaMalloc3DArray(hipArray_t* made, const hipChannelFormatDesc* format, hipExtent extent,
                                    unsigned flags = 0) {
  using namespace portfix::images;
  if (!made || !format || !extent.width || !bytes_of(*format)) return hipErrorInvalidValue;
  const size_t row = extent.width * bytes_of(*format);
  const size_t height = at_least_one(extent.height);
  const size_t depth = at_least_one(extent.depth);
  Image image = {nullptr, row, row * height, {int(extent.width), int(height), int(depth)}};
  const hipError_t status = hipMalloc((void**)&image.data, image.slice * depth);
  if (status == hipSuccess) *made = (hipArray_t) new Array{Array::own_mark, image, *format, extent, flags};
  return status;
}
inline hipError_t cudaMallocArray(hipArray_t* made, const hipChannelFormatDesc* format, size_t width, size_t height = 0,
                                  unsigned flags = 0) {
  return cudaMalloc3DArray(made, format, {width, height, 0}, flags);
}
inline hipError_t cudaFreeArray(hipArray_t array) {
  if (!PORTFIX_ARRAY(array)) return array ? hipErrorInvalidValue : hipSuccess;
  const hipError_t status = hipFree(PORTFIX_ARRAY(array)->image.data);
  delete PORTFIX_ARRAY(array);
  return status;
}
inline hipError_t cudaArrayGetInfo(hipChannelFormatDesc* format, hipExtent* extent, unsigned* flags,
                                   hipArray_const_t array) {
  if (!PORTFIX_ARRAY(array)) return portfix::images::foreign(array);
  if (format) *format = PORTFIX_ARRAY(array)->format;
  if (extent) *extent = PORTFIX_ARRAY(array)->extent;
  if (flags) *flags = PORTFIX_ARRAY(array)->flags;
  return hipSuccess;
}
inline hipError_t cudaGetChannelDesc(hipChannelFormatDesc* format, hipArray_const_t array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, array);
}

inline hipError_t cudaFreeMipmappedArray(hipMipmappedArray_t mipmap) {
  if (!mipmap) return hipSuccess;
  for (hipArray_t level : *(portfix::images::Mipmap*)mipmap) (void)cudaFreeArray(level);
  delete (portfix::images::Mipmap*)mipmap;
  return hipSuccess;
}
inline hipError_t cudaMallocMipmappedArray(hipMipmappedArray_t* made, const hipChannelFormatDesc* format,
                                           hipExtent extent, unsigned count, unsigned flags = 0) {
  using namespace portfix::images;
  Mipmap* levels = new Mipmap;
  const bool is_layered = flags & (hipArrayLayered | hipArrayCubemap);
  while (true) {
    hipArray_t level;
    if (const hipError_t status = cudaMalloc3DArray(&level, format, extent, flags)) {
      (void)cudaFreeMipmappedArray((hipMipmappedArray_t)levels);
      return status;
    }
    levels->push_back(level);
    const bool can_shrink = extent.width > 1 || extent.height > 1 || (!is_layered && extent.depth > 1);
    if (levels->size() >= count || !can_shrink) break;
    extent = {halved(extent.width), halved(extent.height), is_layered ? extent.depth : halved(extent.depth)};
  }
  *made = (hipMipmappedArray_t)levels;
  return hipSuccess;
}
inline hipError_t cudaGetMipmappedArrayLevel(hipArray_t* found, hipMipmappedArray_const_t mipmap, unsigned level) {
  const portfix::images::Mipmap* levels = (const portfix::images::Mipmap*)mipmap;
  if (!levels || level >= levels->size()) return hipErrorInvalidValue;
  *found = (*levels)[level];
  return hipSuccess;
}

inline hipError_t cudaMemcpy3D(const hipMemcpy3DParms* copy) {
  const hipMemcpy3DParms plain = portfix::images::without_arrays(*copy);
  return hipMemcpy3D(&plain);
}
inline hipError_t cudaMemcpy3DAsync(const hipMemcpy3DParms* copy, hipStream_t stream = 0) {
  const hipMemcpy3DParms plain = portfix::images::without_arrays(*copy);
  return portfix_copy_volume(&plain, stream);
}
inline hipError_t cudaGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                                         size_t count, const hipMemcpy3DParms* copy) {
  const hipMemcpy3DParms plain = portfix::images::without_arrays(*copy);
  return hipGraphAddMemcpyNode(node, graph, after, count, &plain);
}
inline hipError_t cudaMemcpy2DToArrayAsync(hipArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                           size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream = 0) {
  if (!PORTFIX_ARRAY(to))
    return portfix_settled(hipMemcpy2DToArrayAsync(to, x, y, from, pitch, width, height, kind, stream), nullptr, from,
                           stream);
  return cudaMemcpy2DAsync(PORTFIX_PLACE(to, x, y), PORTFIX_ARRAY(to)->image.row, from, pitch, width, height, kind,
                           stream);
}
inline hipError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y,
                                             size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream = 0) {
  if (!PORTFIX_ARRAY(from))
    return portfix_settled(hipMemcpy2DFromArrayAsync(to, pitch, from, x, y, width, height, kind, stream), to, nullptr,
                           stream);
  return cudaMemcpy2DAsync(to, pitch, PORTFIX_PLACE(from, x, y), PORTFIX_ARRAY(from)->image.row, width, height, kind,
                           stream);
}
inline hipError_t cudaMemcpy2DToArray(hipArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                      size_t height, hipMemcpyKind kind) {
  if (!PORTFIX_ARRAY(to)) return hipMemcpy2DToArray(to, x, y, from, pitch, width, height, kind);
  return hipMemcpy2D(PORTFIX_PLACE(to, x, y), PORTFIX_ARRAY(to)->image.row, from, pitch, width, height, kind);
}
inline hipError_t cudaMemcpy2DFromArray(void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y, size_t width,
                                        size_t height, hipMemcpyKind kind) {
  if (!PORTFIX_ARRAY(from)) return hipMemcpy2DFromArray(to, pitch, from, x, y, width, height, kind);
  return hipMemcpy2D(to, pitch, PORTFIX_PLACE(from, x, y), PORTFIX_ARRAY(from)->image.row, width, height, kind);
}
inline hipError_t cudaMemcpy2DArrayToArray(hipArray_t to, size_t to_x, size_t to_y, hipArray_const_t from, size_t x,
                                           size_t y, size_t width, size_t height,
                                           hipMemcpyKind kind = hipMemcpyDeviceToDevice) {
  if (!PORTFIX_ARRAY(from)) return portfix::images::foreign(from);
  return cudaMemcpy2DToArray(to, to_x, to_y, PORTFIX_PLACE(from, x, y), PORTFIX_ARRAY(from)->image.row, width, height,
                             kind);
}
inline hipError_t cudaMemcpyToArray(hipArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                                    hipMemcpyKind kind) {
  if (!PORTFIX_ARRAY(to)) return portfix::images::foreign(to);
  return hipMemcpy(PORTFIX_PLACE(to, x, y), from, bytes, kind);
}
inline hipError_t cudaMemcpyFromArray(void* to, hipArray_const_t from, size_t x, size_t y, size_t bytes,
                                      hipMemcpyKind kind) {
  if (!PORTFIX_ARRAY(from)) return portfix::images::foreign(from);
  return hipMemcpy(to, PORTFIX_PLACE(from, x, y), bytes, kind);
}
inline hipError_t cudaMemcpyToArrayAsync(hipArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                                         hipMemcpyKind kind, hipStream_t stream = 0) {
  if (!PORTFIX_ARRAY(to)) return portfix::images::foreign(to);
  return cudaMemcpyAsync(PORTFIX_PLACE(to, x, y), from, bytes, kind, stream);
}
inline hipError_t cudaMemcpyFromArrayAsync(void* to, hipArray_const_t from, size_t x, size_t y, size_t bytes,
                                           hipMemcpyKind kind, hipStream_t stream = 0) {
  if (!PORTFIX_ARRAY(from)) return portfix::images::foreign(from);
  return cudaMemcpyAsync(to, PORTFIX_PLACE(from, x, y), bytes, kind, stream);
}
#undef PORTFIX_ARRAY
#undef PORTFIX_PLACE
