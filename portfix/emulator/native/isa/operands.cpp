#include "operands.h"

#include "../gpu.h"

namespace emulator {
namespace {

template <class Word>
Word modified(Word value, const Operand& operand, int width) {
  const Word sign = Word(1) << (width - 1);
  return (value & (operand.is_absolute ? sign - 1 : ~Word(0))) ^ (operand.negates ? sign : 0);
}

u32 field_of(u32 word, const Operand& operand) {
  const int unused = operand.field ? 32 - operand.field : 0;
  const u32 top = word >> operand.shift << unused;
  return operand.extends_sign ? u32(i32(top) >> unused) : top >> unused;
}

template <class Word>
void fill(Lanes& lanes, int count, u64 value) {
  for (int lane = 0; lane < count; lane++) lanes.as<Word>()[lane] = value;
}

void blend(u32* __restrict row, const u32* __restrict values, u64 mask, int lanes) {
  for (int base = 0; base < lanes; base += 32, row += 32, values += 32) {
    const u32 part = mask >> base;
    if (part == ~0u)
      memcpy(row, values, 32 * sizeof *row);
    else
      for (u32 lane = 0; lane < 32; lane++) row[lane] ^= (row[lane] ^ values[lane]) & -(part >> lane & 1);
  }
}

void select_sdwa(Operand& operand, const Instruction& instruction, const char* modifier) {
  if (!instruction.has(modifier) || instruction.modifiers.at(modifier) == "DWORD") return;
  const std::string& choice = instruction.modifiers.at(modifier);  // BYTE_n or WORD_n
  operand.field = choice[0] == 'B' ? 8 : 16;
  operand.shift = operand.field * (choice.back() - '0');
}

}  // namespace

double real_of(u64 bits, Type type) {
  if (type.width == 16) return float(from_bits<f16>(bits));
  return type.width == 32 ? from_bits<float>(bits) : from_bits<double>(bits);
}

u64 bits_as(double value, Type type) {
  if (type.width == 16) return bits_of(f16(float(value)));
  return type.width == 32 ? bits_of(float(value)) : bits_of(value);
}

u64 read_modified(const Wave& wave, const Operand& operand, Type type, int lane) {
  const bool is_wide = type.width == 64;
  u64 value = operand.value;
  if (operand.form == Operand::vector)
    value = wave.v[operand.reg][lane] | (is_wide ? u64(wave.v[operand.reg + 1][lane]) << 32 : 0);
  else if (operand.form == Operand::scalar && operand.reg != null_register)
    value = is_wide ? load<u64>(wave.s + operand.reg) : wave.s[operand.reg];
  else if (operand.form == Operand::real)
    value = bits_as(operand.real_value, type);
  else if (operand.is_literal && is_wide && type.is_float && value >> 32 == 0)
    value <<= 32;  // A literal is the upper half of a double.
  return modified<u64>((is_wide ? value : field_of(value, operand)) & ones(type.width), operand, type.width);
}

void read_lanes(const Wave& wave, const Operand& source, Type type, Lanes& into) {
  const int count = wave.lanes;
  const Operand operand = source;  // A copy cannot be changed by the loops' stores, so they are vectorised.
  if (operand.form != Operand::vector) {
    const u64 value = read(wave, operand, type);
    if (type.width == 16) return fill<u16>(into, count, value);
    if (type.width == 32) return fill<u32>(into, count, value);
    return fill<u64>(into, count, value);
  }
  const u32* __restrict row = wave.v[operand.reg];
  if (type.width == 64)
    for (int lane = 0; lane < count; lane++)
      into.as<u64>()[lane] = modified(row[lane] | u64(row[64 + lane]) << 32, operand, 64);
  else if (type.width == 16)
    for (int lane = 0; lane < count; lane++) into.as<u16>()[lane] = modified(field_of(row[lane], operand), operand, 16);
  else if (operand.field || operand.shift || operand.negates || operand.is_absolute)
    for (int lane = 0; lane < count; lane++) into.as<u32>()[lane] = modified(field_of(row[lane], operand), operand, 32);
  else if (count == 64)
    memcpy(into.bytes, row, 64 * sizeof *row);
  else
    memcpy(into.bytes, row, 32 * sizeof *row);
}

void write_lanes(Wave& wave, const Operand& operand, Type type, const Lanes& values) {
  const int count = wave.lanes;
  u32* row = wave.v[operand.reg];
  if (type.width == 32 && !operand.field) return blend(row, values.as<u32>(), wave.active(), count);
  alignas(64) u32 words[64];
  if (type.width == 64) {
    for (int part = 0; part < 2; part++) {
      for (int lane = 0; lane < count; lane++) words[lane] = values.as<u64>()[lane] >> 32 * part;
      blend(row + 64 * part, words, wave.active(), count);
    }
    return;
  }
  const int shift = operand.shift, unused = operand.field ? 32 - operand.field : 0;
  const u32 field = ~0u >> unused << shift, kept = operand.keeps_rest ? ~field : 0;
  const u32 written = operand.extends_sign ? ~0u : field;
  for (int lane = 0; lane < count; lane++) {
    const u32 value = type.width == 16 ? values.as<u16>()[lane] : values.as<u32>()[lane];
    words[lane] = (row[lane] & kept) | (u32(i32(value << unused) >> unused) << shift & written);
  }
  blend(row, words, wave.active(), count);
}

u64 mask_of(const Lanes& flags, u32 wanted, int lanes) {
  u64 mask = 0;
  for (int base = 0; base < lanes; base += 32) {
    u32 part = 0;
    for (u32 lane = 0; lane < 32; lane++) part |= u32((flags.as<u32>()[base + lane] & wanted) != 0) << lane;
    mask |= u64(part) << base;
  }
  return mask;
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
