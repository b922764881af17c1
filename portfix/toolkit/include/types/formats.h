// Numbers as bits: half, bfloat16 and fp8, and conversions that round and saturate as NVIDIA's do.
#pragma once
#include <type_traits>

namespace portfix {
namespace formats {
#include "shared/formats.inc"
#include "shared/integer_conversions.inc"
#include "shared/half_arithmetic.inc"
#include "shared/fp8_formats.inc"
#ifdef __HIP__
#include "shared/short_atomics.inc"
#endif
}  // namespace formats
}  // namespace portfix
