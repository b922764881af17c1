#include "wave.h"

#include <algorithm>

namespace emulator {
namespace {

[[noreturn]] void out_of_bounds(u32 size, const std::string& where, int lane) {
  throw Fault{"an access of " + std::to_string(size) + " bytes is out of bounds, at " + where, lane};
}

std::string inside(u64 address, u64 total, const char* memory) {
  return "offset " + std::to_string(i32(address)) + " of " + std::to_string(total) + " bytes of " + memory;
}

}  // namespace

Region Wave::region_of(u64 address, u32 size, int lane) {
  const u64 end = u64(u32(address)) + size;
  if (is_shared_address(address)) {
    if (end > shared->size()) out_of_bounds(size, inside(address, shared->size(), "shared memory"), lane);
    return {shared_aperture, shared->size() - size, shared->data(), 0};
  }
  if (is_private_address(address)) {
    if (end > scratch_per_lane) out_of_bounds(size, inside(address, scratch_per_lane, "the thread's stack"), lane);
    return {private_aperture, scratch_per_lane - size, scratch.data(), u32(scratch_per_lane)};
  }
  Allocation* hit = std::find_if(known, std::end(known), [&](auto& one) { return one.holds(address, size); });
  if (hit == std::end(known)) {
    const auto found = allocation_at(reinterpret_cast<void*>(address));
    if (!found || !found->holds(address, size)) out_of_bounds(size, describe_stray(address), lane);
    hit = &known[look_ups++ % std::size(known)];
    *hit = *found;
  }
  return {hit->start, hit->last_offset_for(size), reinterpret_cast<u8*>(hit->start), 0};
}

}  // namespace emulator
