// Number types, bit helpers, and the two ways in which a run is stopped.
#pragma once
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace emulator {

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using f16 = _Float16;

// Ends the process with status 125.
[[noreturn]] void stop(const std::string& why);

// Thrown by an instruction. The scheduler adds the kernel, the thread and the source line, and stops.
struct Fault {
  std::string what;
  int lane = -1;
};

template <class T>
T from_bits(u64 bits) {
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
u64 bits_of(T value) {
  u64 bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T load(const void* from) {
  T value;
  memcpy(&value, from, sizeof value);
  return value;
}

constexpr u64 ones(unsigned count) { return count >= 64 ? ~0ull : (1ull << count) - 1; }
constexpr i64 sign_extended(u64 value, unsigned width) { return i64(value << (64 - width)) >> (64 - width); }
constexpr u64 rounded_up(u64 value, u64 step) { return (value + step - 1) / step * step; }

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }
inline bool starts_with(std::string_view text, std::string_view part) { return text.substr(0, part.size()) == part; }
inline bool ends_with(std::string_view text, std::string_view part) {
  return text.size() >= part.size() && text.substr(text.size() - part.size()) == part;
}

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  for (auto part : parts)
    if (starts_with(text, part)) return true;
  return false;
}

inline bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  for (auto part : parts)
    if (contains(text, part)) return true;
  return false;
}

std::string hex(u64 value);

}  // namespace emulator
