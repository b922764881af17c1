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

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++17-extensions"
#pragma clang diagnostic ignored "-Wgnu-string-literal-operator-template"
#define PORTFIX_INSTRUCTION template <class F> __device__ __forceinline__
#define PORTFIX_HAS(word) known<F::has(#word)>

extern "C++" {
namespace portfix {
namespace ptx {

#include "formats.inc"
#include "rounding.inc"
#include "matrix.inc"
#include "asm/registers.inc"
#include "asm/bits.inc"
#include "asm/reals.inc"
#include "asm/arithmetic.inc"
#include "asm/conversion.inc"
#include "asm/video.inc"
#include "asm/memory.inc"
#include "asm/tensor_cores.inc"

}  // namespace ptx
}  // namespace portfix

template <class Letter, Letter... letters> constexpr portfix::ptx::Form<letters...> operator""_ptx() { return {}; }
}

#undef PORTFIX_INSTRUCTION
#undef PORTFIX_HAS
#pragma clang diagnostic pop
#endif
#endif
