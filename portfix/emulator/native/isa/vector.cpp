// The arithmetic that each lane does on its own.
#include "operations.h"

namespace emulator {
namespace {

using Operands = std::vector<Operand>;

Action select(const Operands& operands, Type type) {
  const Source if_clear(operands[1], type), if_set(operands[2], type);
  const int condition = operands.size() > 3 ? operands[3].reg : vcc;
  return [=, target = Target(operands[0], type)](Wave& wave) {
    Lanes spare[2];
    const u32 *set = if_set.rows(wave, spare[0]), *clear = if_clear.rows(wave, spare[1]);
    target.compute(wave, [&](u32* result) { choose(result, set, clear, wave.mask(condition), wave.span()); });
  };
}

Action with_carry(const Instruction& instruction, int carry_out) {
  const Operands& operands = instruction.operands;
  const bool is_reversed = contains(instruction.name, "rev");
  const Source left(operands[1 + is_reversed], b32), right(operands[2 - is_reversed], b32);
  const int carry_in = operands.size() > 3 ? operands[3].reg : null_register;
  // a - b - borrow is the complement of ~a + b + borrow.
  const u32 flip = starts_with(instruction.name, "v_sub") ? ~0u : 0, limit = instruction.has("clamp") ? ~0u : 0;
  return [=, target = Target(operands[0], b32)](Wave& wave) {
    Lanes spare[2], sums, carries;
    const u32 *a = left.rows(wave, spare[0]), *b = right.rows(wave, spare[1]);
    spread(wave.mask(carry_in), carries.words, wave.span());
    across(wave.span(), [&](int lane) {
      const u32 partial = (a[lane] ^ flip) + b[lane], sum = partial + carries.words[lane];
      const u32 carry = (partial < b[lane]) | (sum < partial);
      carries.words[lane] = carry;
      sums.words[lane] = (sum | (limit & -carry)) ^ flip;
    });
    target.write(wave, sums.words);
    wave.set_mask(carry_out, mask_of(carries.words, 1, wave.span()) & wave.active());
  };
}

Action truth_table(const Operands& operands, Type type, u32 table) {
  const Source first(operands[1], type), second(operands[2], type), third(operands[3], type);
  return [=, target = Target(operands[0], type)](Wave& wave) {
    Lanes spare[3], result;
    const u32 *a = first.rows(wave, spare[0]), *b = second.rows(wave, spare[1]), *c = third.rows(wave, spare[2]);
    across(wave.span(), [&](int lane) {
      u32 bits = 0;
#pragma unroll
      for (int row = 0; row < 8; row++)
        bits |= -(table >> row & 1) & (row & 4 ? a[lane] : ~a[lane]) & (row & 2 ? b[lane] : ~b[lane]) &
                (row & 1 ? c[lane] : ~c[lane]);
      result.words[lane] = bits;
    });
    target.write(wave, result.words);
  };
}

// `mode` is as the wave's `index_mode`.
void move_by_index(Wave& wave, Operand result, Operand source, u32 mode) {
  Operand& offset = mode & 1 ? source : result;
  if (u64(offset.reg) + wave.s[m0] >= first_accumulator)
    throw Fault{"an index into an array in registers is out of bounds"};
  offset.reg += wave.s[m0];
  Lanes spare;
  Target(result, b32).write(wave, Source(source, b32).rows(wave, spare));
}

Action move(const Operands& operands, u32 offsets) {
  return [=, source = Source(operands[1], b32), target = Target(operands[0], b32)](Wave& wave) {
    if (const u32 mode = offsets | wave.index_mode) return move_by_index(wave, operands[0], operands[1], mode);
    Lanes spare;
    target.write(wave, source.rows(wave, spare));
  };
}

Action swap(Operands operands, Type type) {
  if (type.width == 16)
    for (Operand& operand : operands) operand.field = 16, operand.keeps_rest = true;
  return [=](Wave& wave) {
    Lanes values[2];
    for (int at = 0; at < 2; at++) Source(operands[at], type).copy(wave, values[at]);
    for (int at = 0; at < 2; at++) Target(operands[at], type).write(wave, values[1 - at].words);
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
  if (operands.size() == operation->source_count) operands.push_back(operands[0]);  // v_fmac adds to its result.
  if (operands.size() != operation->source_count + 1) return {};
  if (!starts_with(name, "dot")) select_fields(instruction, operation->result);
  if (starts_with_any(name, {"cvt_pk_fp8", "cvt_pk_bf8"})) operands[0].keeps_rest = true;
  const Expression expression(*operation, name, instruction, &operands[1]);
  const Target target(operands[0], operation->result);
  const Operation* carry = operations().find(name + "+carry");
  if (carry && carry_out != null_register)
    return [=, overflow = Expression(*carry, name, instruction, &operands[1])](Wave& wave) {
      Lanes result, carries;
      expression.evaluate(wave, result.words);
      overflow.evaluate(wave, carries.words);
      target.write(wave, result.words);
      wave.set_mask(carry_out, mask_of(carries.words, 1, wave.span()) & wave.active());
    };
  return [=](Wave& wave) {
    target.compute(wave, [&](u32* result) { expression.evaluate(wave, result); });
    wave.set_mask(carry_out, 0);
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

  const Type type = ends_with(name, "16") ? b16 : b32;
  if (starts_with(name, "swap_b")) return swap(operands, type);
  if (!contains(name, "_co_") && !starts_with_any(name, {"cndmask", "bitop3", "mov_b32", "movrels_", "movreld_"}))
    return from_table(instruction, name, carry_out);
  select_fields(instruction, type);
  if (contains(name, "_co_")) return with_carry(instruction, carry_out);
  if (starts_with(name, "cndmask")) return select(operands, type);
  if (starts_with(name, "bitop3")) return truth_table(operands, type, instruction.number("bitop3"));
  return move(operands, name == "movrels_b32" ? 1 : name == "movreld_b32" ? 2 : 0);
}

}  // namespace emulator
