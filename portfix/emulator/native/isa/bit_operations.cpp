// Logic, shifts, fields and counts of bits. A name that starts with `s_` differs from the vector form.
#include <algorithm>

#include "operations.h"

namespace emulator {
namespace {

template <class T>
void define_for(Operations& table, const char* suffix) {
  using Signed = std::make_signed_t<T>;
  using Amount = std::conditional_t<sizeof(T) == 2, u16, u32>;
  constexpr unsigned width = 8 * sizeof(T);
  table.suffix = suffix;
  table.define("mov_b*", [](T a) { return a; });
  table.define("not_b*", [](T a) -> T { return ~a; });
  table.define("and_b*", [](T a, T b) -> T { return a & b; });
  table.define("or_b*", [](T a, T b) -> T { return a | b; });
  table.define("xor_b*", [](T a, T b) -> T { return a ^ b; });
  table.define("andn2_b* and_not1_b*", [](T a, T b) -> T { return a & ~b; });
  table.define("andn1_b* and_not0_b*", [](T a, T b) -> T { return ~a & b; });
  table.define("orn2_b* or_not1_b*", [](T a, T b) -> T { return a | ~b; });
  table.define("orn1_b* or_not0_b*", [](T a, T b) -> T { return ~a | b; });
  table.define("nand_b*", [](T a, T b) -> T { return ~(a & b); });
  table.define("nor_b*", [](T a, T b) -> T { return ~(a | b); });
  table.define("xnor_b*", [](T a, T b) -> T { return ~(a ^ b); });

  table.define("lshl_b*", [](T a, u32 by) -> T { return a << by % width; });
  table.define("lshr_b*", [](T a, u32 by) -> T { return a >> by % width; });
  table.define("ashr_i*", [](Signed a, u32 by) -> T { return a >> by % width; });
  table.define("lshlrev_b*", [](Amount by, T a) -> T { return a << by % width; });
  table.define("lshrrev_b*", [](Amount by, T a) -> T { return a >> by % width; });
  table.define("ashrrev_i*", [](Amount by, Signed a) -> T { return a >> by % width; });
  if constexpr (width > 16) {
    static constexpr auto leading_zeros = [](T a) { return a ? __builtin_clzll(a) - int(64 - width) : -1; };
    table.define("bcnt1_i32_b*", [](T a) { return __builtin_popcountll(a); });
    table.define("bcnt0_i32_b*", [](T a) { return __builtin_popcountll(T(~a)); });
    table.define("ff1_i32_b* ffbl_b* ctz_i32_b*", [](T a) { return a ? __builtin_ctzll(a) : -1; });
    table.define("flbit_i32_b* ffbh_u* clz_i32_u*", [](T a) { return leading_zeros(a); });
    table.define(width == 32 ? "ffbh_i32 cls_i32 flbit_i32" : "flbit_i32_i64 cls_i32_i64",
                 [](Signed a) { return leading_zeros(a < 0 ? ~a : a); });
    table.define("bfrev_b* brev_b*", [](T a) -> T { return __builtin_bitreverse64(a) >> (64 - width); });
    table.define("bfm_b*", [](u32 size, u32 at) -> T { return ones(size % width) << at % width; });
    table.define("bitset0_b*", [](u32 at, T a) -> T { return a & ~(T(1) << at % width); });
    table.define("bitset1_b*", [](u32 at, T a) -> T { return a | T(1) << at % width; });
    table.define("s_bfe_u*", [](T a, u32 field) -> T { return a >> field % width & ones(field >> 16 & 127); });
    table.define("s_bfe_i*", [](Signed a, u32 field) -> T {
      const unsigned size = std::min(field >> 16 & 127, 64u);
      return size ? sign_extended(a >> field % width, size) : 0;
    });
  }
}

u32 permuted(u64 bytes, u32 selectors) {
  u32 result = 0;
  for (int at = 0; at < 32; at += 8) {
    const u32 pick = selectors >> at & 0xff;
    u8 byte = pick == 12 ? 0 : 0xff;
    if (pick < 8) {
      byte = bytes >> 8 * pick;
    } else if (pick < 12) {
      byte = -(bytes >> (16 * (pick - 8) + 15) & 1);
    }
    result |= u32(byte) << at;
  }
  return result;
}

}  // namespace

void define_bit_operations(Operations& table) {
  define_for<u16>(table, "16");
  define_for<u32>(table, "32");
  define_for<u64>(table, "64");

  table.define("accvgpr_read_b32 accvgpr_write_b32 accvgpr_mov_b32", [](u32 a) { return a; });
  table.define("or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; });
  table.define("xor3_b32", [](u32 a, u32 b, u32 c) { return a ^ b ^ c; });
  table.define("and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; });
  table.define("lshl_or_b32", [](u32 a, u32 b, u32 c) { return a << b % 32 | c; });
  table.define("bfi_b32", [](u32 a, u32 b, u32 c) { return (a & b) | (~a & c); });
  table.define("alignbit_b32", [](u32 a, u32 b, u32 c) -> u32 { return (u64(a) << 32 | b) >> c % 32; });
  table.define("alignbyte_b32", [](u32 a, u32 b, u32 c) -> u32 { return (u64(a) << 32 | b) >> c % 4 * 8; });
  table.define("perm_b32", [](u32 a, u32 b, u32 c) { return permuted(u64(a) << 32 | b, c); });
  table.define("bfe_u32", [](u32 a, u32 at, u32 size) -> u32 { return a >> at % 32 & ((1u << size % 32) - 1); });
  table.define("bfe_i32",
               [](i32 a, u32 at, u32 size) -> i32 { return size % 32 ? sign_extended(a >> at % 32, size % 32) : 0; });
  table.define("bcnt_u32_b32", [](u32 a, u32 b) { return __builtin_popcount(a) + b; });
  table.define("pack_ll_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | b << 16; });
  table.define("pack_lh_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff0000); });
  table.define("pack_hl_b32_b16", [](u32 a, u32 b) { return a >> 16 | b << 16; });
  table.define("pack_hh_b32_b16", [](u32 a, u32 b) { return a >> 16 | (b & 0xffff0000); });
  table.define("lerp_u8", [](u32 a, u32 b, u32 c) {
    u32 result = 0;
    for (int at = 0; at < 32; at += 8) result |= ((a >> at & 0xff) + (b >> at & 0xff) + (c >> at & 1)) / 2 << at;
    return result;
  });
}

}  // namespace emulator
