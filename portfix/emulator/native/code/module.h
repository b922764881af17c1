// One code object, loaded: its kernels, its variables, and its instructions, which are decoded when they are reached.
#pragma once
#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "../isa/wave.h"
#include "metadata.h"

namespace emulator {

class Module;

// What the hardware reads to start a kernel. LLVM's AMDGPU guide calls it the kernel descriptor.
struct Descriptor {
  u32 shared_bytes, private_bytes, argument_bytes, reserved;
  i64 entry_offset;
  u32 unused[6], resources1, resources2;
  u16 wanted_registers;
};

struct Kernel {
  Module* module;
  std::string name;
  Metadata facts;
  const Descriptor* descriptor;
  // Those of `facts` that each wave needs.
  u32 lanes, vector_registers, accumulators;
  bool has_dynamic_stack;

  std::string readable_name() const;
};

class Module {
 public:
  struct Step {
    Action action;
    u64 next;
    mutable std::atomic<const Step*> following{nullptr};  // at `next`, once a wave has got there
  };

  // Throws `BadImage`.
  explicit Module(Bytes elf);

  const Step& step_at(u64 pc) {
    const u64 index = (pc - u64(image_)) / 4;
    const Step* step = index < word_count_ ? steps_[index].load(std::memory_order_acquire) : nullptr;
    return step ? *step : decode_at(pc);
  }

  // It spares most instructions the look-up.
  const Step& step_after(const Step& last, u64 pc) {
    if (pc != last.next) return step_at(pc);
    if (const Step* known = last.following.load(std::memory_order_acquire)) return *known;
    const Step& step = step_at(pc);
    last.following.store(&step, std::memory_order_release);
    return step;
  }

  bool is_decoding() { return !std::unique_lock(decoding_, std::try_to_lock); }

  // The instruction at an address, and the lines of source that it comes from, if that is known.
  std::string describe(u64 pc);

  std::string target;
  std::map<std::string, Kernel> kernels;
  std::map<std::string, Allocation> symbols;

 private:
  struct Line {
    std::string text;
    u64 size;
  };

  std::vector<Metadata> load_segments(Bytes elf);
  void link(Bytes elf);
  const Step& decode_at(u64 pc);
  void disassemble_from(u64 offset);

  std::string path_;  // by which LLVM's tools read the code object
  u8* image_;
  u64 word_count_;
  std::unique_ptr<std::atomic<const Step*>[]> steps_;
  std::mutex decoding_;
  std::map<u64, Line> lines_;
};

}  // namespace emulator
