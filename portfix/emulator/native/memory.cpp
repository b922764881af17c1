#include "memory.h"

#include <map>
#include <mutex>
#include <shared_mutex>

#include "gpu.h"

namespace emulator {
namespace {

// Keeps a small overrun from landing in the next allocation, and lets scalar loads read ahead.
constexpr u64 gap = 1024;

struct Table {
  std::shared_mutex lock;
  std::map<u64, Allocation> by_start;
  u64 bytes = 0;

  const Allocation* at_or_before(u64 address) const {
    const auto after = by_start.upper_bound(address);
    return after == by_start.begin() ? nullptr : &std::prev(after)->second;
  }
};

// It is never destroyed, since a program's own destructors may still free memory.
Table& table() {
  static Table* only = new Table;
  return *only;
}

}  // namespace

u8* allocate(u64 size, Kind kind, unsigned flags, u64 alignment) {
  void* start;
  if (size > Gpu::memory - allocated_bytes() || posix_memalign(&start, alignment, size + gap)) return nullptr;
  memset(start, kind == Kind::internal ? 0 : fresh_byte, size + gap);
  adopt({u64(start), size, kind, flags});
  return static_cast<u8*>(start);
}

void adopt(const Allocation& memory) {
  std::unique_lock guard(table().lock);
  table().by_start[memory.start] = memory;
  if (memory.kind != Kind::registered) table().bytes += memory.size;
}

void release(const void* start) {
  std::unique_lock guard(table().lock);
  const Allocation gone = table().by_start.extract(u64(start)).mapped();
  if (gone.kind == Kind::registered) return;
  table().bytes -= gone.size;
  free(const_cast<void*>(start));
}

void set_own_pattern(const void* address) {
  std::unique_lock guard(table().lock);
  if (const Allocation* found = table().at_or_before(u64(address)))
    table().by_start[found->start].has_own_pattern = true;
}

std::optional<Allocation> allocation_at(const void* address) {
  std::shared_lock guard(table().lock);
  const Allocation* found = table().at_or_before(u64(address));
  if (found && u64(address) - found->start < found->size) return *found;
  return {};
}

u64 allocated_bytes() {
  std::shared_lock guard(table().lock);
  return table().bytes;
}

std::string describe_stray(u64 address) {
  std::shared_lock guard(table().lock);
  const Allocation* near = table().at_or_before(address);
  if (near && address - near->start < near->size + gap)
    return "offset " + std::to_string(address - near->start) + " of an allocation of " + std::to_string(near->size) +
           " bytes";
  return hex(address) + ", which is in no allocation that the GPU can reach";
}

}  // namespace emulator
