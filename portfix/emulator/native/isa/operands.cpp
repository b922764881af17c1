#include "operands.h"

#include "../gpu.h"

namespace emulator {
namespace {

// As many lanes as the widest hosts have in a register.
using Words = u32 __attribute__((ext_vector_type(16)));
using Flags = bool __attribute__((ext_vector_type(16)));

u64 bits_as(double value, Type type) {
  if (type.width == 16) return bits_of(f16(float(value)));
  return type.width == 32 ? bits_of(float(value)) : bits_of(value);
}

u64 constant_of(const Operand& operand, Type type) {
  if (operand.form == Operand::real) return bits_as(operand.real_value, type);
  const bool is_upper_half = operand.is_literal && type.width == 64 && type.is_float && operand.value >> 32 == 0;
  return is_upper_half ? operand.value << 32 : operand.value;
}

void fill(u32* row, u32 value, int lanes) {
  const Words words = value;
  for (int first = 0; first < 32; first += 16) memcpy(row + first, &words, sizeof words);
  for (int first = 32; first < 64 && lanes == 64; first += 16) memcpy(row + first, &words, sizeof words);
}

__attribute__((always_inline)) inline void choose_32(u32* result, const u32* if_set, const u32* if_clear, u32 mask) {
  for (int first = 0; first < 32; first += 16) {
    const Words chosen = __builtin_convertvector(__builtin_bit_cast(Flags, u16(mask >> first)), Words);
    const Words words = chosen != 0 ? load<Words>(if_set + first) : load<Words>(if_clear + first);
    memcpy(result + first, &words, sizeof words);
  }
}

void select_sdwa(Operand& operand, const Instruction& instruction, const char* modifier) {
  if (!instruction.has(modifier) || instruction.modifiers.at(modifier) == "DWORD") return;
  const std::string& choice = instruction.modifiers.at(modifier);  // BYTE_n or WORD_n
  operand.field = choice[0] == 'B' ? 8 : 16;
  operand.shift = operand.field * (choice.back() - '0');
}

}  // namespace

Source::Source(const Operand& operand, Type type)
    : is_vector_(operand.form == Operand::vector), is_wide_(type.width == 64) {
  const u32 width = is_wide_ ? 32 : type.width, sign = 1u << (width - 1);
  const u32 field = operand.field && operand.field < width ? operand.field : width;
  lower_ = {operand.shift, u32(ones(field))};
  if (is_wide_) upper_.kept = ~0u;
  Edit& top = is_wide_ ? upper_ : lower_;
  if (operand.is_absolute) top.kept &= sign - 1;
  if (operand.negates) top.flipped = sign;
  if (operand.extends_sign && field < width) top.flipped = top.bias = 1u << (field - 1);
  is_plain_ = is_vector_ && !operand.shift && field == width && !operand.is_absolute && !operand.negates;
  if (is_vector_ || (operand.form == Operand::scalar && operand.reg != null_register)) {
    reg_ = operand.reg;
    upper_reg_ = reg_ + is_wide_;
    return;
  }
  const u64 constant = constant_of(operand, type), value = joined(constant, constant >> 32);
  lower_ = {0, 0, u32(value)};
  upper_ = {0, 0, u32(value >> 32)};
}

const u32* Source::copy(const Wave& wave, Lanes& into) const {
  u32* __restrict words = into.words;
  if (is_vector_) {
    const u32* row = wave.v[reg_];
    across(wave.span(), [=, edit = lower_](int lane) { words[lane] = edit(row[lane]); });
    if (is_wide_) across(wave.span(), [=, edit = upper_](int lane) { words[64 + lane] = edit(row[64 + lane]); });
  } else {
    const u64 uniform = value(wave);
    fill(words, uniform, wave.span());
    if (is_wide_) fill(words + 64, uniform >> 32, wave.span());
  }
  return words;
}

Target::Target(const Operand& operand, Type type)
    : reg_(operand.reg),
      width_(type.width),
      shift_(operand.shift),
      field_(operand.field),
      is_part_(type.width == 16 || operand.field),
      keeps_rest_(operand.keeps_rest),
      extends_sign_(operand.extends_sign) {}

void Target::write(Wave& wave, const u32* values) const {
  const u32* row = wave.v[reg_];
  Lanes merged;
  if (is_part_) {
    const u32 shift = shift_, unused = field_ ? 32 - field_ : 0, used = ones(width_);
    const u32 field = ~0u >> unused << shift, kept = keeps_rest_ ? ~field : 0, written = extends_sign_ ? ~0u : field;
    across(wave.span(), [&](int lane) {
      const u32 extended = i32((values[lane] & used) << unused) >> unused;
      merged.words[lane] = (row[lane] & kept) | (extended << shift & written);
    });
    values = merged.words;
  }
  write_row(wave, reg_, values);
  if (width_ == 64) write_row(wave, reg_ + 1, values + 64);
}

void write_row(Wave& wave, int reg, const u32* values) {
  u32* row = wave.v[reg];
  if (!wave.is_span_active()) return choose(row, values, row, wave.active(), wave.span());
  memmove(row, values, 32 * sizeof *row);
  if (wave.span() == 64) memmove(row + 32, values + 32, 32 * sizeof *row);
}

void choose(u32* result, const u32* if_set, const u32* if_clear, u64 mask, int lanes) {
  choose_32(result, if_set, if_clear, mask);
  if (lanes == 64) choose_32(result + 32, if_set + 32, if_clear + 32, mask >> 32);
}

u64 mask_of(const u32* flags, u32 wanted, int lanes) {
  u64 mask = 0;
#pragma clang loop unroll(disable)
  for (int first = 0; first < lanes; first += 16) {
    const Words found = load<Words>(flags + first) & wanted;
    mask |= u64(__builtin_bit_cast(u16, __builtin_convertvector(found != 0, Flags))) << first;
  }
  return mask;
}

void spread(u64 mask, u32* flags, int lanes) {
#pragma clang loop unroll(disable)
  for (int first = 0; first < lanes; first += 16) {
    const Words bits = __builtin_convertvector(__builtin_bit_cast(Flags, u16(mask >> first)), Words) & 1;
    memcpy(flags + first, &bits, sizeof bits);
  }
}

void select_fields(Instruction& instruction, Type result) {
  auto& operands = instruction.operands;
  if (instruction.encoding == "_sdwa") {
    select_sdwa(operands[0], instruction, "dst_sel");
    select_sdwa(operands[1], instruction, "src0_sel");
    if (operands.size() > 2) select_sdwa(operands[2], instruction, "src1_sel");
    operands[0].keeps_rest = instruction.modifiers["dst_unused"] == "UNUSED_PRESERVE";
    operands[0].extends_sign = instruction.modifiers["dst_unused"] == "UNUSED_SEXT";
    return;
  }
  for (size_t at = 1; at < operands.size(); at++)
    if (instruction.entry("op_sel", at - 1)) operands[at].shift = 16;
  if (instruction.has("byte_sel")) operands[1].shift = 8 * instruction.number("byte_sel");
  if (result.width != 16) return;
  // On gfx9, only the instructions that have no short encoding leave the other half of the register alone.
  operands[0].field = 16;
  operands[0].keeps_rest =
      gpu().generation > 9 || (instruction.encoding.empty() && !contains(instruction.name, "legacy"));
  if (instruction.entry("op_sel", operands.size() - 1)) operands[0].shift = 16;
}

}  // namespace emulator
