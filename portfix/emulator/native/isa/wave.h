// The state of one wave, and of the block that it belongs to.
#pragma once
#include <functional>
#include <vector>

#include "../memory.h"
#include "divergence.h"

namespace emulator {

// Scalar registers beyond those that are numbered.
enum : int { vcc = 106, ttmp = 108, m0 = 124, null_register = 125, exec = 126, flat_scratch = 128, scalar_count = 130 };
// Accumulation registers follow the ordinary ones. The spare rows hold an operand while one instruction runs.
enum : int { first_accumulator = 256, spare_row = 512, row_count = 516 };

// Flat addresses of shared and private memory have these upper halves.
constexpr u64 shared_aperture = 1ull << 48, private_aperture = 2ull << 48;
constexpr bool is_shared_address(u64 address) { return address >> 32 == shared_aperture >> 32; }
constexpr bool is_private_address(u64 address) { return address >> 32 == private_aperture >> 32; }

enum class State { running, yielding, at_barrier, at_grid_barrier, ended };

// Memory in which the accesses of several lanes may lie.
struct Region {
  u64 start, last_offset;  // The flat address, and how far from it an access may begin.
  u8* place;
  u32 bytes_per_lane;  // Each lane has its own copy of private memory.
};

struct Wave {
  alignas(64) u32 v[row_count][64];
  u32 s[scalar_count];
  bool scc;
  u32 mode;        // bits 0 to 3 say how to round, and bits 4 to 7 which denormal numbers to keep
  u32 index_mode;  // which operands of a move are offset by m0
  u64 pc;
  int lanes;
  State state;
  bool has_looped;          // whether the last instruction went backwards
  bool has_changed_memory;  // other than its own private memory
  u64 barrier_signals;      // how often it has signalled the block's barrier
  u32 grid_barrier_size;    // how many waves must arrive
  DivergenceWatch divergence;

  std::vector<u8>* shared;
  std::vector<u8> scratch;  // lane after lane
  u64 scratch_per_lane;
  u32 compute_unit;
  // A look-up in the table of all allocations takes a lock.
  Allocation known[16];
  u32 look_ups;

  u64 mask(int reg) const {
    if (reg == null_register) return 0;
    return lanes == 64 ? load<u64>(s + reg) : s[reg];
  }
  u64 active() const { return mask(exec); }
  // How many lanes an instruction has to go through: an idle upper half is left out.
  int span() const { return s[exec + 1] ? lanes : 32; }
  bool is_span_active() const { return active() == ones(span()); }

  void set_mask(int reg, u64 value) {
    if (reg == null_register) return;
    if (lanes == 64)
      memcpy(s + reg, &value, sizeof value);
    else
      s[reg] = value;
  }

  // Both take a flat address, and throw a `Fault` if the access is out of bounds.
  Region region_of(u64 address, u32 size, int lane);
  u8* locate(u64 address, u32 size, int lane) {
    const Region region = region_of(address, size, lane);
    return region.place + (address - region.start) + i64(lane) * region.bytes_per_lane;
  }
};

template <class Function>
void for_each_lane(u64 mask, Function function) {
  for (; mask; mask &= mask - 1) function(__builtin_ctzll(mask));
}

// What one instruction does. It is empty for one that is not emulated.
using Action = std::function<void(Wave&)>;

}  // namespace emulator
