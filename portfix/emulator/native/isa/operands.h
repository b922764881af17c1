// Reads and writes operands, for one lane or for a whole wave at once.
#pragma once
#include <type_traits>

#include "instruction.h"

namespace emulator {

struct Type {
  u8 width;
  bool is_float;

  template <class T>
  static constexpr Type of() {
    return {8 * sizeof(T), !std::is_integral_v<T>};
  }
};

constexpr Type b16{16, false}, b32{32, false}, b64{64, false}, half{16, true}, single{32, true}, wide{64, true};

double real_of(u64 bits, Type type);
u64 bits_as(double value, Type type);

// One value for each lane, of any type.
struct alignas(64) Lanes {
  u8 bytes[64 * 8];

  template <class T>
  T* as() {
    return reinterpret_cast<T*>(bytes);
  }
  template <class T>
  const T* as() const {
    return reinterpret_cast<const T*>(bytes);
  }
};

u64 read_modified(const Wave&, const Operand&, Type, int lane);

inline u64 read(const Wave& wave, const Operand& operand, Type type, int lane = 0) {
  const bool is_plain =
      !type.is_float && type.width > 16 && !operand.field && !operand.shift && !operand.negates && !operand.is_absolute;
  if (is_plain && operand.form == Operand::integer) return operand.value & ones(type.width);
  if (is_plain && operand.form == Operand::scalar && operand.reg != null_register)
    return type.width == 64 ? load<u64>(wave.s + operand.reg) : wave.s[operand.reg];
  return read_modified(wave, operand, type, lane);
}

inline void write_scalar(Wave& wave, const Operand& operand, Type type, u64 value) {
  if (operand.reg == null_register) return;
  wave.s[operand.reg] = value;
  if (type.width == 64) wave.s[operand.reg + 1] = value >> 32;
}

void read_lanes(const Wave&, const Operand&, Type, Lanes& into);
// Only the active lanes are written.
void write_lanes(Wave&, const Operand&, Type, const Lanes& values);
// Bit n is set if lane n of `flags`, which has 32 bits for each, shares a bit with `wanted`.
u64 mask_of(const Lanes& flags, u32 wanted, int lanes);

// Applies SDWA's and op_sel's choice of fields to the operands of a vector instruction.
void select_fields(Instruction&, Type result);

}  // namespace emulator
