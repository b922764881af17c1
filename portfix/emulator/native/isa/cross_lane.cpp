// Instructions that move values between lanes: lane reads, permutations, swizzles and DPP.
#include <array>
#include <optional>

#include "../gpu.h"
#include "operands.h"

namespace emulator {
namespace {

// For each lane, the one that it reads.
using Pattern = std::array<int, 64>;

// An inactive lane reads as 0.
std::array<u32, 64> active_values(const Wave& wave, const Operand& source) {
  std::array<u32, 64> values{};
  choose(values.data(), wave.v[source.reg], values.data(), wave.active(), wave.lanes);
  return values;
}

Action permute(const Instruction& instruction, bool pulls) {
  // On gfx10 and gfx11, the two halves of a wide wave permute on their own.
  const bool spans_wave = gpu().generation == 9 || gpu().generation >= 12;
  const bool reads_inactive = contains(instruction.name, "_fi_");
  return [=, operands = instruction.operands, offset = u32(instruction.number("offset"))](Wave& wave) {
    const auto values =
        reads_inactive ? load<std::array<u32, 64>>(wave.v[operands[2].reg]) : active_values(wave, operands[2]);
    const u32 *byte_addresses = wave.v[operands[1].reg], reach = spans_wave ? wave.lanes - 1 : 31;
    const u64 active = wave.active();
    u32 others[64], result[64] = {};
    u64 sources = 0;
    across(wave.lanes, [&](int lane) {
      others[lane] = (lane & ~reach) | ((byte_addresses[lane] + offset) / 4 & reach);
      sources |= (active >> lane & 1) << others[lane];
    });
    if (pulls)
      across(wave.lanes, [&](int lane) { result[lane] = values[others[lane]]; });
    else
      for_each_lane(active, [&](int lane) { result[others[lane]] = values[lane]; });
    if (pulls && !reads_inactive) wave.divergence.at_shuffle(active, sources);
    choose(wave.v[operands[0].reg], result, wave.v[operands[0].reg], active, wave.lanes);
  };
}

std::optional<Pattern> swizzle_pattern(const std::string& how) {
  const size_t comma = how.find(',');
  int first = 0, second = 0;
  if (comma == how.npos) return {};
  sscanf(how.c_str() + comma, ",%d,%d", &first, &second);
  Pattern from;
  for (int lane = 0; lane < 64; lane++) {
    if (contains(how, "BROADCAST"))
      from[lane] = (lane & -first) + second;
    else if (contains(how, "SWAP"))
      from[lane] = lane ^ first;
    else if (contains(how, "REVERSE"))
      from[lane] = lane ^ (first - 1);
    else if (contains(how, "QUAD_PERM"))
      from[lane] = (lane & 60) + how[comma + 1 + lane % 4 * 2] - '0';
    else if (!contains(how, "BITMASK_PERM"))
      return {};
    else {
      from[lane] = lane & 32;
      for (int bit = 0; bit < 5; bit++) {
        const char choice = how[comma + 6 - bit];  // 0, 1, p to preserve the bit, or i to invert it
        from[lane] |= (choice == 'p' ? lane : choice == 'i' ? ~lane : -(choice == '1')) & 1 << bit;
      }
    }
  }
  return from;
}

Action swizzle(const Instruction& instruction) {
  const auto from = swizzle_pattern(instruction.has("offset") ? instruction.modifiers.at("offset") : "BROADCAST,32,0");
  if (!from) return {};
  return [from = *from, operands = instruction.operands](Wave& wave) {
    const auto values = active_values(wave, operands[1]);
    for_each_lane(wave.active(), [&](int lane) { wave.v[operands[0].reg][lane] = values[from[lane]]; });
  };
}

Action permute_in_rows(const Instruction& instruction, int other_row) {
  return [other_row, is_per_lane = contains(instruction.name, "_var_"), operands = instruction.operands,
          reads_inactive = instruction.entry("op_sel", 0), zeroes = instruction.entry("op_sel", 1)](Wave& wave) {
    const auto values = load<std::array<u32, 64>>(wave.v[operands[1].reg]);
    const u64 selectors = is_per_lane ? 0 : read(wave, operands[2], b32) | read(wave, operands[3], b32) << 32;
    for_each_lane(wave.active(), [&](int lane) {
      const u64 column = is_per_lane ? wave.v[operands[2].reg][lane] : selectors >> lane % 16 * 4;
      const int from = ((lane & 48) ^ other_row) + column % 16;
      if (reads_inactive || wave.active() >> from & 1)
        wave.v[operands[0].reg][lane] = values[from];
      else if (zeroes)
        wave.v[operands[0].reg][lane] = 0;
    });
  };
}

// Exchanges the odd rows of the first operand with the even rows of the second. A row has `width` lanes.
Action swap_rows(const Instruction& instruction, int width) {
  return [width, first = instruction.operands[0].reg, second = instruction.operands[1].reg](Wave& wave) {
    if (wave.active() != ~0ull) throw Fault{"the instruction is emulated only for a whole wave"};
    for (int lane = 0; lane < 64; lane++)
      if (lane & width) std::swap(wave.v[first][lane], wave.v[second][lane - width]);
  };
}

// `first` is the lane for which bit 0 of the mask stands.
Action count_lanes_below(const std::vector<Operand>& operands, int first) {
  return [first, mask = Source(operands[1], b32), addend = Source(operands[2], b32),
          target = Target(operands[0], b32)](Wave& wave) {
    Lanes spare, counts;
    const u32* masks = mask.rows(wave, spare);
    addend.copy(wave, counts);
    across(wave.lanes,
           [&](int lane) { counts.words[lane] += __builtin_popcount(masks[lane] & u32(ones(lane) >> first)); });
    target.write(wave, counts.words);
  };
}

// The lane that one reads, or -1 for none.
std::optional<int> dpp_source(const Instruction& dpp, int lane) {
  const int row = lane & 48, column = lane & 15;
  if (dpp.has("quad_perm")) return (lane & 60) + dpp.entry("quad_perm", lane & 3);
  if (dpp.has("dpp8")) return (lane & 56) + dpp.entry("dpp8", lane & 7);
  if (const int by = dpp.number("row_shl")) return column + by < 16 ? lane + by : -1;
  if (const int by = dpp.number("row_shr")) return column >= by ? lane - by : -1;
  if (const int by = dpp.number("row_ror")) return row + ((column - by) & 15);
  if (dpp.has("row_xmask")) return lane ^ dpp.number("row_xmask");
  if (dpp.has("row_share") || dpp.has("row_newbcast"))
    return row + dpp.number("row_share") + dpp.number("row_newbcast");
  if (dpp.has("row_mirror")) return lane ^ 15;
  if (dpp.has("row_half_mirror")) return lane ^ 7;
  if (dpp.has("row_bcast")) {
    if (dpp.number("row_bcast") == 15) return row - 1;
    return lane >= 32 ? 31 : -1;
  }
  if (dpp.has("wave_shl")) return lane < 63 ? lane + 1 : -1;
  if (dpp.has("wave_shr")) return lane - 1;
  if (dpp.has("wave_rol")) return (lane + 1) & 63;
  if (dpp.has("wave_ror")) return (lane - 1) & 63;
  return {};
}

}  // namespace

Action decode_cross_lane(const Instruction& instruction) {
  const std::string& name = instruction.name;
  const auto& operands = instruction.operands;
  if (name == "v_readfirstlane_b32")
    return [result = operands[0].reg, source = Source(operands[1], b32)](Wave& wave) {
      write_scalar(wave, result, b32, source.value(wave, wave.active() ? __builtin_ctzll(wave.active()) : 0));
    };
  if (name == "v_readlane_b32")
    return [result = operands[0].reg, source = Source(operands[1], b32), lane = Source(operands[2], b32)](Wave& wave) {
      write_scalar(wave, result, b32, source.value(wave, lane.value(wave) & (wave.lanes - 1)));
    };
  if (name == "v_writelane_b32")
    return [result = operands[0].reg, source = Source(operands[1], b32), lane = Source(operands[2], b32)](Wave& wave) {
      wave.v[result][lane.value(wave) & (wave.lanes - 1)] = source.value(wave);
    };
  if (starts_with(name, "v_mbcnt_")) return count_lanes_below(operands, contains(name, "_hi_") ? 32 : 0);
  if (name == "v_permlane64_b32")
    return [=](Wave& wave) {
      const auto values = load<std::array<u32, 64>>(wave.v[operands[1].reg]);
      for_each_lane(wave.lanes == 64 ? wave.active() : 0,
                    [&](int lane) { wave.v[operands[0].reg][lane] = values[lane ^ 32]; });
    };
  if (name == "v_permlane16_swap_b32") return swap_rows(instruction, 16);
  if (name == "v_permlane32_swap_b32") return swap_rows(instruction, 32);
  if (starts_with_any(name, {"v_permlane16_", "v_permlanex16_"}))
    return permute_in_rows(instruction, contains(name, "x16") ? 16 : 0);
  if (starts_with_any(name, {"ds_bpermute_", "ds_permute_"})) return permute(instruction, starts_with(name, "ds_b"));
  return name == "ds_swizzle_b32" ? swizzle(instruction) : Action{};
}

// The first source comes from another lane. It is put into a spare row, on which the plain instruction then runs.
Action decode_dpp(Instruction instruction) {
  Pattern from;
  u64 enabled = 0, has_source = 0;
  for (int lane = 0; lane < 64; lane++) {
    if (!dpp_source(instruction, lane)) return {};
    from[lane] = std::max(0, *dpp_source(instruction, lane));
    has_source |= u64(*dpp_source(instruction, lane) >= 0) << lane;
    enabled |=
        u64(instruction.number("row_mask", 15) >> lane / 16 & instruction.number("bank_mask", 15) >> lane % 16 / 4 & 1)
        << lane;
  }
  if (contains(instruction.name, "cmpx")) return {};
  Operand& first = instruction.operands[contains(instruction.name, "_co_") ? 2 : 1];
  const Operand source = first;
  first.reg = spare_row + 2;
  const Action plain = decode_vector(instruction);
  if (!plain) return {};
  return [=, zeroes = instruction.has("bound_ctrl") || instruction.has("dpp8"),
          reads_inactive = instruction.has("fi")](Wave& wave) {
    const u64 active = wave.active();
    const u64 readable = reads_inactive ? ~0ull : active;
    u64 valid = 0;
    across(wave.lanes, [&](int lane) { valid |= (readable >> from[lane] & 1) << lane; });
    valid &= has_source;
    for (int word = 0; word < source.count; word++) {
      u32 moved[64], none[64] = {};
      across(wave.lanes, [&](int lane) { moved[lane] = wave.v[source.reg + word][from[lane]]; });
      choose(wave.v[spare_row + 2 + word], moved, none, valid, wave.lanes);
    }
    wave.set_mask(exec, active & enabled & (zeroes ? ~0ull : valid));
    plain(wave);
    wave.set_mask(exec, active);
  };
}

}  // namespace emulator
