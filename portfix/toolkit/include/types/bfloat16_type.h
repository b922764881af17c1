// CUDA's bfloat16. It takes the place of HIP's, which lacks many functions and compares pairs wrongly.
#ifndef HIP_INCLUDE_HIP_HIP_BF16_H
#define HIP_INCLUDE_HIP_HIP_BF16_H
#ifdef __cplusplus
extern "C++" {
#include "formats.h"

#define PORTFIX_ONE __nv_bfloat16
#define PORTFIX_TWO __nv_bfloat162
#define PORTFIX_RAW __nv_bfloat16_raw
#define PORTFIX_RAW_TWO __nv_bfloat162_raw
#define PORTFIX_NAMED(before, after) before##bfloat16##after
#define PORTFIX_EITHER(for_half, for_bfloat16) for_bfloat16
#define PORTFIX_DOUBLED __bfloat162bfloat162
#define PORTFIX_FORMAT portfix::formats::BfloatFormat
#define PORTFIX_OTHER __half
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define PORTFIX_CONVERTS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define PORTFIX_HAS_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define PORTFIX_HAS_PAIR_OPERATORS
#endif
#include "small_float.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
}

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#endif
#endif
