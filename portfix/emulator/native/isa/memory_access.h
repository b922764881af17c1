// What loads, stores and atomics share: where each lane's access goes.
#pragma once
#include "operands.h"

namespace emulator {

struct Addressing {
  enum Space { shared, scratch, global, buffer } space;
  Operand vector, scalar, resource;
  i64 offset;
  bool has_index = false, has_offset = false;  // Whether `vector` holds them, for a buffer.

  // `first` is the place of the address among the operands.
  Addressing(const Instruction& instruction, size_t first);
  // Gives flat addresses, and the mask of the lanes that have one. A buffer drops the accesses that are beyond it.
  u64 compute(const Wave& wave, u32 size, Lanes& addresses) const;
};

Action decode_atomic(const Instruction& instruction, const std::string& operation);

}  // namespace emulator
