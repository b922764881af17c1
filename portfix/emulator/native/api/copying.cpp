// Copying and filling memory.
#include "../unwritten.h"
#include "api.h"

namespace emulator {
namespace {

constexpr int any_direction = 4;

bool fits(const void* start, u64 pitch, u64 width, u64 height, bool must_be_known) {
  const auto found = allocation_at(start);
  return found ? pitch * (height - 1) + width <= found->start + found->size - u64(start) : start && !must_be_known;
}

Error fill(void* to, u32 value, u64 value_size, u64 count, Stream* stream) {
  Work work;
  return prepare_fill(work, to, count * value_size, value, value_size, count, 1) ?: submit(stream, work);
}

Error place_in(const void* symbol, u64 offset, u64 size, u8*& place) {
  const auto variable = variable_for(symbol);
  if (!variable) return fail(InvalidSymbol);
  place = reinterpret_cast<u8*>(variable->start + offset);
  return offset <= variable->size && size <= variable->size - offset ? success : fail(InvalidValue);
}

}  // namespace

Error prepare_copy(Work& work, void* to, u64 to_pitch, const void* from, u64 from_pitch, u64 width, u64 height,
                   int kind) {
  if (kind > any_direction && kind != 1024) return fail(InvalidMemcpyDirection);
  if (width > to_pitch || width > from_pitch) return fail(InvalidPitchValue);
  if (width && height &&
      !(fits(to, to_pitch, width, height, kind == 1 || kind == 3) &&
        fits(from, from_pitch, width, height, kind == 2 || kind == 3)))
    return fail(InvalidValue);
  work = [=] {
    for (u64 row = 0; width && row < height; row++) {
      u8* target = static_cast<u8*>(to) + row * to_pitch;
      const u8* source = static_cast<const u8*>(from) + row * from_pitch;
      note_copy(target, source, width);
      memmove(target, source, width);
    }
  };
  return success;
}

Error prepare_copy(Work& work, const Copy3D* copy) {
  if (!copy || copy->from_array || copy->to_array) return fail(InvalidValue);
  std::vector<Work> layers(copy->extent.z);
  for (u64 z = 0; z < layers.size(); z++) {
    const auto layer = [z](const PitchedPointer& all, Extent at) {
      return all.start + ((at.z + z) * all.height + at.y) * all.pitch + at.x;
    };
    if (Error error = prepare_copy(layers[z], layer(copy->to, copy->to_place), copy->to.pitch,
                                   layer(copy->from, copy->from_place), copy->from.pitch, copy->extent.x,
                                   copy->extent.y, copy->kind))
      return error;
  }
  work = [layers] {
    for (const Work& layer : layers) layer();
  };
  return success;
}

Error prepare_fill(Work& work, void* to, u64 pitch, u32 value, u64 value_size, u64 width, u64 height) {
  if (width && height && !fits(to, pitch, width * value_size, height, true)) return fail(InvalidValue);
  work = [=] {
    if (u8(value) == fresh_byte) note_written_pattern(to);
    for (u64 row = 0; width && row < height; row++) {
      u8* start = static_cast<u8*>(to) + row * pitch;
      if (value_size == 1)
        memset(start, value, width);
      else
        for (u64 at = 0; at < width; at++) memcpy(start + at * value_size, &value, value_size);
    }
  };
  return success;
}

API Error hipMemcpy2DAsync(void* to, u64 to_pitch, const void* from, u64 from_pitch, u64 width, u64 height, int kind,
                           Stream* stream) {
  Work work;
  return prepare_copy(work, to, to_pitch, from, from_pitch, width, height, kind) ?: submit(stream, work);
}
API Error hipMemcpy2D(void* to, u64 to_pitch, const void* from, u64 from_pitch, u64 width, u64 height, int kind) {
  return hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, nullptr);
}
API Error hipMemcpy3DAsync(const Copy3D* copy, Stream* stream) {
  Work work;
  return prepare_copy(work, copy) ?: submit(stream, work);
}
API Error hipMemcpy3D(const Copy3D* copy) { return hipMemcpy3DAsync(copy, nullptr); }

API Error hipMemcpyAsync(void* to, const void* from, u64 size, int kind, Stream* stream) {
  return hipMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}
API Error hipMemcpyWithStream(void* to, const void* from, u64 size, int kind, Stream* stream) {
  return hipMemcpyAsync(to, from, size, kind, stream);
}
API Error hipMemcpy(void* to, const void* from, u64 size, int kind) {
  return hipMemcpyAsync(to, from, size, kind, nullptr);
}
API Error hipMemcpyHtoD(void* to, const void* from, u64 size) { return hipMemcpy(to, from, size, 1); }
API Error hipMemcpyDtoH(void* to, const void* from, u64 size) { return hipMemcpy(to, from, size, 2); }
API Error hipMemcpyDtoD(void* to, const void* from, u64 size) { return hipMemcpy(to, from, size, 3); }
API Error hipMemcpyHtoDAsync(void* to, const void* from, u64 size, Stream* stream) {
  return hipMemcpyAsync(to, from, size, 1, stream);
}
API Error hipMemcpyDtoHAsync(void* to, const void* from, u64 size, Stream* stream) {
  return hipMemcpyAsync(to, from, size, 2, stream);
}
API Error hipMemcpyDtoDAsync(void* to, const void* from, u64 size, Stream* stream) {
  return hipMemcpyAsync(to, from, size, 3, stream);
}
API Error hipMemcpyPeer(void* to, int, const void* from, int, u64 size) { return hipMemcpyDtoD(to, from, size); }
API Error hipMemcpyPeerAsync(void* to, int, const void* from, int, u64 size, Stream* stream) {
  return hipMemcpyDtoDAsync(to, from, size, stream);
}

API Error hipMemcpyToSymbolAsync(const void* symbol, const void* from, u64 size, u64 offset, int, Stream* stream) {
  u8* place;
  return place_in(symbol, offset, size, place) ?: hipMemcpyAsync(place, from, size, any_direction, stream);
}
API Error hipMemcpyFromSymbolAsync(void* to, const void* symbol, u64 size, u64 offset, int, Stream* stream) {
  u8* place;
  return place_in(symbol, offset, size, place) ?: hipMemcpyAsync(to, place, size, any_direction, stream);
}
API Error hipMemcpyToSymbol(const void* symbol, const void* from, u64 size, u64 offset, int kind) {
  return hipMemcpyToSymbolAsync(symbol, from, size, offset, kind, nullptr);
}
API Error hipMemcpyFromSymbol(void* to, const void* symbol, u64 size, u64 offset, int kind) {
  return hipMemcpyFromSymbolAsync(to, symbol, size, offset, kind, nullptr);
}
API Error hipGetSymbolAddress(u8** address, const void* symbol) {
  return address ? place_in(symbol, 0, 0, *address) : fail(InvalidValue);
}
API Error hipGetSymbolSize(u64* size, const void* symbol) {
  return variable_for(symbol) ? give(size, variable_for(symbol)->size) : fail(InvalidSymbol);
}

API Error hipMemset(void* to, int value, u64 size) { return fill(to, value, 1, size, nullptr); }
API Error hipMemsetAsync(void* to, int value, u64 size, Stream* stream) { return fill(to, value, 1, size, stream); }
API Error hipMemsetD8(void* to, u8 value, u64 count) { return fill(to, value, 1, count, nullptr); }
API Error hipMemsetD16(void* to, u16 value, u64 count) { return fill(to, value, 2, count, nullptr); }
API Error hipMemsetD32(void* to, u32 value, u64 count) { return fill(to, value, 4, count, nullptr); }
API Error hipMemsetD8Async(void* to, u8 value, u64 count, Stream* stream) { return fill(to, value, 1, count, stream); }
API Error hipMemsetD16Async(void* to, u16 value, u64 count, Stream* stream) {
  return fill(to, value, 2, count, stream);
}
API Error hipMemsetD32Async(void* to, u32 value, u64 count, Stream* stream) {
  return fill(to, value, 4, count, stream);
}

API Error hipMemset2DAsync(void* to, u64 pitch, int value, u64 width, u64 height, Stream* stream) {
  Work work;
  return prepare_fill(work, to, pitch, value, 1, width, height) ?: submit(stream, work);
}
API Error hipMemset2D(void* to, u64 pitch, int value, u64 width, u64 height) {
  return hipMemset2DAsync(to, pitch, value, width, height, nullptr);
}
API Error hipMemset3DAsync(PitchedPointer to, int value, Extent extent, Stream* stream) {
  for (u64 z = 0; z < extent.z; z++)
    if (Error error =
            hipMemset2DAsync(to.start + z * to.pitch * to.height, to.pitch, value, extent.x, extent.y, stream))
      return error;
  return success;
}
API Error hipMemset3D(PitchedPointer to, int value, Extent extent) {
  return hipMemset3DAsync(to, value, extent, nullptr);
}

PER_THREAD(hipMemcpyAsync);
PER_THREAD(hipMemcpy2DAsync);
PER_THREAD(hipMemcpy3DAsync);
PER_THREAD(hipMemcpyFromSymbolAsync);
PER_THREAD(hipMemcpyToSymbolAsync);
PER_THREAD(hipMemsetAsync);
PER_THREAD(hipMemset2DAsync);
PER_THREAD(hipMemset3DAsync);

}  // namespace emulator
