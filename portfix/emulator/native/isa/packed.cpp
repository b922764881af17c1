// Instructions that work on both halves of their operands, or that mix half and single precision.
#include <array>

#include "operations.h"

namespace emulator {
namespace {

Action mixed_precision(Instruction& instruction) {
  auto& operands = instruction.operands;
  std::array<bool, 3> is_half;
  for (int at = 0; at < 3; at++) {
    is_half[at] = instruction.entry("op_sel_hi", at);
    if (is_half[at]) operands[at + 1].shift = 16 * instruction.entry("op_sel", at);
  }
  const bool narrows = ends_with(instruction.name, "f16");
  if (narrows)
    operands[0].field = 16, operands[0].keeps_rest = true, operands[0].shift = 16 * contains(instruction.name, "hi");
  const Operation* widening = operations().find("cvt_f32_f16");
  const Computation fused(*operations().find("fma_f32"), "fma_f32", instruction);
  const Computation narrowing(*operations().find("cvt_f16_f32"), "cvt_f16_f32", instruction);
  Source sources[3];
  for (int at = 0; at < 3; at++) sources[at] = Source(operands[at + 1], is_half[at] ? half : single);
  return [=, target = Target(operands[0], narrows ? half : single)](Wave& wave) {
    Lanes spare[3], widened[3], result, narrowed;
    Rows rows;
    for (int at = 0; at < 3; at++) {
      rows[at] = sources[at].rows(wave, spare[at]);
      if (!is_half[at]) continue;
      widening->compute(rows + at, widened[at].words, wave.span());
      rows[at] = widened[at].words;
    }
    fused.run(wave, rows, result.words);
    rows[0] = result.words;
    if (narrows) narrowing.run(wave, rows, narrowed.words);
    target.write(wave, narrows ? narrowed.words : result.words);
  };
}

// The operands from which the lower or the upper half of the result is computed.
std::vector<Operand> operands_of_half(const Instruction& instruction, int upper, int width) {
  std::vector<Operand> operands = instruction.operands;
  for (size_t at = 0; at < operands.size(); at++) {
    Operand& operand = operands[at];
    const int part = at ? instruction.entry(upper ? "op_sel_hi" : "op_sel", at - 1, upper) : upper;
    if (at) operand.negates = instruction.entry(upper ? "neg_hi" : "neg_lo", at - 1);
    // An instruction on integers gets a constant such as 1.0 as the bits of a float, and not of a half.
    if (operand.form == Operand::real && width == 16 && !ends_with(instruction.name, "f16"))
      operand.form = Operand::integer, operand.value = bits_of(float(operand.real_value));
    if (width == 16)
      operand.shift = 16 * part;
    else if (operand.is_register())
      operand.reg += part;
    else if (part)
      operand.form = Operand::integer, operand.value = 0;  // A constant fills only the lower half.
  }
  if (width == 16) operands[0].field = 16, operands[0].keeps_rest = true;
  return operands;
}

Action packed_move(const Instruction& instruction) {
  std::array<Operand, 2> sources = {instruction.operands[1], instruction.operands[2]};
  for (int at = 0; at < 2; at++)
    if (instruction.entry("op_sel", at)) sources[at].is_register() ? void(sources[at].reg++) : void(sources[at] = {});
  return [lower = Source(sources[0], b32), upper = Source(sources[1], b32),
          target = Target(instruction.operands[0], b64)](Wave& wave) {
    Lanes result, spare;
    lower.copy(wave, result);
    memcpy(result.words + 64, upper.rows(wave, spare), sizeof wave.v[0]);
    target.write(wave, result.words);
  };
}

}  // namespace

Action decode_packed(Instruction instruction) {
  if (starts_with(instruction.name, "v_fma_mix")) return mixed_precision(instruction);
  if (instruction.name == "v_pk_mov_b32") return packed_move(instruction);
  const std::string name = instruction.name.substr(5);
  const Operation* operation = operations().find(name);
  if (operation && instruction.has("clamp") && !operation->result.is_float)
    operation = operations().find(name + "+clamp");
  if (!operation) return {};
  if (instruction.operands.size() == operation->source_count) instruction.operands.push_back(instruction.operands[0]);
  const Type type = operation->result;
  const auto low = operands_of_half(instruction, 0, type.width), high = operands_of_half(instruction, 1, type.width);
  const Expression lower(*operation, name, instruction, &low[1]), upper(*operation, name, instruction, &high[1]);
  return [=, lower_target = Target(low[0], type), upper_target = Target(high[0], type)](Wave& wave) {
    Lanes results[2];
    lower.evaluate(wave, results[0].words);
    upper.evaluate(wave, results[1].words);
    lower_target.write(wave, results[0].words);
    upper_target.write(wave, results[1].words);
  };
}

}  // namespace emulator
