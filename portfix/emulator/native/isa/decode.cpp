// Hands each instruction to its family.
#include <algorithm>

#include "instruction.h"

namespace emulator {
namespace {

bool reads_result(const Instruction& reader, const Instruction& writer) {
  return std::any_of(reader.operands.begin(), reader.operands.end(), [&](const Operand& operand) {
    return operand.form == Operand::vector && operand.reg == writer.operands[0].reg;
  });
}

// Both halves of a dual issue read their operands before either writes.
Action decode_dual(const std::string& first, const std::string& second, u64 next) {
  const Action one = decode(first, next), other = decode(second, next);
  if (!one || !other) return {};
  if (!reads_result(Instruction(second), Instruction(first)))
    return [one, other](Wave& wave) { one(wave), other(wave); };
  return [one, other, result = Instruction(first).operands[0].reg](Wave& wave) {
    auto &row = wave.v[result], &kept = wave.v[spare_row + 1];
    memcpy(kept, row, sizeof row);
    one(wave);
    std::swap(kept, row);
    other(wave);
    memcpy(row, kept, sizeof row);
  };
}

}  // namespace

Action decode(const std::string& line, u64 next) {
  if (const size_t split = line.find(" :: "); split != line.npos)
    return decode_dual(line.substr(0, split), line.substr(split + 4), next);
  const Instruction instruction(line);
  const std::string& name = instruction.name;
  if (Action control = decode_control(instruction, next)) return control;
  const auto is_unknown = [](const Operand& operand) { return operand.form == Operand::unknown; };
  if (instruction.operands.empty() || std::any_of(instruction.operands.begin(), instruction.operands.end(), is_unknown))
    return {};
  if (Action moved = decode_cross_lane(instruction)) return moved;
  if (starts_with_any(name, {"s_load_", "ds_", "global_", "flat_", "scratch_", "buffer_"}))
    return decode_memory(instruction);
  if (starts_with_any(name, {"s_", "v_s_"})) return decode_scalar(instruction);
  if (starts_with_any(name, {"v_mfma", "v_wmma"}) && instruction.operands.size() == 4)
    return decode_matrix(instruction);
  if (contains(instruction.encoding, "dpp")) return decode_dpp(instruction);
  return starts_with(name, "v_") ? decode_vector(instruction) : Action{};
}

}  // namespace emulator
