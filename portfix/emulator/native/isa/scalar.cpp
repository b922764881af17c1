// The arithmetic that a wave does once for all its lanes.
#include <algorithm>

#include "operations.h"

namespace emulator {
namespace {

// Sets the condition code on a carry, or on a signed overflow.
Action add_or_subtract(const Instruction& instruction, const std::string& name) {
  const bool subtracts = name[0] == 's', takes_carry = name[3] != '_', is_signed = ends_with(name, "i32");
  const Source left(instruction.operands[1], b32), right(instruction.operands[2], b32);
  return [=, result = instruction.operands[0].reg](Wave& wave) {
    i64 a = left.value(wave), b = right.value(wave) + (takes_carry && wave.scc);
    if (is_signed) a = i32(a), b = i32(b);
    const i64 exact = subtracts ? a - b : a + b;
    wave.scc = is_signed ? exact != i32(exact) : exact != u32(exact);
    write_scalar(wave, result, b32, exact);
  };
}

// The forms with a `k` have a constant of 16 bits, and use their first operand as a source too.
std::string without_short_constant(std::string name, std::vector<Operand>& operands) {
  if (ends_with(name, "i32")) operands[1].value = i16(operands[1].value);
  if (name == "movk_i32") return "mov_b32";
  if (name == "cmovk_i32") return "cmov_b32";
  if (!starts_with(name, "cmpk")) operands.insert(operands.begin() + 1, operands[0]);
  return name.erase(3, 1);
}

Action relative_move(const std::vector<Operand>& operands, Type type, bool offsets_result) {
  return [=](Wave& wave) {
    Operand result = operands[0], source = operands[1];
    Operand& offset = offsets_result ? result : source;
    if (u64(offset.reg) + wave.s[m0] >= vcc) throw Fault{"an index into an array in registers is out of bounds"};
    offset.reg += wave.s[m0];
    write_scalar(wave, result.reg, type, read(wave, source, type));
  };
}

// gfx12 has these, and also `v_s_rcp_f32` and its like, which work on scalar registers. None sets the condition code.
Action float_arithmetic(Instruction& instruction, std::string name) {
  auto& operands = instruction.operands;
  if (starts_with(name, "s_")) name.erase(0, 2);
  if (name == "cvt_hi_f32_f16") name = "cvt_f32_f16", operands[1].shift = 16;
  const Operation* operation = operations().find(name);
  if (starts_with(name, "fmac_")) operands.push_back(operands[0]);
  if (!operation || operands.size() != operation->source_count + 1) return {};
  return [result = operands[0].reg, expression = Expression(*operation, name, instruction, &operands[1])](Wave& wave) {
    write_scalar(wave, result, b32, expression.evaluate(wave));
  };
}

// By the condition code.
Action select(const Operand& result, const Operand& if_set, const Operand& if_clear, Type type) {
  return [type, result = result.reg, if_set = Source(if_set, type), if_clear = Source(if_clear, type)](Wave& wave) {
    write_scalar(wave, result, type, (wave.scc ? if_set : if_clear).value(wave));
  };
}

Action from_table(Instruction& instruction, std::string name, Type type) {
  auto& operands = instruction.operands;
  const bool saves_exec = contains(name, "_saveexec");
  if (saves_exec) name.erase(name.find("_saveexec"), 9), operands.push_back(Operand::parse("exec"));
  if (starts_with(name, "bitset")) operands.push_back(operands[0]);
  const Operation* operation = operations().find(operations().find("s_" + name) ? "s_" + name : name);
  if (!operation || operands.size() != operation->source_count + 1) return {};
  const Expression expression(*operation, name, instruction, &operands[1]);
  const int result = operands[0].reg;
  if (saves_exec)
    return [=, mask = Source(operands[2], type)](Wave& wave) {
      const u64 after = expression.evaluate(wave);
      write_scalar(wave, result, type, mask.value(wave));
      write_scalar(wave, exec, type, after);
      wave.scc = after;
    };
  // A minimum or a maximum tells whether it has taken the first source, and most others whether the result is not 0.
  const Source compared = starts_with_any(name, {"min", "max"}) ? Source(operands[2], b32) : Source();
  const bool keeps_scc = starts_with_any(
      name, {"add", "sub", "mul", "mov", "ff1", "flbit", "ctz", "clz", "cls", "brev", "bitset", "sext", "pack", "bfm"});
  return [=, type = operation->result](Wave& wave) {
    const u64 value = expression.evaluate(wave);
    if (!keeps_scc) wave.scc = value != compared.value(wave);
    write_scalar(wave, result, type, value);
  };
}

}  // namespace

Action decode_scalar(Instruction instruction) {
  std::string name = instruction.name.substr(2);
  auto& operands = instruction.operands;
  const auto is_vector = [](const Operand& operand) { return operand.form == Operand::vector; };
  if (std::any_of(operands.begin(), operands.end(), is_vector)) return {};
  if (starts_with_any(name, {"movk", "cmovk", "addk", "mulk", "cmpk"})) name = without_short_constant(name, operands);
  const Type type = ends_with(name, "64") ? b64 : b32;
  if (starts_with(name, "cmp_")) return instruction.name = "s_" + name, decode_comparison(instruction);
  if (contains_any(name, {"_f16", "_f32"})) return float_arithmetic(instruction, name);
  if (starts_with(name, "bitcmp"))
    return [=, wanted = name[6] == '1'](Wave& wave) {
      wave.scc = (read(wave, operands[0], type) >> read(wave, operands[1], b32) % type.width & 1) == wanted;
    };
  if (starts_with(name, "cselect")) return select(operands[0], operands[1], operands[2], type);
  if (starts_with(name, "cmov")) return select(operands[0], operands[1], operands[0], type);
  if (starts_with_any(name, {"movrels_", "movreld_"})) return relative_move(operands, type, name[6] == 'd');
  if (starts_with_any(name, {"add_", "addc_", "sub_", "subb_"}) && type.width == 32)
    return add_or_subtract(instruction, name);
  if (starts_with(name, "lshl") && ends_with(name, "_add_u32"))
    return [=, by = name[4] - '0'](Wave& wave) {
      const u64 exact = (read(wave, operands[1], b32) << by) + read(wave, operands[2], b32);
      wave.scc = exact >> 32;
      write_scalar(wave, operands[0].reg, b32, exact);
    };
  return from_table(instruction, name, type);
}

}  // namespace emulator
