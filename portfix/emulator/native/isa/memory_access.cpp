// Loads and stores.
#include "memory_access.h"

#include <array>

#include "../unwritten.h"

namespace emulator {
namespace {

// How much is moved, and into which part of a register.
struct Transfer {
  int bytes, shift;
  bool is_signed, is_half_word;

  static int bytes_of(const std::string& name, int words) {
    if (contains_any(name, {"byte", "b8", "u8", "i8"})) return 1;
    if (contains_any(name, {"short", "b16", "u16", "i16"})) return 2;
    return 4 * words;
  }

  Transfer(const std::string& name, int words)
      : bytes(bytes_of(name, words)),
        shift(contains(name, "_hi") ? 16 : 0),
        is_signed(contains_any(name, {"sbyte", "sshort", "_i8", "_i16"})),
        is_half_word(contains(name, "d16")) {}
};

// With a fixed size, the host moves 8 or 16 bytes at once, as the GPU does. Kernels count on that.
template <int bytes>
void load_rows(Wave& wave, const u64* addresses, u64 mask, int reg, Transfer transfer) {
  for_each_lane(mask, [&](int lane) {
    u32 words[(bytes + 3) / 4] = {};
    memcpy(words, wave.locate(addresses[lane], bytes, lane), bytes);
    if constexpr (bytes < 4) {
      if (transfer.is_signed) words[0] = sign_extended(words[0], 8 * bytes);
      if (transfer.is_half_word)
        words[0] = (wave.v[reg][lane] & 0xffff0000u >> transfer.shift) | u32(u16(words[0])) << transfer.shift;
    }
    for (size_t word = 0; word < std::size(words); word++) wave.v[reg + word][lane] = words[word];
  });
}

template <int bytes>
void store_rows(Wave& wave, const u64* addresses, u64 mask, int reg, Transfer transfer) {
  bool has_changed = false;
  for_each_lane(mask, [&](int lane) {
    u32 words[(bytes + 3) / 4];
    for (size_t word = 0; word < std::size(words); word++)
      words[word] = wave.v[reg + word][lane] >> (bytes < 4 ? transfer.shift : 0);
    u8* place = wave.locate(addresses[lane], bytes, lane);
    has_changed = has_changed || (addresses[lane] >> 32 != private_aperture >> 32 && memcmp(place, words, bytes));
    memcpy(place, words, bytes);
    if (is_like_fresh<bytes>(words) && addresses[lane] < shared_aperture) note_written_pattern(place);
  });
  wave.has_changed_memory |= has_changed;
}

using Mover = void (*)(Wave&, const u64*, u64, int, Transfer);

template <int... sizes>
Mover mover_for(int bytes, bool loads) {
  Mover found = nullptr;
  ((found = bytes != sizes ? found : loads ? load_rows<sizes> : store_rows<sizes>), ...);
  return found;
}

Action load_or_store(const Instruction& instruction, const std::string& name, bool loads) {
  const auto& operands = instruction.operands;
  const bool is_data_first = loads || starts_with(instruction.name, "buffer_");
  const int parts = contains_any(name, {"2addr", "read2", "write2"}) ? 2 : 1;
  const Operand data = operands[is_data_first ? 0 : 1];
  const int words = loads ? data.count / parts : data.count;
  Transfer transfer(name, words);
  if (data.shift) transfer.shift = data.shift;
  const Mover move = mover_for<1, 2, 4, 8, 12, 16>(transfer.bytes, loads);
  if (!move) return {};
  const int stride = transfer.bytes * (contains_any(name, {"st64", "stride64"}) ? 64 : 1);
  const std::array<u32, 2> offsets = {u32(instruction.number("offset0") * stride),
                                      u32(instruction.number("offset1") * stride)};
  const std::array rows = {data.reg, loads || parts == 1 ? data.reg + words : operands[2].reg};
  return [=, addressing = Addressing(instruction, is_data_first)](Wave& wave) {
    Lanes base, shifted;
    const u64 mask = addressing.compute(wave, transfer.bytes, base);
    for (int word = 0; loads && word < words; word++)
      for_each_lane(wave.active() & ~mask, [&](int lane) { wave.v[data.reg + word][lane] = 0; });
    if (parts == 1) return move(wave, base.as<u64>(), mask, data.reg, transfer);
    for (int part = 0; part < parts; part++) {
      for (int lane = 0; lane < 64; lane++)
        shifted.as<u64>()[lane] = shared_aperture + u32(base.as<u64>()[lane] + offsets[part]);
      move(wave, shifted.as<u64>(), mask, rows[part], transfer);
    }
  };
}

// Only its first word is checked, since compilers widen these loads beyond what they need.
Action scalar_load(const Instruction& instruction) {
  const Transfer transfer(instruction.name, instruction.operands[0].count);
  const u64 unit = std::min(transfer.bytes, 4);
  return [=, operands = instruction.operands, offset = instruction.number("offset")](Wave& wave) {
    const i64 extra = operands[2].is_register() ? read(wave, operands[2], b32) : operands[2].value;
    const u8* place = wave.locate((read(wave, operands[1], b64) + extra + offset) & -unit, unit, -1);
    u32* result = wave.s + operands[0].reg;
    *result = 0;
    memcpy(result, place, transfer.bytes);
    if (transfer.is_signed) *result = sign_extended(*result, 8 * unit);
  };
}

}  // namespace

Addressing::Addressing(const Instruction& instruction, size_t first)
    : vector(instruction.operands[first]), offset(instruction.number("offset")) {
  const std::string& name = instruction.name;
  space = global;
  if (starts_with(name, "ds_")) space = shared;
  if (starts_with(name, "scratch_")) space = scratch;
  if (starts_with(name, "buffer_")) space = buffer;
  if (space != shared && !starts_with(name, "flat_")) scalar = instruction.operands.back();
  if (space == buffer)
    resource = instruction.operands[first + 1], has_index = instruction.has("idxen"),
    has_offset = instruction.has("offen");
}

u64 Addressing::compute(const Wave& wave, u32 size, Lanes& addresses) const {
  u64 *address = addresses.as<u64>(), mask = wave.active();
  const int count = wave.lanes;
  if (space == global && vector.count == 2) {
    read_lanes(wave, vector, b64, addresses);
    for (i64 lane = 0, added = offset; lane < count; lane++) address[lane] += added;
    return mask;
  }
  Lanes words;
  read_lanes(wave, vector, b32, words);
  const u32* word = words.as<u32>();
  constexpr u32 is_swizzled_by_lane = 1 << 23;
  if (space == global) {
    for (u64 lane = 0, base = read(wave, scalar, b64) + offset; lane < u64(count); lane++)
      address[lane] = base + word[lane];
  } else if (space != buffer || wave.s[resource.reg + 3] & is_swizzled_by_lane) {
    // A buffer of private memory counts its scalar offset in bytes of the whole wave.
    const u32 base = read(wave, scalar, b32) / (space == buffer ? count : 1) + offset;
    const u64 aperture = space == shared ? shared_aperture : private_aperture;
    for (int lane = 0; lane < count; lane++) address[lane] = aperture + u32(base + word[lane]);
  } else {
    const u32* descriptor = wave.s + resource.reg;
    const u64 base = load<u64>(descriptor) & ones(48), stride = descriptor[1] >> 16 & 0x3fff, records = descriptor[2];
    for (int lane = 0; lane < count; lane++) {
      const u64 index = has_index ? word[lane] : 0,
                within = u32((has_offset ? wave.v[vector.reg + has_index][lane] : 0) + offset);
      address[lane] = base + index * stride + within + read(wave, scalar, b32);
      if (has_index && stride ? index >= records : within >= records)
        mask &= ~(1ull << lane);
      else if (!stride && within + size > records && mask >> lane & 1)
        throw Fault{"an access lies partly beyond its buffer", lane};
    }
  }
  return mask;
}

Action decode_memory(const Instruction& instruction) {
  if (starts_with(instruction.name, "s_load_")) return scalar_load(instruction);
  const std::string name = instruction.name.substr(instruction.name.find('_') + 1);
  if (contains_any(name, {"_lds", "_tr", "format", "addtid"}) || instruction.has("lds") || instruction.has("gds"))
    return {};
  if (starts_with_any(name, {"load_", "read"})) return load_or_store(instruction, name, true);
  if (starts_with_any(name, {"store_", "write"})) return load_or_store(instruction, name, false);
  return decode_atomic(instruction, starts_with(name, "atomic_") ? name.substr(7) : name);
}

}  // namespace emulator
