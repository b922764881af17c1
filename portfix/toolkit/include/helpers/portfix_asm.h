#ifndef PORTFIX_ASM_H
#define PORTFIX_ASM_H

// PTX instructions in C++, for AMD. NVIDIA keeps the asm statement that stands beside each use.
// Each function takes the modifiers and then the sources. Its name is the instruction's with an underscore, since
// projects have macros such as `min` and `addc`.
// It holds what this project uses, and portfix adds to it as needed.
#ifdef __HIP__

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

// Some copies of libcu++ define this as `__half`.
#pragma push_macro("_Float16")
#undef _Float16
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++17-extensions"
#pragma clang diagnostic ignored "-Wgnu-string-literal-operator-template"
#define PORTFIX_INSTRUCTION \
  template <class F>        \
  __device__ __forceinline__
#define PORTFIX_HAS(word) known<F::has(#word)>
// For a piece of PTX that a macro may leave empty.
#define PORTFIX_AS_TEXT(...) "" __VA_ARGS__
// For a "C" operand. The test for a constant lets clang read an array that is only `const`.
#define PORTFIX_HAS_TEXT(operand, text) \
  (__builtin_constant_p(__builtin_strcmp(operand, text)) ? __builtin_strcmp(operand, text) == 0 : false)

extern "C++" {
namespace portfix {
namespace ptx {

#include "shared/formats.inc"
#include "shared/integer_conversions.inc"
#include "shared/half_arithmetic.inc"
#include "shared/fp8_formats.inc"
#include "shared/short_atomics.inc"
#include "shared/rounding.inc"
#include "shared/matrix.inc"
#include "shared/fragment_layout.inc"
#include "ptx/registers.inc"
#include "ptx/bits.inc"
#include "ptx/reals.inc"
#include "ptx/arithmetic.inc"
#include "ptx/comparison.inc"
#include "ptx/conversion.inc"
#include "ptx/video.inc"
#include "ptx/memory.inc"
#include "ptx/barriers.inc"
#include "ptx/tensor_cores.inc"
#include "ptx/sparse_products.inc"
#include "ptx/matrix_moves.inc"
#include "ptx/fragments.inc"
#include "ptx/images.inc"

}  // namespace ptx
}  // namespace portfix

template <class Letter, Letter... letters>
constexpr portfix::ptx::Form<letters...> operator""_ptx() {
  return {};
}
}

#undef PORTFIX_INSTRUCTION
#undef PORTFIX_HAS
#pragma clang diagnostic pop
#pragma pop_macro("_Float16")
#endif
#endif
