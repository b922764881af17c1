#include "operations.h"

#include <algorithm>
#include <cfenv>

namespace emulator {
namespace {

template <class Word>
void flush(const u32* values, u32* result, int lanes, int fraction_bits) {
  const Word sign = Word(1) << (8 * sizeof(Word) - 1), exponent = (sign - 1) & ~ones(fraction_bits);
  across(lanes, [=](int lane) {
    const Word value = in_lane<Word>(values, lane);
    set_lane<Word>(result, lane, value & exponent ? value : value & sign);
  });
}

const u32* without_denormals(const u32* values, Type type, int lanes, u32* result) {
  if (type.width == 16)
    flush<u16>(values, result, lanes, 10);
  else if (type.width == 32)
    flush<u32>(values, result, lanes, 23);
  else
    flush<u64>(values, result, lanes, 52);
  return result;
}

// The mode has two bits for single precision, and then two for half and double precision.
int mode_bits(u32 mode, Type type) { return mode >> (type.width == 32 ? 0 : 2) & 3; }

// The bits of the mode that say how a type is rounded, and whether its denormal numbers are kept.
u32 modes_of(Type type) {
  if (!type.is_float) return 0;
  return type.width == 32 ? 0x33 : 0xcc;
}

template <class Real>
void scale_and_clamp(u32* values, int lanes, float scale, bool clamps) {
  across(lanes, [&](int lane) {
    Real value = in_lane<Real>(values, lane);
    if (scale != 1) value = value * scale;
    if (clamps) value = value > 1 ? Real(1) : value > 0 ? value : Real(0);
    set_lane(values, lane, value);
  });
}

}  // namespace

void Operations::add(std::string_view names, const Operation& operation) {
  while (!names.empty()) {
    std::string name(names.substr(0, names.find(' ')));
    names.remove_prefix(std::min(names.size(), name.size() + 1));
    if (contains(name, "*")) name.replace(name.find('*'), 1, suffix);
    by_name_[name] = operation;
  }
}

const Operation* Operations::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &found->second;
}

const Operations& operations() {
  static const Operations* table = [] {
    auto* all = new Operations;
    for (auto define : {define_integer_operations, define_bit_operations, define_float_operations, define_conversions})
      define(*all);
    return all;
  }();
  return *table;
}

Computation::Computation(const Operation& operation, const std::string& name, const Instruction& instruction)
    : operation_(&operation),
      always_flushes_(ends_with(name, "_f32") &&
                      starts_with_any(name, {"rcp_", "rsq_", "sqrt_", "exp_", "log_", "mad", "mac_"})),
      clamps_(instruction.has("clamp") && operation.result.is_float),
      scale_(float(instruction.number("mul", 1)) / instruction.number("div", 1)) {
  constexpr u32 nearest_with_denormals = 0xf0, no_mode = ~0u;
  if (!starts_with(name, "class_")) heeded_modes_ = modes_of(operation.result) | modes_of(operation.sources[0]);
  plain_mode_ = always_flushes_ || clamps_ || scale_ != 1 ? no_mode : nearest_with_denormals & heeded_modes_;
}

void Computation::run_with_care(u32 mode, int lanes, const Rows sources, u32* result) const {
  const Type type = operation_->result;
  const u32 kept = always_flushes_ ? 0 : mode >> 4;
  Lanes flushed[3];
  Rows rows;
  for (size_t at = 0; at < operation_->source_count; at++) {
    const Type source = operation_->sources[at];
    const bool flushes = source.is_float && !(mode_bits(kept, source) & 1);
    rows[at] = flushes ? without_denormals(sources[at], source, lanes, flushed[at].words) : sources[at];
  }
  static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const int rounding = type.is_float ? mode_bits(mode, type) : 0;
  if (rounding) fesetround(directions[rounding]);
  operation_->compute(rows, result, lanes);
  if (rounding) fesetround(FE_TONEAREST);
  if (type.is_float && !(mode_bits(kept, type) & 2)) without_denormals(result, type, lanes, result);
  if (!clamps_ && scale_ == 1) return;
  if (type.width == 16) return scale_and_clamp<f16>(result, lanes, scale_, clamps_);
  if (type.width == 32) return scale_and_clamp<float>(result, lanes, scale_, clamps_);
  scale_and_clamp<double>(result, lanes, scale_, clamps_);
}

u64 Computation::run_once_with_care(u32 mode, std::array<u64, 3> values) const {
  Lanes sources[3], result;
  for (int at = 0; at < 3; at++) across(32, [&](int lane) { set_lane(sources[at].words, lane, values[at]); });
  const Rows rows = {sources[0].words, sources[1].words, sources[2].words};
  run_with_care(mode, 32, rows, result.words);
  return operation_->result.width == 64 ? in_lane<u64>(result.words, 0) : result.words[0];
}

Expression::Expression(const Operation& operation, const std::string& name, const Instruction& instruction,
                       const Operand* sources)
    : computation_(operation, name, instruction), count_(operation.source_count) {
  for (int at = 0; at < count_; at++) sources_[at] = Source(sources[at], operation.sources[at]);
}

}  // namespace emulator
