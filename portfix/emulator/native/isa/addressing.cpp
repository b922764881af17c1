#include "memory_access.h"

namespace emulator {
namespace {

// Both turn flat addresses into the host's. Most accesses of a wave lie in one region, and are checked together.
bool locate_together(Wave& wave, u32 size, Places& places) {
  const u64 lanes = places.lanes;
  const int first = __builtin_ctzll(lanes);
  const Region region = wave.region_of(places.addresses[first], size, first);
  u64 signs = 0;  // An access is outside if its distance from either end is negative.
  across(wave.span(), [&](int lane) {
    const u64 offset = places.addresses[lane] - region.start;
    signs |= (offset | (region.last_offset - offset)) & lanes << (63 - lane);
  });
  if (i64(signs) < 0) return false;
  if (region.start == u64(region.place)) {
    places.global_lanes = lanes;
    return true;
  }
  if (is_private_address(region.start)) places.private_lanes = lanes;
  across(wave.span(), [&](int lane) {
    places.addresses[lane] += u64(region.place) - region.start + u64(u32(lane)) * region.bytes_per_lane;
  });
  return true;
}

void locate_each(Wave& wave, u32 size, Places& places) {
  for_each_lane(places.lanes, [&](int lane) {
    const u64 flat = places.addresses[lane];
    places.addresses[lane] = u64(wave.locate(flat, size, lane));
    if (is_private_address(flat))
      places.private_lanes |= 1ull << lane;
    else if (!is_shared_address(flat))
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
  u64* addresses = places.addresses;
  if (space_ == global)
    address_in_global(wave, offsets, addresses);
  else if (space_ == shared || is_private(wave))
    address_in_aperture(wave, offsets, addresses);
  else
    places.lanes = address_in_buffer(wave, addresses);
  if (places.lanes && !locate_together(wave, size_, places)) locate_each(wave, size_, places);
}

bool Addressing::is_private(const Wave& wave) const {
  constexpr u32 is_swizzled_by_lane = 1 << 23;
  return space_ == scratch || wave.s[resource_reg_ + 3] & is_swizzled_by_lane;
}

// The commonest of all accesses needs no flat addresses, unless one is out of bounds.
bool Addressing::locate_in_shared(Wave& wave, const u32* __restrict offsets, Places& places) const {
  const u32 added = offset_;
  const u64 start = u64(wave.shared->data()), last = wave.shared->size() - size_, lanes = places.lanes;
  u64 signs = 0;
  across(wave.span(), [&](int lane) {
    const u32 offset = offsets[lane] + added;
    signs |= (last - offset) & lanes << (63 - lane);
    places.addresses[lane] = start + offset;
  });
  return i64(signs) >= 0;
}

void Addressing::address_in_aperture(const Wave& wave, const u32* offsets, u64* __restrict addresses) const {
  // A buffer of private memory counts its scalar offset in bytes of the whole wave.
  const u32 base = u32(scalar_.value(wave)) / (space_ == buffer ? wave.lanes : 1) + offset_;
  const u64 aperture = space_ == shared ? shared_aperture : private_aperture;
  across(wave.span(), [&](int lane) { addresses[lane] = aperture + u32(base + offsets[lane]); });
}

void Addressing::address_in_global(const Wave& wave, const u32* offsets, u64* __restrict addresses) const {
  const u64 base = scalar_.value(wave) + offset_;
  if (is_wide_)
    across(wave.span(), [&](int lane) { addresses[lane] = base + in_lane<u64>(offsets, lane); });
  else
    across(wave.span(), [&](int lane) { addresses[lane] = base + offsets[lane]; });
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
