// One launch of a kernel.
#pragma once
#include "../code/module.h"

namespace emulator {

struct Dim3 {
  u32 x, y, z;

  u64 count() const { return u64(x) * y * z; }
  u32 operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  Dim3 place_of(u64 index) const { return {u32(index % x), u32(index / x % y), u32(index / x / y)}; }
};

struct Launch {
  const Kernel* kernel;
  Dim3 grid, block;
  u64 dynamic_shared;
  std::vector<u8> arguments;  // the kernel's own, laid out

  // Runs all its blocks, on all cores.
  void run() const;
};

int blocks_per_compute_unit(const Kernel&, u64 threads, u64 dynamic_shared);
// What each thread gets for a stack whose size the compiler could not work out.
extern u64 dynamic_stack_bytes;

// The memory from which waves read their arguments and the shape of the grid.
class Packet {
 public:
  explicit Packet(const Launch&);
  Packet(const Packet&) = delete;
  ~Packet() { release(memory_); }

  u64 dispatch() const { return u64(memory_); }
  u64 arguments() const { return u64(memory_) + 256; }

 private:
  u8* memory_;
};

class Block {
 public:
  Block(const Launch& launch, const Packet& packet);
  Block(Block&&) = default;
  ~Block();
  // Sets the registers as the hardware does before the first instruction.
  void start(u64 index);
  // Stops the run.
  [[noreturn]] void report(size_t wave, u64 pc, const Fault& fault) const;

  std::vector<std::unique_ptr<Wave>> waves;

 private:
  void start_wave(Wave& wave, u32 wave_index);
  void give_block_ids(Wave& wave, u32 wave_index) const;

  const Launch& launch_;
  const Packet& packet_;
  u64 index_;
  Dim3 place_;
  std::vector<u8> shared_;
  std::vector<u32> thread_ids_;  // x, y and z, in 10 bits each
};

}  // namespace emulator
