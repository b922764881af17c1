// The GPU that is emulated.
#pragma once
#include <vector>

#include "base.h"

namespace emulator {

struct Gpu {
  std::string name;
  int generation;  // 9 for gfx90a, 11 for gfx1100
  int lanes;
  u32 shared_memory;
  bool packs_thread_ids;  // into v0, rather than one register for each axis

  static constexpr int compute_units = 4;  // Programs size their grids by it, so a small number makes them quick.
  static constexpr int threads_per_unit = 2048;
  static constexpr int most_threads = 1024;
  static constexpr u64 memory = 16ull << 30;

  bool runs(const std::string& target) const;
};

// That of `--arch`; or else the first that a program has code for; or else gfx942.
const Gpu& gpu();
void offer_targets(const std::vector<std::string>& targets);

}  // namespace emulator
