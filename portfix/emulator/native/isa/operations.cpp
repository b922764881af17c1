#include "operations.h"

#include <algorithm>
#include <cfenv>

namespace emulator {
namespace {

template <class Word>
void flush(Lanes& lanes, int count, int fraction_bits) {
  const Word sign = Word(1) << (8 * sizeof(Word) - 1), exponent = (sign - 1) & ~ones(fraction_bits);
  for (Word* value = lanes.as<Word>(); value < lanes.as<Word>() + count; value++)
    *value &= *value & exponent ? ~Word(0) : sign;
}

void flush_denormals(Lanes& lanes, Type type, int count) {
  if (type.width == 16)
    flush<u16>(lanes, count, 10);
  else if (type.width == 32)
    flush<u32>(lanes, count, 23);
  else
    flush<u64>(lanes, count, 52);
}

// The mode has two bits for single precision, and then two for half and double precision.
int mode_bits(u32 mode, Type type) { return mode >> (type.width == 32 ? 0 : 2) & 3; }

template <class Real>
void scale_and_clamp(Lanes& lanes, int count, float scale, bool clamps) {
  for (Real* value = lanes.as<Real>(); value < lanes.as<Real>() + count; value++) {
    if (scale != 1) *value = *value * scale;
    if (clamps) *value = *value > 1 ? Real(1) : *value > 0 ? *value : Real(0);
  }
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
      has_floats_(operation.result.is_float || operation.sources[0].is_float),
      always_flushes_(ends_with(name, "_f32") &&
                      starts_with_any(name, {"rcp_", "rsq_", "sqrt_", "exp_", "log_", "mad", "mac_"})),
      ignores_mode_(starts_with(name, "class_")),
      clamps_(instruction.has("clamp") && operation.result.is_float),
      scale_(float(instruction.number("mul", 1)) / instruction.number("div", 1)) {}

u32 Computation::run_once(const Wave& wave, const Operand* operands) const {
  Lanes sources[3], result;
  for (size_t at = 0; at < operation_->sources.size(); at++)
    *sources[at].as<u64>() = read(wave, operands[at], operation_->sources[at]);
  run(wave.mode, 1, sources, result);
  return operation_->result.width == 16 ? *result.as<u16>() : *result.as<u32>();
}

void Computation::run(u32 mode, int count, Lanes* sources, Lanes& result) const {
  const Type type = operation_->result;
  constexpr u32 nearest_with_denormals = 0xf0;
  if (!has_floats_ || ignores_mode_ || ((mode & 0xff) == nearest_with_denormals && !always_flushes_)) {
    operation_->compute(sources, result, count);
  } else {
    const u32 kept = always_flushes_ ? 0 : mode >> 4;
    for (size_t at = 0; at < operation_->sources.size(); at++)
      if (const Type source = operation_->sources[at]; source.is_float && !(mode_bits(kept, source) & 1))
        flush_denormals(sources[at], source, count);
    static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const int rounding = type.is_float ? mode_bits(mode, type) : 0;
    if (rounding) fesetround(directions[rounding]);
    operation_->compute(sources, result, count);
    if (rounding) fesetround(FE_TONEAREST);
    if (type.is_float && !(mode_bits(kept, type) & 2)) flush_denormals(result, type, count);
  }
  if (!clamps_ && scale_ == 1) return;
  if (type.width == 16) return scale_and_clamp<f16>(result, count, scale_, clamps_);
  if (type.width == 32) return scale_and_clamp<float>(result, count, scale_, clamps_);
  scale_and_clamp<double>(result, count, scale_, clamps_);
}

}  // namespace emulator
