// The arithmetic that a wave does once for all its lanes.
#include "operations.h"

namespace emulator {
namespace {

// Sets the condition code on a carry, or on a signed overflow.
Action add_or_subtract(const Instruction& instruction, const std::string& name) {
  const bool subtracts = name[0] == 's', takes_carry = name[3] != '_', is_signed = ends_with(name, "i32");
  return [=, operands = instruction.operands](Wave& wave) {
    i64 a = read(wave, operands[1], b32), b = read(wave, operands[2], b32) + (takes_carry && wave.scc);
    if (is_signed) a = i32(a), b = i32(b);
    const i64 exact = subtracts ? a - b : a + b;
    wave.scc = is_signed ? exact != i32(exact) : exact != u32(exact);
    write_scalar(wave, operands[0], b32, exact);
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
    write_scalar(wave, result, type, read(wave, source, type));
  };
}

u64 compute(const Operation& operation, const Wave& wave, const Operand* operands) {
  Lanes sources[2], result;
  for (size_t at = 0; at < operation.sources.size(); at++)
    *sources[at].as<u64>() = read(wave, operands[at], operation.sources[at]);
  operation.compute(sources, result, 1);
  return operation.result.width == 64 ? *result.as<u64>() : *result.as<u32>();
}

// gfx12 has these, and also `v_s_rcp_f32` and its like, which work on scalar registers. None sets the condition code.
Action float_arithmetic(Instruction& instruction, std::string name) {
  auto& operands = instruction.operands;
  if (starts_with(name, "s_")) name.erase(0, 2);
  if (name == "cvt_hi_f32_f16") name = "cvt_f32_f16", operands[1].shift = 16;
  const Operation* operation = operations().find(name);
  if (starts_with(name, "fmac_")) operands.push_back(operands[0]);
  if (!operation || operands.size() != operation->sources.size() + 1) return {};
  return [=, computation = Computation(*operation, name, instruction)](Wave& wave) {
    write_scalar(wave, operands[0], b32, computation.run_once(wave, &operands[1]));
  };
}

}  // namespace

Action decode_scalar(Instruction instruction) {
  std::string name = instruction.name.substr(2);
  auto& operands = instruction.operands;
  if (starts_with_any(name, {"movk", "cmovk", "addk", "mulk", "cmpk"})) name = without_short_constant(name, operands);
  const Type type = ends_with(name, "64") ? b64 : b32;
  if (starts_with(name, "cmp_")) return instruction.name = "s_" + name, decode_comparison(instruction);
  if (contains_any(name, {"_f16", "_f32"})) return float_arithmetic(instruction, name);
  if (starts_with(name, "bitcmp"))
    return [=, wanted = name[6] == '1'](Wave& wave) {
      wave.scc = (read(wave, operands[0], type) >> read(wave, operands[1], b32) % type.width & 1) == wanted;
    };
  if (starts_with(name, "mov_"))
    return [=](Wave& wave) { write_scalar(wave, operands[0], type, read(wave, operands[1], type)); };
  if (starts_with(name, "cselect"))
    return [=](Wave& wave) { write_scalar(wave, operands[0], type, read(wave, operands[wave.scc ? 1 : 2], type)); };
  if (starts_with(name, "cmov"))
    return [=](Wave& wave) { write_scalar(wave, operands[0], type, read(wave, operands[wave.scc], type)); };
  if (starts_with_any(name, {"movrels_", "movreld_"})) return relative_move(operands, type, name[6] == 'd');
  if (starts_with_any(name, {"add_", "addc_", "sub_", "subb_"}) && type.width == 32)
    return add_or_subtract(instruction, name);
  if (starts_with(name, "lshl") && ends_with(name, "_add_u32"))
    return [=, by = name[4] - '0'](Wave& wave) {
      const u64 exact = (read(wave, operands[1], b32) << by) + read(wave, operands[2], b32);
      wave.scc = exact >> 32;
      write_scalar(wave, operands[0], b32, exact);
    };

  const bool saves_exec = contains(name, "_saveexec");
  if (saves_exec) name.erase(name.find("_saveexec"), 9), operands.push_back(Operand::parse("exec"));
  if (starts_with(name, "bitset")) operands.push_back(operands[0]);
  const Operation* operation = operations().find(operations().find("s_" + name) ? "s_" + name : name);
  if (!operation || operands.size() != operation->sources.size() + 1) return {};
  if (saves_exec)
    return [=](Wave& wave) {
      const u64 before = read(wave, operands[2], type), after = compute(*operation, wave, &operands[1]);
      write_scalar(wave, operands[0], type, before);
      write_scalar(wave, operands[2], type, after);
      wave.scc = after;
    };
  const bool picks = starts_with_any(name, {"min", "max"});
  const bool keeps_scc = starts_with_any(
      name, {"add", "sub", "mul", "ff1", "flbit", "ctz", "clz", "cls", "brev", "bitset", "sext", "pack", "bfm"});
  return [=](Wave& wave) {
    const u64 result = compute(*operation, wave, &operands[1]);
    if (!keeps_scc) wave.scc = picks ? result != read(wave, operands[2], b32) : result != 0;
    write_scalar(wave, operands[0], operation->result, result);
  };
}

}  // namespace emulator
