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

// One value for each lane, laid out as in registers, so that a register can stand in its place: the upper halves of
// 64-bit values fill a second row, and a 16-bit value ignores the upper half of its word.
struct alignas(64) Lanes {
  u32 words[2 * 64];
};

template <class T>
T in_lane(const u32* rows, int lane) {
  if constexpr (sizeof(T) == 8)
    return __builtin_bit_cast(T, rows[lane] | u64(rows[64 + lane]) << 32);
  else if constexpr (sizeof(T) == 4)
    return __builtin_bit_cast(T, rows[lane]);
  else
    return __builtin_bit_cast(T, u16(rows[lane]));
}

template <class T>
void set_lane(u32* rows, int lane, T value) {
  rows[lane] = bits_of(value);
  if constexpr (sizeof(T) == 8) rows[64 + lane] = bits_of(value) >> 32;
}

// Calls `function` for all of 32 or 64 lanes, in a loop that the compiler can turn into vector instructions.
template <class Function>
__attribute__((always_inline)) inline void across(int lanes, Function function) {
  int first = 0;
#pragma clang loop unroll(disable)
  do {
#pragma clang loop interleave(disable) unroll(disable)
    for (int lane = first; lane < first + 32; lane++) function(lane);
  } while ((first += 32) < lanes);
}

// An operand that is read as one type. What its modifiers do is worked out once.
class Source {
 public:
  Source() = default;
  Source(const Operand&, Type);

  // The register itself if nothing modifies it, and otherwise `spare`.
  const u32* rows(const Wave& wave, Lanes& spare) const { return is_plain_ ? wave.v[reg_] : copy(wave, spare); }
  const u32* copy(const Wave& wave, Lanes& into) const;

  // Of an operand that is no vector register.
  u64 value(const Wave& wave) const { return joined(wave.s[reg_], wave.s[upper_reg_]); }
  u64 value(const Wave& wave, int lane) const {
    return is_vector_ ? joined(wave.v[reg_][lane], wave.v[upper_reg_][lane]) : value(wave);
  }

 private:
  // It covers fields, signs and their extension. A constant keeps nothing, and flips its own bits.
  struct Edit {
    u32 shift = 0, kept = 0, flipped = 0, bias = 0;

    u32 operator()(u32 word) const { return ((word >> shift & kept) ^ flipped) - bias; }
  };

  u64 joined(u32 lower, u32 upper) const { return lower_(lower) | u64((upper & upper_.kept) ^ upper_.flipped) << 32; }

  Edit lower_, upper_;
  u16 reg_ = 0, upper_reg_ = 0;
  bool is_vector_ = false, is_plain_ = false, is_wide_ = false;
};

// A vector register, or a part of one, that is written as one type.
class Target {
 public:
  Target(const Operand&, Type);
  // Only the active lanes are written.
  void write(Wave& wave, const u32* values) const;
  // `compute` gets the rows to fill, which may be the register itself. So each lane has to read before it writes.
  template <class Function>
  void compute(Wave& wave, Function compute) const {
    Lanes spare;
    const bool is_direct = !is_part_ && wave.is_span_active();
    compute(is_direct ? wave.v[reg_] : spare.words);
    if (!is_direct) write(wave, spare.words);
  }

 private:
  u16 reg_;
  u8 width_, shift_, field_;
  bool is_part_, keeps_rest_, extends_sign_;
};

// For the instructions that are too rare to keep a `Source`.
inline u64 read(const Wave& wave, const Operand& operand, Type type, int lane = 0) {
  return Source(operand, type).value(wave, lane);
}

inline void write_scalar(Wave& wave, int reg, Type type, u64 value) {
  if (reg == null_register) return;
  if (type.width == 64)
    memcpy(wave.s + reg, &value, sizeof value);
  else
    wave.s[reg] = value;
}

// Each lane of `result` is that of `if_set` or of `if_clear`, by its bit of `mask`. The rows may be the same.
void choose(u32* result, const u32* if_set, const u32* if_clear, u64 mask, int lanes);
// Copies the active lanes.
void write_row(Wave& wave, int reg, const u32* values);
// Bit n is set if lane n of `flags` shares a bit with `wanted`.
u64 mask_of(const u32* flags, u32 wanted, int lanes);
// Lane n of `flags` gets bit n of `mask`.
void spread(u64 mask, u32* flags, int lanes);

// Applies SDWA's and op_sel's choice of fields to the operands of a vector instruction.
void select_fields(Instruction&, Type result);

}  // namespace emulator
