// Notices lanes that were to meet at a barrier or in a shuffle, and that ran it one side after the other.
#pragma once
#include "../base.h"

namespace emulator {

// A lane that misses a meeting may simply have returned. Only its coming to a later one shows that it had not.
class DivergenceWatch {
 public:
  // Each throws a `Fault`.
  void at_barrier(u64 active);
  void at_shuffle(u64 active, u64 sources);

 private:
  u64 at_every_barrier_ = ~0ull;
  // The last shuffles that read from lanes which were not there.
  u64 readers_ = 0, missed_sources_ = 0;
};

}  // namespace emulator
