// CUDA's half. It takes the place of HIP's, which rounds otherwise and changes from release to release.
#ifndef HIP_INCLUDE_HIP_HIP_FP16_H
#define HIP_INCLUDE_HIP_HIP_FP16_H
#ifdef __cplusplus
extern "C++" {
#include "formats.h"

#define PORTFIX_ONE __half
#define PORTFIX_TWO __half2
#define PORTFIX_RAW __half_raw
#define PORTFIX_RAW_TWO __half2_raw
#define PORTFIX_NAMED(before, after) before##half##after
#define PORTFIX_EITHER(for_half, for_bfloat16) for_half
#define PORTFIX_DOUBLED __half2half2
#define PORTFIX_FORMAT portfix::formats::HalfFormat
#ifdef __HIP_DEVICE_COMPILE__
#define PORTFIX_IS_NATIVE
#endif
#define PORTFIX_OTHER __nv_bfloat16
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define PORTFIX_CONVERTS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define PORTFIX_HAS_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define PORTFIX_HAS_PAIR_OPERATORS
#endif
#include "small_float.h"

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
}

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#endif
#endif
