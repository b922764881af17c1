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
  return [=](Wave& wave) {
    Lanes sources[3], halves, result;
    for (int at = 0; at < 3; at++) {
      read_lanes(wave, operands[at + 1], is_half[at] ? half : single, is_half[at] ? halves : sources[at]);
      if (is_half[at]) widening->compute(&halves, sources[at], wave.lanes);
    }
    fused.run(wave, sources, result);
    if (narrows) narrowing.run(wave, &result, halves);
    write_lanes(wave, operands[0], narrows ? half : single, narrows ? halves : result);
  };
}

// The operands from which the lower or the upper half of the result is computed.
std::vector<Operand> operands_of_half(const Instruction& instruction, int upper, int width) {
  std::vector<Operand> operands = instruction.operands;
  for (size_t at = 0; at < operands.size(); at++) {
    Operand& operand = operands[at];
    const int part = at ? instruction.entry(upper ? "op_sel_hi" : "op_sel", at - 1, upper) : upper;
    if (at) operand.negates = instruction.entry(upper ? "neg_hi" : "neg_lo", at - 1);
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
  return [sources, result = instruction.operands[0]](Wave& wave) {
    Lanes values[2];
    Operand row = result;
    for (int at = 0; at < 2; at++) read_lanes(wave, sources[at], b32, values[at]);
    for (int at = 0; at < 2; at++, row.reg++) write_lanes(wave, row, b32, values[at]);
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
  if (instruction.operands.size() == operation->sources.size()) instruction.operands.push_back(instruction.operands[0]);
  const Type type = operation->result;
  const std::array halves = {operands_of_half(instruction, 0, type.width),
                             operands_of_half(instruction, 1, type.width)};
  return [=, computation = Computation(*operation, name, instruction)](Wave& wave) {
    Lanes sources[3], results[2];
    for (int upper = 0; upper < 2; upper++) {
      for (size_t at = 1; at < halves[upper].size(); at++) read_lanes(wave, halves[upper][at], type, sources[at - 1]);
      computation.run(wave, sources, results[upper]);
    }
    for (int upper = 0; upper < 2; upper++) write_lanes(wave, halves[upper][0], type, results[upper]);
  };
}

}  // namespace emulator
