// Bytes of a file that may be cut short or foreign. Reading beyond them throws `BadImage`.
#pragma once
#include "../base.h"

namespace emulator {

struct BadImage {};

struct Bytes {
  const u8* start = nullptr;
  u64 size = 0;

  // HIP's API passes code by its address alone, so then only its own headers tell where it ends.
  static Bytes unbounded(const void* start) { return {static_cast<const u8*>(start), 1ull << 40}; }
  static Bytes of(const std::string& text) { return {reinterpret_cast<const u8*>(text.data()), text.size()}; }

  Bytes part(u64 offset, u64 count) const {
    if (offset > size || count > size - offset) throw BadImage{};
    return {start + offset, count};
  }
  Bytes from(u64 offset) const { return part(offset, size - offset); }

  template <class T>
  T at(u64 offset) const {
    return load<T>(part(offset, sizeof(T)).start);
  }

  std::string text() const { return {reinterpret_cast<const char*>(start), size}; }
  std::string text_at(u64 offset) const {
    const Bytes rest = from(offset);
    return rest.part(0, strnlen(reinterpret_cast<const char*>(rest.start), rest.size)).text();
  }
  bool begins_with(std::string_view mark) const {
    return size >= mark.size() && !memcmp(start, mark.data(), mark.size());
  }
};

}  // namespace emulator
