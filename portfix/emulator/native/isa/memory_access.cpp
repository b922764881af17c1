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

// Goes through a whole wave without looking for each next lane.
template <class Function>
void for_each_place(const Wave& wave, const Places& places, Function function) {
  if (places.lanes != ones(wave.span())) return for_each_lane(places.lanes, function);
  for (int first = 0, count = wave.span(); first < count; first += 8)
#pragma clang loop unroll(full) vectorize(disable)
    for (int lane = first; lane < first + 8; lane++) function(lane);
}

// With a fixed size, the host moves 8 or 16 bytes at once, as the GPU does. Kernels count on that.
template <int bytes>
void load_rows(Wave& wave, const Places& places, int reg, Transfer transfer) {
  constexpr int words = (bytes + 3) / 4;
  alignas(64) u32 loaded[64][words], rows[words][64];
  for_each_lane(wave.active() & ~places.lanes, [&](int lane) { memset(loaded[lane], 0, sizeof loaded[lane]); });
  for_each_place(wave, places, [&](int lane) {
    u32 value[words] = {};
    memcpy(value, places.of(lane), bytes);
    memcpy(loaded[lane], value, sizeof value);
  });
  across(wave.span(), [&](int lane) {
    for (int word = 0; word < words; word++) rows[word][lane] = loaded[lane][word];
  });
  if constexpr (bytes < 4) {
    const u32 sign = u32(transfer.is_signed) << (8 * bytes - 1), shift = transfer.is_half_word ? transfer.shift : 0;
    const u32 written = transfer.is_half_word ? 0xffffu << shift : ~0u;
    across(wave.span(), [&](int lane) {
      rows[0][lane] = (wave.v[reg][lane] & ~written) | (((rows[0][lane] ^ sign) - sign) << shift & written);
    });
  }
  for (int word = 0; word < words; word++) write_row(wave, reg + word, rows[word]);
}

// The commonest load needs no rearranging.
template <>
void load_rows<4>(Wave& wave, const Places& places, int reg, Transfer) {
  u32* row = wave.v[reg];
  for_each_lane(wave.active() & ~places.lanes, [&](int lane) { row[lane] = 0; });
  for_each_place(wave, places, [&](int lane) { row[lane] = load<u32>(places.of(lane)); });
}

template <int bytes>
void store_rows(Wave& wave, const Places& places, int reg, Transfer transfer) {
  constexpr int words = (bytes + 3) / 4;
  const int shift = bytes < 4 ? transfer.shift : 0;
  alignas(64) u32 stored[64][words], like_fresh[64];
  across(wave.span(), [&](int lane) {
    for (int word = 0; word < words; word++) stored[lane][word] = wave.v[reg + word][lane] >> shift;
    like_fresh[lane] = is_like_fresh<bytes>(stored[lane]);
  });
  for (u64 rest = places.lanes & ~places.private_lanes; rest && !wave.has_changed_memory; rest &= rest - 1) {
    const int lane = __builtin_ctzll(rest);
    wave.has_changed_memory = memcmp(places.of(lane), stored[lane], bytes);
  }
  for_each_place(wave, places, [&](int lane) { memcpy(places.of(lane), stored[lane], bytes); });
  if (places.global_lanes)
    for_each_lane(places.global_lanes & mask_of(like_fresh, 1, wave.span()),
                  [&](int lane) { note_written_pattern(places.of(lane)); });
}

using Mover = void (*)(Wave&, const Places&, int, Transfer);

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
  const auto addressing_at = [&](i64 offset) { return Addressing(instruction, is_data_first, transfer.bytes, offset); };
  if (parts == 1)
    return [move, transfer, reg = data.reg, addressing = addressing_at(instruction.number("offset"))](Wave& wave) {
      Places places;
      addressing.locate(wave, places);
      move(wave, places, reg, transfer);
    };
  const int stride = transfer.bytes * (contains_any(name, {"st64", "stride64"}) ? 64 : 1);
  const std::array addressings = {addressing_at(instruction.number("offset0") * stride),
                                  addressing_at(instruction.number("offset1") * stride)};
  const std::array rows = {data.reg, loads ? data.reg + words : operands[2].reg};
  return [=](Wave& wave) {
    Places places[2];
    for (int part = 0; part < 2; part++) addressings[part].locate(wave, places[part]);
    for (int part = 0; part < 2; part++) move(wave, places[part], rows[part], transfer);
  };
}

// Only its first word is checked, since compilers widen these loads beyond what they need.
Action scalar_load(const Instruction& instruction) {
  const Transfer transfer(instruction.name, instruction.operands[0].count);
  const u64 unit = std::min(transfer.bytes, 4);
  const auto& operands = instruction.operands;
  const Source base(operands[1], b64), extra(operands[2], operands[2].is_register() ? b32 : b64);
  return [=, reg = operands[0].reg, offset = instruction.number("offset")](Wave& wave) {
    const u8* place = wave.locate((base.value(wave) + extra.value(wave) + offset) & -unit, unit, -1);
    u32* result = wave.s + reg;
    *result = 0;
    memcpy(result, place, transfer.bytes);
    if (transfer.is_signed) *result = sign_extended(*result, 8 * unit);
  };
}

}  // namespace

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
