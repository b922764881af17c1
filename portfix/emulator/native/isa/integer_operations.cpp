// Integer arithmetic. A name that ends in `+clamp` is the saturating form.
#include <algorithm>

#include "operations.h"

namespace emulator {
namespace {

template <class T>
void define_for(Operations& table, const char* suffix) {
  using std::max, std::min;
  table.suffix = suffix;
  table.define("add_*", [](T a, T b) -> T { return u32(a) + b; });
  table.define("sub_*", [](T a, T b) -> T { return u32(a) - b; });
  table.define("subrev_*", [](T a, T b) -> T { return u32(b) - a; });
  table.define("mul_* mul_lo_*", [](T a, T b) -> T { return u32(a) * b; });
  table.define("mad_* mad_legacy_*", [](T a, T b, T c) -> T { return u32(a) * b + c; });
  table.define("add_*+clamp", [](T a, T b) { return saturated<T>(double(a) + b); });
  table.define("sub_*+clamp", [](T a, T b) { return saturated<T>(double(a) - b); });
  table.define("subrev_*+clamp", [](T a, T b) { return saturated<T>(double(b) - a); });
  table.define("mad_*+clamp", [](T a, T b, T c) { return saturated<T>(double(a) * b + c); });
  table.define("min_*", [](T a, T b) -> T { return min(a, b); });
  table.define("max_*", [](T a, T b) -> T { return max(a, b); });
  table.define("min3_*", [](T a, T b, T c) -> T { return min(min(a, b), c); });
  table.define("max3_*", [](T a, T b, T c) -> T { return max(max(a, b), c); });
  table.define("med3_*", [](T a, T b, T c) -> T { return max(min(a, b), min(max(a, b), c)); });
  table.define("maxmin_*", [](T a, T b, T c) -> T { return min(max(a, b), c); });
  table.define("minmax_*", [](T a, T b, T c) -> T { return max(min(a, b), c); });
}

template <int width>
i64 part(u32 word, int at, bool is_signed) {
  return is_signed ? sign_extended(word >> at, width) : word >> at & ones(width);
}

template <int width, bool a_is_signed, bool b_is_signed>
void define_dot(Operations& table, const char* names, const char* clamped_names) {
  using Sum = std::conditional_t<a_is_signed || b_is_signed, i32, u32>;
  static constexpr auto dot = [](u32 a, u32 b, i64 sum) {
    for (int at = 0; at < 32; at += width) sum += part<width>(a, at, a_is_signed) * part<width>(b, at, b_is_signed);
    return sum;
  };
  table.define(names, [](u32 a, u32 b, Sum c) -> Sum { return dot(a, b, c); });
  table.define(clamped_names, [](u32 a, u32 b, Sum c) { return saturated<Sum>(dot(a, b, c)); });
}

template <int width>
u32 summed_differences(u32 a, u32 b, bool skips_zeros = false) {
  u32 sum = 0;
  for (int at = 0; at < 32; at += width)
    if (!skips_zeros || part<width>(b, at, false))
      sum += std::abs(part<width>(a, at, false) - part<width>(b, at, false));
  return sum;
}

i64 low_24(u32 value, bool is_signed) { return part<24>(value, 0, is_signed); }

}  // namespace

void define_integer_operations(Operations& table) {
  define_for<i16>(table, "i16");
  define_for<u16>(table, "u16");
  define_for<i32>(table, "i32");
  define_for<u32>(table, "u32");

  table.define("add_u64", [](u64 a, u64 b) { return a + b; });
  table.define("sub_u64", [](u64 a, u64 b) { return a - b; });
  table.define("mul_u64", [](u64 a, u64 b) { return a * b; });
  table.define("abs_i32", [](i32 a) -> u32 { return a < 0 ? -u32(a) : a; });
  table.define("absdiff_i32", [](u32 a, u32 b) -> u32 { return i32(a - b) < 0 ? b - a : a - b; });
  table.define("add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; });
  table.define("xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; });
  table.define("add_lshl_u32", [](u32 a, u32 b, u32 c) { return (a + b) << c % 32; });
  table.define("lshl_add_u32", [](u32 a, u32 b, u32 c) { return (a << b % 32) + c; });
  table.define("lshl_add_u64", [](u64 a, u32 b, u64 c) { return (a << b % 8) + c; });

  table.define("mul_hi_u32", [](u32 a, u32 b) -> u32 { return u64(a) * b >> 32; });
  table.define("mul_hi_i32", [](i32 a, i32 b) -> i32 { return i64(a) * b >> 32; });
  table.define("mul_u32_u24", [](u32 a, u32 b) -> u32 { return low_24(a, false) * low_24(b, false); });
  table.define("mul_i32_i24", [](u32 a, u32 b) -> u32 { return low_24(a, true) * low_24(b, true); });
  table.define("mul_hi_u32_u24", [](u32 a, u32 b) -> u32 { return low_24(a, false) * low_24(b, false) >> 32; });
  table.define("mul_hi_i32_i24", [](u32 a, u32 b) -> u32 { return low_24(a, true) * low_24(b, true) >> 32; });
  table.define("mad_u32_u24", [](u32 a, u32 b, u32 c) -> u32 { return low_24(a, false) * low_24(b, false) + c; });
  table.define("mad_i32_i24", [](u32 a, u32 b, u32 c) -> u32 { return low_24(a, true) * low_24(b, true) + c; });
  table.define("mad_u32_u16", [](u16 a, u16 b, u32 c) -> u32 { return u32(a) * b + c; });
  table.define("mad_i32_i16", [](i16 a, i16 b, u32 c) -> u32 { return a * b + c; });
  table.define("mad_u64_u32", [](u32 a, u32 b, u64 c) -> u64 { return u64(a) * b + c; });
  table.define("mad_i64_i32", [](i32 a, i32 b, u64 c) -> u64 { return i64(a) * b + c; });
  table.define("mad_u64_u32+carry", [](u32 a, u32 b, u64 c) -> u32 { return u64(a) * b + c < c; });
  table.define("mad_i64_i32+carry", [](i32 a, i32 b, i64 c) -> u32 { return __int128(a) * b + c < 0; });

  table.define("sad_u8", [](u32 a, u32 b, u32 c) { return summed_differences<8>(a, b) + c; });
  table.define("sad_hi_u8", [](u32 a, u32 b, u32 c) { return (summed_differences<8>(a, b) << 16) + c; });
  table.define("msad_u8", [](u32 a, u32 b, u32 c) { return summed_differences<8>(a, b, true) + c; });
  table.define("sad_u16", [](u32 a, u32 b, u32 c) { return summed_differences<16>(a, b) + c; });
  table.define("sad_u32", [](u32 a, u32 b, u32 c) { return (a > b ? a - b : b - a) + c; });

  // On gfx11 the signs of `iu8` and `iu4` are modifiers, which are appended to the name.
  define_dot<16, false, false>(table, "dot2_u32_u16", "dot2_u32_u16+clamp");
  define_dot<16, true, true>(table, "dot2_i32_i16 dot2c_i32_i16", "dot2_i32_i16+clamp");
  define_dot<8, false, false>(table, "dot4_u32_u8 dot4_i32_iu8+00", "dot4_u32_u8+clamp");
  define_dot<8, true, true>(table, "dot4_i32_i8 dot4c_i32_i8 dot4_i32_iu8+11",
                            "dot4_i32_i8+clamp dot4_i32_iu8+11+clamp");
  define_dot<8, true, false>(table, "dot4_i32_iu8+10", "dot4_i32_iu8+10+clamp");
  define_dot<8, false, true>(table, "dot4_i32_iu8+01", "dot4_i32_iu8+01+clamp");
  define_dot<4, false, false>(table, "dot8_u32_u4 dot8_i32_iu4+00", "dot8_u32_u4+clamp");
  define_dot<4, true, true>(table, "dot8_i32_i4 dot8c_i32_i4 dot8_i32_iu4+11",
                            "dot8_i32_i4+clamp dot8_i32_iu4+11+clamp");
}

}  // namespace emulator
