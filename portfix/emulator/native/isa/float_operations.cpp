// Floating-point arithmetic. Where the hardware approximates, as for `rcp` and `exp`, the result here is the host's.
#include <algorithm>
#include <cmath>

#include "operations.h"

namespace emulator {
namespace {

// What a minimum or a maximum makes of a NaN and a number.
enum class Nan { wins_if_signaling, loses, wins };

template <class T>
struct Format {
  using Bits = std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>;
  using Wider = std::conditional_t<sizeof(T) == 8, double, float>;
  static constexpr int fraction_bits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
  static constexpr Bits sign = Bits(1) << (8 * sizeof(T) - 1), quiet = Bits(1) << (fraction_bits - 1);
  static constexpr Bits infinity = (sign - 1) & ~ones(fraction_bits), one = infinity >> 1 & infinity;

  static Bits bits(T a) { return __builtin_bit_cast(Bits, a); }
  static T real(Bits a) { return __builtin_bit_cast(T, a); }
  static bool is_nan(T a) { return Bits(bits(a) & ~sign) > infinity; }
  static bool is_signaling(T a) { return is_nan(a) && !(bits(a) & quiet); }
  // Orders numbers as integers, with -0 below +0.
  static Bits rank(T a) { return bits(a) & sign ? ~bits(a) : bits(a) | sign; }

  static T rounded(double value) {
    if constexpr (sizeof(T) == 2)
      return to_half(value);
    else
      return value;
  }

  static T quieted(T a) { return real(bits(a) | quiet); }

  template <Nan rule>
  static T pick(T a, T b, bool takes_a) {
    if (rule != Nan::loses && (is_signaling(a) || is_signaling(b))) return quieted(is_signaling(a) ? a : b);
    if (rule == Nan::wins && (is_nan(a) || is_nan(b))) return is_nan(a) ? a : b;
    if (rule == Nan::loses && is_nan(a) && is_nan(b)) return quieted(a);
    if (is_nan(a)) return b;
    return is_nan(b) || takes_a ? a : b;
  }

  // The bit that `v_cmp_class` tests.
  static u32 category(T a) {
    if (is_nan(a)) return is_signaling(a) ? 1 : 2;
    const Bits size = bits(a) & ~sign;
    int step = size >> fraction_bits ? 2 : 1;
    if (size == 0) step = 0;
    if (size == infinity) step = 3;
    return 1u << (bits(a) & sign ? 5 - step : 6 + step);
  }
};

// Of an angle in whole turns.
double sine(double turns) {
  const double near = turns - std::rint(turns), size = std::fabs(near);
  return turns == 0 ? turns : std::sin(2 * M_PI * (size > 0.25 ? std::copysign(0.5, near) - near : near));
}

template <class T, Nan rule>
void define_extremes(Operations& table, const std::string& least, const std::string& most, const std::string& end) {
  using F = Format<T>;
  static constexpr auto min = [](T a, T b) { return F::template pick<rule>(a, b, F::rank(a) < F::rank(b)); };
  static constexpr auto max = [](T a, T b) { return F::template pick<rule>(a, b, F::rank(a) > F::rank(b)); };
  table.define(least + end, min);
  table.define(most + end, max);
  if constexpr (sizeof(T) < 8) {
    table.define(least + "3" + end, [](T a, T b, T c) { return min(min(a, b), c); });
    table.define(most + "3" + end, [](T a, T b, T c) { return max(max(a, b), c); });
    table.define(most + least + end, [](T a, T b, T c) { return min(max(a, b), c); });
    table.define(least + most + end, [](T a, T b, T c) { return max(min(a, b), c); });
    if constexpr (rule != Nan::wins)
      table.define("med3" + end, [](T a, T b, T c) {
        const bool has_nan = F::is_nan(a) || F::is_nan(b) || F::is_nan(c);
        return has_nan ? min(min(a, b), c) : max(min(a, b), min(max(a, b), c));
      });
  }
}

template <class T>
void define_for(Operations& table, const char* suffix) {
  using F = Format<T>;
  using Wider = typename F::Wider;
  using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
  table.suffix = suffix;
  table.define("add_*", [](T a, T b) -> T { return a + b; });
  table.define("sub_*", [](T a, T b) -> T { return a - b; });
  table.define("subrev_*", [](T a, T b) -> T { return b - a; });
  table.define("mul_*", [](T a, T b) -> T { return a * b; });
  table.define("mad_* mac_* madak_* madmk_* mad_legacy_*", [](T a, T b, T c) -> T { return T(Wider(a) * b) + c; });
  table.define("fma_* fmac_* fmaak_* fmamk_* div_fmas_*", [](T a, T b, T c) -> T {
    if constexpr (sizeof(T) == 2)
      return to_half(double(float(a)) * float(b) + float(c));
    else
      return std::fma(a, b, c);
  });

  define_extremes<T, Nan::wins_if_signaling>(table, "min", "max", "_*");
  define_extremes<T, Nan::loses>(table, "min", "max", "_num_*");
  define_extremes<T, Nan::wins>(table, "minimum", "maximum", "_*");
  table.define("class_*", [](T a, u32 wanted) { return F::category(a) & wanted; });

  table.define("ceil_*", [](T a) -> T { return std::ceil(Wider(a)); });
  table.define("floor_*", [](T a) -> T { return std::floor(Wider(a)); });
  table.define("trunc_*", [](T a) -> T { return std::trunc(Wider(a)); });
  table.define("rndne_*", [](T a) -> T { return __builtin_elementwise_roundeven(Wider(a)); });
  table.define("fract_*", [](T a) -> T {
    const T part = Wider(a) - std::floor(Wider(a));
    return part == 1 ? F::real(F::one - 1) : part;
  });
  table.define("ldexp_*", [](T a, Exponent by) {
    return F::rounded(std::ldexp(double(Wider(a)), sizeof(T) == 8 ? by : std::clamp<int>(by, -400, 400)));
  });
  table.define("frexp_mant_*", [](T a) -> T {
    int exponent;
    return std::frexp(Wider(a), &exponent);
  });
  table.define(sizeof(T) == 2 ? "frexp_exp_i16_*" : "frexp_exp_i32_*", [](T a) -> Exponent {
    int exponent;
    std::frexp(Wider(a), &exponent);
    return std::isfinite(Wider(a)) ? exponent : 0;
  });

  table.define("rcp_* rcp_iflag_*", [](T a) -> T { return 1 / Wider(a); });
  table.define("sqrt_*", [](T a) -> T { return std::sqrt(Wider(a)); });
  table.define("rsq_*", [](T a) { return F::rounded(1 / std::sqrt(double(Wider(a)))); });
  table.define("exp_*", [](T a) -> T { return std::exp2(Wider(a)); });
  table.define("log_*", [](T a) -> T { return std::log2(Wider(a)); });
  table.define("sin_*", [](T a) { return F::rounded(sine(Wider(a))); });
  table.define("cos_*", [](T a) { return F::rounded(sine(0.25 - std::fabs(Wider(a) - std::rint(Wider(a))))); });

  // A compiler's sequence for a division ends in `div_fixup`, and gives the correctly rounded quotient. So that
  // instruction divides, and what the others compute does not matter.
  table.define("div_scale_*", [](T a, T, T) { return a; });
  table.define("div_fixup_*", [](T, T below, T above) -> T { return Wider(above) / Wider(below); });
}

// 53 bits of 2/pi, from where they matter to an angle of some size.
double piece_of_two_over_pi(double angle, u32 piece) {
  static constexpr u64 bits[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  const int exponent = bits_of(angle) >> 52 & 0x7ff, skipped = piece % 32 * 53 + std::max(0, exponent - 1077);
  const auto word = [](size_t at) { return at < std::size(bits) ? bits[at] : 0; };
  const unsigned __int128 window = (unsigned __int128)word(skipped / 64) << 64 | word(skipped / 64 + 1);
  return std::ldexp(double(u64(window << skipped % 64 >> 75)), -53 - skipped + (exponent >= 1968 ? 128 : 0));
}

double half_in(u32 pair, int index) { return float(from_bits<f16>(pair >> 16 * index)); }

double bfloat_dot(u32 a, u32 b) {
  return double(from_bfloat16(a)) * from_bfloat16(b) + double(from_bfloat16(a >> 16)) * from_bfloat16(b >> 16);
}

template <int a_exponent_bits, int b_exponent_bits>
void define_fp8_dot(Operations& table, const char* name) {
  table.define(name, [](u32 a, u32 b, float c) -> float {
    double sum = c;
    for (int at = 0; at < 32; at += 8) sum += from_fp8(a >> at, a_exponent_bits) * from_fp8(b >> at, b_exponent_bits);
    return sum;
  });
}

}  // namespace

void define_float_operations(Operations& table) {
  define_for<float>(table, "f32");
  define_for<double>(table, "f64");
  define_for<f16>(table, "f16");

  table.define("mul_legacy_f32 mul_dx9_zero_f32", [](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; });
  table.define("trig_preop_f64", [](double angle, u32 piece) { return piece_of_two_over_pi(angle, piece); });
  table.define("dot2_f32_f16 dot2c_f32_f16 dot2acc_f32_f16", [](u32 a, u32 b, float c) -> float {
    return half_in(a, 0) * half_in(b, 0) + half_in(a, 1) * half_in(b, 1) + c;
  });
  table.define("dot2_f32_bf16 dot2c_f32_bf16 dot2acc_f32_bf16",
               [](u32 a, u32 b, float c) -> float { return bfloat_dot(a, b) + c; });
  define_fp8_dot<4, 4>(table, "dot4_f32_fp8_fp8");
  define_fp8_dot<4, 5>(table, "dot4_f32_fp8_bf8");
  define_fp8_dot<5, 4>(table, "dot4_f32_bf8_fp8");
  define_fp8_dot<5, 5>(table, "dot4_f32_bf8_bf8");
}

}  // namespace emulator
