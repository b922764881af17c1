// The table of what is computed from up to three values, under names such as `add_f32`. Scalar, vector and packed
// instructions share it.
#pragma once
#include <array>
#include <limits>
#include <utility>

#include "operands.h"

namespace emulator {

// Up to three sources, each as a `Lanes` or a register.
using Rows = const u32* [3];

struct Operation {
  Type result;
  Type sources[3];
  size_t source_count;
  // `result` may be among the sources.
  void (*compute)(const Rows sources, u32* result, int lanes);
  u64 (*compute_once)(u64 a, u64 b, u64 c);
};

class Operations {
 public:
  // `names` are separated by spaces. A `*` in them stands for `suffix`.
  template <class Function>
  void define(std::string_view names, Function function) {
    add(names, wrapped(function, &Function::operator()));
  }
  const Operation* find(const std::string& name) const;

  std::string suffix;

 private:
  template <class Function, class Result, class... Given>
  static Operation wrapped(Function function, Result (Function::*)(Given...) const) {
    return wrapped<Result, Given...>(function, std::index_sequence_for<Given...>{});
  }

  template <class Result, class... Given, class Function, size_t... at>
  static Operation wrapped(Function given, std::index_sequence<at...>) {
    static_assert(std::is_empty_v<Function>, "an operation captures nothing");
    static const Function function = given;
    const auto compute = [](const Rows sources, u32* result, int lanes) {
      const Rows rows = {sources[at]...};
      int first = 0;
#pragma clang loop unroll(disable)
      do {
        // As `across`, with the promise that no lane writes what another reads. So `function` has no local array.
#pragma clang loop vectorize(assume_safety) interleave(disable) unroll(disable)
        for (int lane = first; lane < first + 32; lane++)
          set_lane(result, lane, function(in_lane<Given>(rows[at], lane)...));
      } while ((first += 32) < lanes);
    };
    const auto compute_once = [](u64 a, u64 b, u64 c) {
      const u64 values[] = {a, b, c};
      return bits_of(function(from_bits<Given>(values[at])...));
    };
    return {Type::of<Result>(), {Type::of<Given>()...}, sizeof...(Given), compute, compute_once};
  }

  void add(std::string_view names, const Operation& operation);
  std::map<std::string, Operation> by_name_;
};

const Operations& operations();
void define_integer_operations(Operations&);
void define_bit_operations(Operations&);
void define_float_operations(Operations&);
void define_conversions(Operations&);

// An operation with what the wave's mode and an instruction's modifiers do to floating-point numbers.
class Computation {
 public:
  Computation(const Operation& operation, const std::string& name, const Instruction& instruction);

  void run(const Wave& wave, const Rows sources, u32* result) const {
    if (is_plain_in(wave.mode)) return operation_->compute(sources, result, wave.span());
    run_with_care(wave.mode, wave.span(), sources, result);
  }
  u64 run_once(const Wave& wave, u64 a, u64 b, u64 c) const {
    return is_plain_in(wave.mode) ? operation_->compute_once(a, b, c) : run_once_with_care(wave.mode, {a, b, c});
  }

 private:
  bool is_plain_in(u32 mode) const { return (mode & heeded_modes_) == plain_mode_; }
  void run_with_care(u32 mode, int lanes, const Rows sources, u32* result) const;
  u64 run_once_with_care(u32 mode, std::array<u64, 3> values) const;

  const Operation* operation_;
  u32 heeded_modes_ = 0, plain_mode_ = 0;
  bool always_flushes_, clamps_;
  float scale_;
};

// A computation on the operands of an instruction.
class Expression {
 public:
  Expression(const Operation& operation, const std::string& name, const Instruction& instruction,
             const Operand* sources);

  __attribute__((always_inline)) void evaluate(const Wave& wave, u32* result) const {
    Lanes spare[3];
    Rows rows;
    rows[0] = sources_[0].rows(wave, spare[0]);
    if (count_ > 1) rows[1] = sources_[1].rows(wave, spare[1]);
    if (count_ > 2) rows[2] = sources_[2].rows(wave, spare[2]);
    computation_.run(wave, rows, result);
  }
  // For a scalar instruction.
  u64 evaluate(const Wave& wave) const {
    const u64 third = count_ > 2 ? sources_[2].value(wave) : 0;
    return computation_.run_once(wave, sources_[0].value(wave), sources_[1].value(wave), third);
  }

 private:
  Computation computation_;
  int count_;
  Source sources_[3];
};

// To the nearest whole number that the type has, toward zero. A NaN gives 0.
template <class Integer>
Integer saturated(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (value != value) return 0;
  if (value <= Limits::min()) return Limits::min();
  if (value >= Limits::max()) return Limits::max();
  return Integer(value);
}

// Rounds once: an inexact float gets its last bit set, and so cannot look like a tie.
inline f16 to_half(double value) {
  const float near = float(value);
  if (near == value || near != near) return f16(near);
  return f16(from_bits<float>((bits_of(near) - (__builtin_fabs(near) > __builtin_fabs(value))) | 1));
}

inline float from_bfloat16(u32 bits) { return from_bits<float>(bits << 16); }
u16 to_bfloat16(float value);
// gfx942 has the FNUZ formats, and gfx950 and gfx12 those of the OCP.
float from_fp8(u8 bits, int exponent_bits);
u8 to_fp8(float value, int exponent_bits);

}  // namespace emulator
