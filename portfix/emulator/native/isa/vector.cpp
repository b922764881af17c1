// The arithmetic that each lane does on its own.
#include "operations.h"

namespace emulator {
namespace {

using Operands = std::vector<Operand>;

void spread(u64 mask, int count, u32* bits) {
  for (int base = 0; base < count; base += 32)
    for (u32 lane = 0, part = mask >> base; lane < 32; lane++) bits[base + lane] = part >> lane & 1;
}

template <class Word>
Action select(const Operands& operands) {
  return [=](Wave& wave) {
    Lanes if_clear, if_set;
    u32 chosen[64];
    const int count = wave.lanes;
    read_lanes(wave, operands[1], Type::of<Word>(), if_clear);
    read_lanes(wave, operands[2], Type::of<Word>(), if_set);
    spread(wave.mask(operands.size() > 3 ? operands[3].reg : vcc), count, chosen);
    Word* result = if_clear.as<Word>();
    for (int lane = 0; lane < count; lane++) result[lane] ^= (result[lane] ^ if_set.as<Word>()[lane]) & -chosen[lane];
    write_lanes(wave, operands[0], Type::of<Word>(), if_clear);
  };
}

Action with_carry(const Instruction& instruction, int carry_out) {
  const bool subtracts = starts_with(instruction.name, "v_sub"), is_reversed = contains(instruction.name, "rev");
  return [=, operands = instruction.operands, clamps = instruction.has("clamp")](Wave& wave) {
    Lanes left, right, carries;
    const int count = wave.lanes;
    read_lanes(wave, operands[1 + is_reversed], b32, left);
    read_lanes(wave, operands[2 - is_reversed], b32, right);
    u32 *a = left.as<u32>(), *b = right.as<u32>(), *carry = carries.as<u32>();
    spread(operands.size() > 3 ? wave.mask(operands[3].reg) : 0, count, carry);
    // a - b - borrow is the complement of ~a + b + borrow.
    const u32 flip = subtracts ? ~0u : 0, limit = clamps ? ~0u : 0;
    for (int lane = 0; lane < count; lane++) {
      const u32 partial = (a[lane] ^ flip) + b[lane], sum = partial + carry[lane];
      carry[lane] = (partial < b[lane]) | (sum < partial);
      a[lane] = (sum | (limit & -carry[lane])) ^ flip;
    }
    write_lanes(wave, operands[0], b32, left);
    wave.set_mask(carry_out, mask_of(carries, 1, count) & wave.active());
  };
}

template <class Word>
Action truth_table(const Operands& operands, u32 table) {
  return [=](Wave& wave) {
    Lanes sources[3], result{};
    for (int at = 0; at < 3; at++) read_lanes(wave, operands[at + 1], Type::of<Word>(), sources[at]);
    for (int row = 0; row < 8; row++)
      for (int lane = 0; table >> row & 1 && lane < wave.lanes; lane++) {
        const auto term = [&](int at) { return sources[at].as<Word>()[lane] ^ (row & 4 >> at ? 0 : ~0u); };
        result.as<Word>()[lane] |= term(0) & term(1) & term(2);
      }
    write_lanes(wave, operands[0], Type::of<Word>(), result);
  };
}

// `offsets` is as the wave's `index_mode`.
Action move(const Operands& operands, u32 offsets) {
  return [=](Wave& wave) {
    Operand result = operands[0], source = operands[1];
    if (const u32 mode = offsets | wave.index_mode) {
      Operand& offset = mode & 1 ? source : result;
      if (u64(offset.reg) + wave.s[m0] >= first_accumulator)
        throw Fault{"an index into an array in registers is out of bounds"};
      offset.reg += wave.s[m0];
    }
    Lanes values;
    read_lanes(wave, source, b32, values);
    write_lanes(wave, result, b32, values);
  };
}

template <class Word>
Action swap(Operands operands) {
  if (sizeof(Word) == 2)
    for (Operand& operand : operands) operand.field = 16, operand.keeps_rest = true;
  return [=](Wave& wave) {
    Lanes values[2];
    for (int at = 0; at < 2; at++) read_lanes(wave, operands[at], Type::of<Word>(), values[at]);
    for (int at = 0; at < 2; at++) write_lanes(wave, operands[at], Type::of<Word>(), values[1 - at]);
  };
}

Action from_table(Instruction& instruction, std::string name, int carry_out) {
  auto& operands = instruction.operands;
  if (contains(name, "_iu"))
    name += {'+', char('0' + instruction.entry("neg_lo", 0)), char('0' + instruction.entry("neg_lo", 1))};
  else if (instruction.has("neg_lo") || instruction.has("neg_hi"))
    return {};
  const Operation* operation = operations().find(name);
  if (operation && instruction.has("clamp") && !operation->result.is_float)
    operation = operations().find(name + "+clamp");
  if (!operation) return {};
  if (operands.size() == operation->sources.size()) operands.push_back(operands[0]);  // v_fmac adds to its result.
  if (operands.size() != operation->sources.size() + 1) return {};
  if (!starts_with(name, "dot")) select_fields(instruction, operation->result);
  if (starts_with_any(name, {"cvt_pk_fp8", "cvt_pk_bf8"})) operands[0].keeps_rest = true;
  const Operation* carry = carry_out == null_register ? nullptr : operations().find(name + "+carry");
  return [=, computation = Computation(*operation, name, instruction)](Wave& wave) {
    Lanes sources[3], result;
    for (size_t at = 1; at < operands.size(); at++)
      read_lanes(wave, operands[at], operation->sources[at - 1], sources[at - 1]);
    computation.run(wave, sources, result);
    write_lanes(wave, operands[0], operation->result, result);
    if (carry) carry->compute(sources, result, wave.lanes);
    if (carry_out != null_register)
      wave.set_mask(carry_out, carry ? mask_of(result, 1, wave.lanes) & wave.active() : 0);
  };
}

}  // namespace

Action decode_vector(Instruction instruction) {
  const std::string name = instruction.name.substr(2);
  auto& operands = instruction.operands;
  if (starts_with(name, "cmp")) return decode_comparison(instruction);
  if (starts_with_any(name, {"pk_", "fma_mix"})) return decode_packed(instruction);
  int carry_out = null_register;
  if (contains(name, "_co_") || starts_with_any(name, {"mad_u64_u32", "mad_i64_i32", "div_scale"}))
    carry_out = operands[1].reg, operands.erase(operands.begin() + 1);

  const bool is_narrow = ends_with(name, "16");
  if (starts_with(name, "swap_b")) return is_narrow ? swap<u16>(operands) : swap<u32>(operands);
  if (!contains(name, "_co_") && !starts_with_any(name, {"cndmask", "bitop3", "mov_b32", "movrels_", "movreld_"}))
    return from_table(instruction, name, carry_out);
  select_fields(instruction, is_narrow ? b16 : b32);
  if (contains(name, "_co_")) return with_carry(instruction, carry_out);
  if (starts_with(name, "cndmask")) return is_narrow ? select<u16>(operands) : select<u32>(operands);
  if (starts_with(name, "bitop3"))
    return (is_narrow ? truth_table<u16> : truth_table<u32>)(operands, instruction.number("bitop3"));
  return move(operands, name == "movrels_b32" ? 1 : name == "movreld_b32" ? 2 : 0);
}

}  // namespace emulator
