// What loads, stores and atomics share: where each lane's access goes.
#pragma once
#include "operands.h"

namespace emulator {

// Where in the host's memory each lane's access goes.
struct alignas(64) Places {
  u64 addresses[64];
  u64 lanes;  // that have a place. A buffer drops the accesses that are beyond it.
  u64 private_lanes, global_lanes;

  u8* of(int lane) const { return reinterpret_cast<u8*>(addresses[lane]); }
};

class Addressing {
 public:
  // `first` is the place of the address among the operands. Each lane accesses `size` bytes.
  Addressing(const Instruction& instruction, size_t first, u32 size, i64 offset);
  // Throws a `Fault` if an access is out of bounds.
  void locate(Wave& wave, Places& places) const;

 private:
  enum Space { shared, scratch, global, buffer };

  bool is_private(const Wave& wave) const;
  bool locate_in_shared(Wave& wave, const u32* offsets, Places& places) const;
  // Each gives flat addresses.
  void address_in_aperture(const Wave& wave, const u32* offsets, u64* addresses) const;
  void address_in_global(const Wave& wave, const u32* offsets, u64* addresses) const;
  u64 address_in_buffer(const Wave& wave, u64* addresses) const;

  Space space_ = global;
  Source vector_, scalar_;
  int vector_reg_, resource_reg_ = 0;
  u32 size_;
  i64 offset_;
  bool is_wide_;                 // Whether `vector_` is a whole address.
  bool has_index_, has_offset_;  // Whether `vector_` holds them, for a buffer.
};

Action decode_atomic(const Instruction& instruction, const std::string& operation);

}  // namespace emulator
