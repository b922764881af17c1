#include <algorithm>

#include "memory_access.h"

namespace emulator {
namespace {

// Most accesses of a wave lie in one region, and are checked together.
bool locate_together(Wave& wave, const u64* addresses, u32 size, Places& places) {
  const u64 lanes = places.lanes;
  const int first = __builtin_ctzll(lanes);
  const Region region = wave.region_of(addresses[first], size, first);
  u64 farthest = 0;
  across(wave.lanes, [&](int lane) {
    const u64 offset = addresses[lane] - region.start;
    farthest = std::max(farthest, offset & -(lanes >> lane & 1));
    places.of[lane] = reinterpret_cast<u8*>(u64(region.place) + offset + u64(u32(lane)) * region.bytes_per_lane);
  });
  if (is_private_address(region.start))
    places.private_lanes = lanes;
  else if (!is_shared_address(region.start))
    places.global_lanes = lanes;
  return farthest <= region.last_offset;
}

void locate_each(Wave& wave, const u64* addresses, u32 size, Places& places) {
  places.private_lanes = places.global_lanes = 0;
  for_each_lane(places.lanes, [&](int lane) {
    places.of[lane] = wave.locate(addresses[lane], size, lane);
    if (is_private_address(addresses[lane]))
      places.private_lanes |= 1ull << lane;
    else if (!is_shared_address(addresses[lane]))
      places.global_lanes |= 1ull << lane;
  });
}

}  // namespace

Addressing::Addressing(const Instruction& instruction, size_t first, u32 size, i64 offset)
    : vector_reg_(instruction.operands[first].reg),
      size_(size),
      offset_(offset),
      has_index_(instruction.has("idxen")),
      has_offset_(instruction.has("offen")) {
  const std::string& name = instruction.name;
  if (starts_with(name, "ds_")) space_ = shared;
  if (starts_with(name, "scratch_")) space_ = scratch;
  if (starts_with(name, "buffer_")) space_ = buffer, resource_reg_ = instruction.operands[first + 1].reg;
  is_wide_ = space_ == global && instruction.operands[first].count == 2;
  vector_ = Source(instruction.operands[first], is_wide_ ? b64 : b32);
  if (space_ != shared && !is_wide_) scalar_ = Source(instruction.operands.back(), space_ == global ? b64 : b32);
}

void Addressing::locate(Wave& wave, Places& places) const {
  Lanes spare;
  const u32* offsets = vector_.rows(wave, spare);
  places.lanes = wave.active();
  places.private_lanes = places.global_lanes = 0;
  if (space_ == shared && locate_in_shared(wave, offsets, places)) return;
  alignas(64) u64 addresses[64];
  if (space_ == global)
    address_in_global(wave, offsets, addresses);
  else if (space_ == shared || is_private(wave))
    address_in_aperture(wave, offsets, addresses);
  else
    places.lanes = address_in_buffer(wave, addresses);
  if (places.lanes && !locate_together(wave, addresses, size_, places)) locate_each(wave, addresses, size_, places);
}

bool Addressing::is_private(const Wave& wave) const {
  constexpr u32 is_swizzled_by_lane = 1 << 23;
  return space_ == scratch || wave.s[resource_reg_ + 3] & is_swizzled_by_lane;
}

// The commonest of all accesses needs no flat addresses, unless one is out of bounds.
bool Addressing::locate_in_shared(Wave& wave, const u32* offsets, Places& places) const {
  const u32 added = offset_;
  const u64 start = u64(wave.shared->data());
  Lanes outside;
  if (wave.shared->size() < size_) return false;
  const u32 last = wave.shared->size() - size_;
  across(wave.lanes, [&](int lane) {
    const u32 offset = offsets[lane] + added;
    outside.words[lane] = offset > last;
    places.of[lane] = reinterpret_cast<u8*>(start + offset);
  });
  return !(mask_of(outside.words, 1, wave.lanes) & places.lanes);
}

void Addressing::address_in_aperture(const Wave& wave, const u32* offsets, u64* addresses) const {
  // A buffer of private memory counts its scalar offset in bytes of the whole wave.
  const u32 base = u32(scalar_.value(wave)) / (space_ == buffer ? wave.lanes : 1) + offset_;
  const u64 aperture = space_ == shared ? shared_aperture : private_aperture;
  across(wave.lanes, [&](int lane) { addresses[lane] = aperture + u32(base + offsets[lane]); });
}

void Addressing::address_in_global(const Wave& wave, const u32* offsets, u64* addresses) const {
  const u64 base = scalar_.value(wave) + offset_;
  if (is_wide_)
    across(wave.lanes, [&](int lane) { addresses[lane] = base + in_lane<u64>(offsets, lane); });
  else
    across(wave.lanes, [&](int lane) { addresses[lane] = base + offsets[lane]; });
}

// Gives the lanes whose access is inside the buffer.
u64 Addressing::address_in_buffer(const Wave& wave, u64* addresses) const {
  const u32* descriptor = wave.s + resource_reg_;
  const u64 base = load<u64>(descriptor) & ones(48), stride = descriptor[1] >> 16 & 0x3fff, records = descriptor[2];
  u64 lanes = wave.active();
  for (int lane = 0; lane < wave.lanes; lane++) {
    const u64 index = has_index_ ? wave.v[vector_reg_][lane] : 0;
    const u64 within = u32((has_offset_ ? wave.v[vector_reg_ + has_index_][lane] : 0) + offset_);
    addresses[lane] = base + index * stride + within + scalar_.value(wave);
    if (has_index_ && stride ? index >= records : within >= records)
      lanes &= ~(1ull << lane);
    else if (!stride && within + size_ > records && lanes >> lane & 1)
      throw Fault{"an access lies partly beyond its buffer", lane};
  }
  return lanes;
}

}  // namespace emulator
