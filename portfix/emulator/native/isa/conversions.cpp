// Conversions between integers and the floating-point formats.
#include <cmath>

#include "../gpu.h"
#include "operations.h"

namespace emulator {
namespace {

u32 joined(u16 low, u16 high) { return low | u32(high) << 16; }

u16 half_toward_zero(float value) {
  const f16 near = f16(value);
  return bits_of(near) - (std::fabs(float(near)) > std::fabs(value));
}

struct Fp8 {
  int fraction_bits, bias;
  bool is_fnuz = gpu().name == "gfx942", has_infinity;
  u8 largest;

  explicit Fp8(int exponent_bits)
      : fraction_bits(7 - exponent_bits),
        bias((1 << (exponent_bits - 1)) - (gpu().name != "gfx942")),
        has_infinity(!is_fnuz && exponent_bits == 5),
        largest(is_fnuz        ? 0x7f
                : has_infinity ? 0x7b
                               : 0x7e) {}
};

template <int exponent_bits>
void define_fp8(Operations& table, const char* suffix) {
  table.suffix = suffix;
  table.define("cvt_f32_*", [](u32 a) { return from_fp8(a, exponent_bits); });
  table.define("cvt_pk_f32_*", [](u32 a) -> u64 {
    return bits_of(from_fp8(a, exponent_bits)) | bits_of(from_fp8(a >> 8, exponent_bits)) << 32;
  });
  table.define("cvt_pk_*_f32",
               [](float a, float b) -> u16 { return to_fp8(a, exponent_bits) | to_fp8(b, exponent_bits) << 8; });
}

}  // namespace

u16 to_bfloat16(float value) {
  const u32 bits = bits_of(value);
  return value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

float from_fp8(u8 bits, int exponent_bits) {
  const Fp8 format(exponent_bits);
  const int size = bits & 0x7f, exponent = size >> format.fraction_bits, fraction = size & ones(format.fraction_bits);
  if (format.is_fnuz && bits == 0x80) return NAN;
  const float value = size > format.largest ? (format.has_infinity && !fraction ? INFINITY : NAN)
                                            : std::ldexp(fraction + (exponent ? 1 << format.fraction_bits : 0),
                                                         std::max(exponent, 1) - format.bias - format.fraction_bits);
  return bits & 0x80 ? -value : value;
}

u8 to_fp8(float value, int exponent_bits) {
  const Fp8 format(exponent_bits);
  const u8 sign = std::signbit(value) ? 0x80 : 0;
  if (std::isnan(value)) return format.is_fnuz ? 0x80 : sign | 0x7f;
  int size = 0x80;
  if (std::isfinite(value)) {
    const int exponent = std::max(value ? std::ilogb(value) : -200, 1 - format.bias);
    const int steps = std::nearbyint(std::ldexp(std::fabs(value), format.fraction_bits - exponent));
    size = ((exponent + format.bias - 1) << format.fraction_bits) + steps;
  }
  if (size > format.largest) return format.is_fnuz ? 0x80 : sign | (format.largest + 1);
  return size == 0 && format.is_fnuz ? 0 : sign | size;
}

void define_conversions(Operations& table) {
  table.define("sext_i32_i8", [](u32 a) -> i32 { return i8(a); });
  table.define("sext_i32_i16", [](u32 a) -> i32 { return i16(a); });
  table.define("cvt_u32_u16", [](u16 a) -> u32 { return a; });
  table.define("cvt_i32_i16", [](i16 a) -> i32 { return a; });
  table.define("cvt_pk_u16_u32", [](u32 a, u32 b) { return joined(saturated<u16>(a), saturated<u16>(b)); });
  table.define("cvt_pk_i16_i32", [](i32 a, i32 b) { return joined(saturated<i16>(a), saturated<i16>(b)); });
  table.define("sat_pk_u8_i16", [](u32 a) -> u16 { return saturated<u8>(i16(a)) | saturated<u8>(i16(a >> 16)) << 8; });

  table.define("cvt_f16_i16", [](i16 a) -> f16 { return float(a); });
  table.define("cvt_f16_u16", [](u16 a) -> f16 { return float(a); });
  table.define("cvt_f32_i32", [](i32 a) -> float { return a; });
  table.define("cvt_f32_u32", [](u32 a) -> float { return double(a); });
  table.define("cvt_f64_i32", [](i32 a) -> double { return a; });
  table.define("cvt_f64_u32", [](u32 a) -> double { return a; });
  table.define("cvt_f32_ubyte0", [](u32 a) -> float { return u8(a); });
  table.define("cvt_f32_ubyte1", [](u32 a) -> float { return u8(a >> 8); });
  table.define("cvt_f32_ubyte2", [](u32 a) -> float { return u8(a >> 16); });
  table.define("cvt_f32_ubyte3", [](u32 a) -> float { return u8(a >> 24); });

  table.define("cvt_i16_f16", [](f16 a) { return saturated<i16>(float(a)); });
  table.define("cvt_u16_f16", [](f16 a) { return saturated<u16>(float(a)); });
  table.define("cvt_i32_f32", [](float a) { return saturated<i32>(a); });
  table.define("cvt_u32_f32", [](float a) { return saturated<u32>(a); });
  table.define("cvt_i32_f64", [](double a) { return saturated<i32>(a); });
  table.define("cvt_u32_f64", [](double a) { return saturated<u32>(a); });
  table.define("cvt_flr_i32_f32 cvt_floor_i32_f32", [](float a) { return saturated<i32>(std::floor(a)); });
  table.define("cvt_rpi_i32_f32 cvt_nearest_i32_f32", [](float a) { return saturated<i32>(std::floor(a + 0.5)); });

  table.define("cvt_f16_f32", [](float a) -> f16 { return a; });
  table.define("cvt_f32_f16", [](f16 a) -> float { return a; });
  table.define("cvt_f32_f64", [](double a) -> float { return a; });
  table.define("cvt_f64_f32", [](float a) -> double { return a; });
  table.define("cvt_f32_bf16", [](u16 a) { return from_bfloat16(a); });
  table.define("pack_b32_f16", [](f16 a, f16 b) { return joined(bits_of(a), bits_of(b)); });
  table.define("cvt_pk_f16_f32", [](float a, float b) { return joined(bits_of(f16(a)), bits_of(f16(b))); });
  table.define("cvt_pk_bf16_f32", [](float a, float b) { return joined(to_bfloat16(a), to_bfloat16(b)); });
  table.define("cvt_pkrtz_f16_f32 cvt_pk_rtz_f16_f32",
               [](float a, float b) { return joined(half_toward_zero(a), half_toward_zero(b)); });
  define_fp8<4>(table, "fp8");
  define_fp8<5>(table, "bf8");
}

}  // namespace emulator
