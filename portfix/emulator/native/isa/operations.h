// The table of what is computed from up to three values, under names such as `add_f32`. Scalar, vector and packed
// instructions share it.
#pragma once
#include <limits>
#include <utility>

#include "operands.h"

namespace emulator {

struct Operation {
  Type result;
  std::vector<Type> sources;
  std::function<void(const Lanes* sources, Lanes& result, int count)> compute;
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
  template <class Function, class Result, class... Source>
  static Operation wrapped(Function function, Result (Function::*)(Source...) const) {
    return {Type::of<Result>(), {Type::of<Source>()...}, [function](const Lanes* sources, Lanes& result, int count) {
              each<Result, Source...>(function, sources, result.as<Result>(), count,
                                      std::index_sequence_for<Source...>{});
            }};
  }

  template <class Result, class... Source, class Function, size_t... at>
  static void each(Function function, const Lanes* sources, Result* __restrict result, int count,
                   std::index_sequence<at...>) {
#pragma clang loop interleave(disable) unroll(disable)
    for (int lane = 0; lane < count; lane++) result[lane] = function(sources[at].template as<Source>()[lane]...);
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
  // It may change `sources`.
  void run(const Wave& wave, Lanes* sources, Lanes& result) const { run(wave.mode, wave.lanes, sources, result); }
  // For a scalar instruction, whose result has up to 32 bits.
  u32 run_once(const Wave& wave, const Operand* sources) const;

 private:
  void run(u32 mode, int count, Lanes* sources, Lanes& result) const;

  const Operation* operation_;
  bool has_floats_, always_flushes_, ignores_mode_, clamps_;
  float scale_;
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
