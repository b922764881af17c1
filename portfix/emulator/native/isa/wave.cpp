#include "wave.h"

#include <algorithm>

namespace emulator {

u8* Wave::locate_anew(u64 address, u32 size, int lane) {
  const auto out_of_bounds = [&](const std::string& where) {
    return Fault{"an access of " + std::to_string(size) + " bytes is out of bounds, at " + where, lane};
  };
  const auto inside = [&](u64 total, const char* memory) {
    return "offset " + std::to_string(i32(address)) + " of " + std::to_string(total) + " bytes of " + memory;
  };
  Allocation* hit = std::find_if(recent, std::end(recent), [&](auto& known) { return known.holds(address, size); });
  if (hit == std::end(recent)) {
    if (address >> 32 == shared_aperture >> 32) throw out_of_bounds(inside(shared->size(), "shared memory"));
    if (address >> 32 == private_aperture >> 32) throw out_of_bounds(inside(scratch_per_lane, "the thread's stack"));
    const auto found = allocation_at(reinterpret_cast<void*>(address));
    if (!found || !found->holds(address, size)) throw out_of_bounds(describe_stray(address));
    *--hit = *found;
  }
  std::rotate(recent, hit, hit + 1);
  return reinterpret_cast<u8*>(address);
}

}  // namespace emulator
