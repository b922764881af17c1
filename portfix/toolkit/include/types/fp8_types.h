// fp8 in CUDA's two formats.
#pragma once
#ifdef __cplusplus
extern "C++" {

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

#define PORTFIX_FUNCTION __host__ __device__ inline
namespace portfix {
namespace formats {
PORTFIX_FUNCTION float to_odd_float(__half_raw x) { return HalfFormat::widen(x.x); }
PORTFIX_FUNCTION float to_odd_float(__half x) { return __half2float(x); }
PORTFIX_FUNCTION float to_odd_float(__nv_bfloat16_raw x) { return BfloatFormat::widen(x.x); }
PORTFIX_FUNCTION float to_odd_float(__nv_bfloat16 x) { return __bfloat162float(x); }
template <class T>
PORTFIX_FUNCTION unsigned to_fp8(T x, __nv_fp8_interpretation_t format, bool saturates = true) {
  if (format == __NV_E4M3) return E4M3Format::narrow(to_odd_float(x), saturates);
  return E5M2Format::narrow(to_odd_float(x), saturates);
}
// A double's NaN keeps its sign.
PORTFIX_FUNCTION unsigned to_fp8(double x, __nv_fp8_interpretation_t format, bool saturates = true) {
  if (!is_nan(x)) return to_fp8(to_odd_float(x), format, saturates);
  const unsigned sign = same_bits<unsigned long long>(x) >> 63 << 7;
  return sign | (format == __NV_E5M2 ? 0x7e : 0x7f);
}
template <class Pair>
PORTFIX_FUNCTION unsigned to_fp8x2(Pair pair, __nv_fp8_interpretation_t format) {
  return to_fp8(pair.x, format) | to_fp8(pair.y, format) << 8;
}
PORTFIX_FUNCTION float from_fp8(unsigned x, __nv_fp8_interpretation_t format) {
  return format == __NV_E4M3 ? E4M3Format::widen(x) : E5M2Format::widen(x);
}
}  // namespace formats
}  // namespace portfix

#define PORTFIX_TO_FP8(word, One, Two)                                                                      \
  PORTFIX_FUNCTION __nv_fp8_storage_t __nv_cvt_##word##_to_fp8(One x, __nv_saturation_t saturation,         \
                                                               __nv_fp8_interpretation_t format) {          \
    return portfix::formats::to_fp8(x, format, saturation == __NV_SATFINITE);                               \
  }                                                                                                         \
  PORTFIX_FUNCTION __nv_fp8x2_storage_t __nv_cvt_##word##2_to_fp8x2(Two pair, __nv_saturation_t saturation, \
                                                                    __nv_fp8_interpretation_t format) {     \
    return __nv_cvt_##word##_to_fp8({pair.x}, saturation, format) |                                         \
           __nv_cvt_##word##_to_fp8({pair.y}, saturation, format) << 8;                                     \
  }
#pragma GCC diagnostic push
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbraced-scalar-init"
#endif
PORTFIX_TO_FP8(float, float, float2)
PORTFIX_TO_FP8(double, double, double2)
PORTFIX_TO_FP8(halfraw, __half_raw, __half2_raw)
PORTFIX_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw)
#pragma GCC diagnostic pop
PORTFIX_FUNCTION __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  return __float2half(portfix::formats::from_fp8(x, format));
}
PORTFIX_FUNCTION __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(x, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

#define PORTFIX_FP8(word, format)                                                                             \
  struct __nv_fp8_##word {                                                                                    \
    __nv_fp8_storage_t __x;                                                                                   \
    __nv_fp8_##word() = default;                                                                              \
    template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value || sizeof(T) == 2>::type> \
    PORTFIX_FUNCTION explicit __nv_fp8_##word(T value) : __x(portfix::formats::to_fp8(value, format)) {}      \
    PORTFIX_FUNCTION explicit operator float() const { return portfix::formats::from_fp8(__x, format); }      \
    PORTFIX_FUNCTION explicit operator double() const { return float(*this); }                                \
    PORTFIX_FUNCTION explicit operator __half() const { return __float2half(float(*this)); }                  \
    PORTFIX_FUNCTION explicit operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); }       \
    PORTFIX_FUNCTION explicit operator bool() const { return __x & 0x7f; }                                    \
    template <class T, class = typename std::enable_if<std::is_integral<T>::value>::type>                     \
    PORTFIX_FUNCTION explicit operator T() const {                                                            \
      return portfix::formats::to_integer<T>(float(*this), portfix::formats::to_zero);                        \
    }                                                                                                         \
  };                                                                                                          \
  struct __nv_fp8x2_##word {                                                                                  \
    __nv_fp8x2_storage_t __x;                                                                                 \
    __nv_fp8x2_##word() = default;                                                                            \
    template <class Pair, class = decltype(Pair().y)>                                                         \
    PORTFIX_FUNCTION explicit __nv_fp8x2_##word(Pair pair) : __x(portfix::formats::to_fp8x2(pair, format)) {} \
    PORTFIX_FUNCTION explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }    \
    PORTFIX_FUNCTION explicit operator float2() const {                                                       \
      return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format));                                         \
    }                                                                                                         \
  };                                                                                                          \
  struct __nv_fp8x4_##word {                                                                                  \
    __nv_fp8x4_storage_t __x;                                                                                 \
    __nv_fp8x4_##word() = default;                                                                            \
    template <class Low, class High>                                                                          \
    PORTFIX_FUNCTION explicit __nv_fp8x4_##word(Low low, High high)                                           \
        : __x(portfix::formats::to_fp8x2(low, format) | portfix::formats::to_fp8x2(high, format) << 16) {}    \
    template <class Four, class = decltype(Four().w)>                                                         \
    PORTFIX_FUNCTION explicit __nv_fp8x4_##word(Four all)                                                     \
        : __nv_fp8x4_##word(all, HIP_vector_type<decltype(all.w), 2>{all.z, all.w}) {}                        \
    PORTFIX_FUNCTION explicit operator float4() const {                                                       \
      using portfix::formats::from_fp8;                                                                       \
      return {from_fp8(__x, format), from_fp8(__x >> 8, format), from_fp8(__x >> 16, format),                 \
              from_fp8(__x >> 24, format)};                                                                   \
    }                                                                                                         \
  };
PORTFIX_FP8(e4m3, __NV_E4M3)
PORTFIX_FP8(e5m2, __NV_E5M2)
#undef PORTFIX_FP8
#undef PORTFIX_TO_FP8
#undef PORTFIX_FUNCTION
}
#endif
