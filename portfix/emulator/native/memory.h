// The memory that a kernel may touch. Device addresses are host addresses.
#pragma once
#include <algorithm>
#include <optional>

#include "base.h"

namespace emulator {

// What new memory, shared memory and registers hold. As a float it is -4.3e8, and as a pointer it leads nowhere.
constexpr u8 fresh_byte = 0xcd;
constexpr u32 fresh_word = 0xcdcdcdcd;

enum class Kind { device, pinned, managed, registered, internal };

struct Allocation {
  u64 start = 0, size = 0;
  Kind kind = Kind::device;
  unsigned flags = 0;
  bool has_own_pattern = false;  // Whether the program has written what fresh memory holds.

  // Atomics on one or two bytes work on the whole word, so the last word counts as inside.
  bool holds(u64 address, u64 count) const {
    return address - start < size && address + count <= rounded_up(start + size, 4);
  }
  // Where the last access of `count` bytes may begin, if it holds any.
  u64 last_offset_for(u64 count) const { return std::min(size - 1, rounded_up(start + size, 4) - start - count); }
};

// Null if there is no room.
u8* allocate(u64 size, Kind kind, unsigned flags = 0, u64 alignment = 256);
void adopt(const Allocation& memory_of_the_host);
void release(const void* start);
void set_own_pattern(const void* address);

std::optional<Allocation> allocation_at(const void* address);
u64 allocated_bytes();
// Where an address lies that is in no allocation, for a message.
std::string describe_stray(u64 address);

}  // namespace emulator
