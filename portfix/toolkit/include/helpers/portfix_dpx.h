#ifndef PORTFIX_DPX_H
#define PORTFIX_DPX_H

// CUDA's DPX functions, for dynamic programming, on any GPU and on the host. On NVIDIA each name is the
// plain intrinsic. The sums wrap round.
// It holds what this project uses, and portfix adds to it as needed.

#ifndef __HIP__

#pragma portfix macros

#else

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#pragma portfix macros portfix::dpx

namespace portfix {
namespace dpx {

#define PORTFIX_DPX_INLINE __host__ __device__ inline

// Each of these types says how one word holds its elements.
template <class T>
struct Whole {
  static PORTFIX_DPX_INLINE T sum(T a, T b) { return T(unsigned(a) + unsigned(b)); }
  static PORTFIX_DPX_INLINE T larger(T a, T b) { return a < b ? b : a; }
  static PORTFIX_DPX_INLINE T smaller(T a, T b) { return a < b ? a : b; }
};

template <class T>
struct Halves {
  static PORTFIX_DPX_INLINE unsigned pack(unsigned high, unsigned low) { return high << 16 | (low & 0xffffu); }
  static PORTFIX_DPX_INLINE unsigned sum(unsigned a, unsigned b) { return pack((a >> 16) + (b >> 16), a + b); }
  static PORTFIX_DPX_INLINE unsigned larger(unsigned a, unsigned b) {
    return pack(Whole<T>::larger(T(a >> 16), T(b >> 16)), Whole<T>::larger(T(a), T(b)));
  }
  static PORTFIX_DPX_INLINE unsigned smaller(unsigned a, unsigned b) {
    return pack(Whole<T>::smaller(T(a >> 16), T(b >> 16)), Whole<T>::smaller(T(a), T(b)));
  }
};

#define PORTFIX_DPX_PLAIN(verb, pick, type, T, Word)                                                 \
  PORTFIX_DPX_INLINE T vi##verb##3_##type(T a, T b, T c) { return Word::pick(Word::pick(a, b), c); } \
  PORTFIX_DPX_INLINE T viadd##verb##_##type(T a, T b, T c) { return Word::pick(Word::sum(a, b), c); }

// A result below zero becomes zero.
#define PORTFIX_DPX_RELU(verb, pick, type, T, Word)                                                     \
  PORTFIX_DPX_INLINE T vi##verb##_##type##_relu(T a, T b) { return Word::larger(Word::pick(a, b), 0); } \
  PORTFIX_DPX_INLINE T vi##verb##3_##type##_relu(T a, T b, T c) {                                       \
    return vi##verb##_##type##_relu(Word::pick(a, b), c);                                               \
  }                                                                                                     \
  PORTFIX_DPX_INLINE T viadd##verb##_##type##_relu(T a, T b, T c) {                                     \
    return vi##verb##_##type##_relu(Word::sum(a, b), c);                                                \
  }

// These also tell whether `a` won, as it does in a tie.
#define PORTFIX_DPX_WHOLE(verb, pick, type, T)                   \
  PORTFIX_DPX_PLAIN(verb, pick, type, T, Whole<T>)               \
  PORTFIX_DPX_INLINE T vib##verb##_##type(T a, T b, bool* won) { \
    const T result = Whole<T>::pick(a, b);                       \
    *won = result == a;                                          \
    return result;                                               \
  }
#define PORTFIX_DPX_HALVES(verb, pick, type, T)                                                           \
  PORTFIX_DPX_PLAIN(verb, pick, type, unsigned, Halves<T>)                                                \
  PORTFIX_DPX_INLINE unsigned vib##verb##_##type(unsigned a, unsigned b, bool* high_won, bool* low_won) { \
    const unsigned result = Halves<T>::pick(a, b);                                                        \
    *high_won = (result ^ a) >> 16 == 0;                                                                  \
    *low_won = (result ^ a) << 16 == 0;                                                                   \
    return result;                                                                                        \
  }

PORTFIX_DPX_WHOLE(max, larger, s32, int)
PORTFIX_DPX_WHOLE(max, larger, u32, unsigned)
PORTFIX_DPX_HALVES(max, larger, s16x2, short)
PORTFIX_DPX_HALVES(max, larger, u16x2, unsigned short)
PORTFIX_DPX_RELU(max, larger, s32, int, Whole<int>)
PORTFIX_DPX_RELU(max, larger, s16x2, unsigned, Halves<short>)

PORTFIX_DPX_WHOLE(min, smaller, s32, int)
PORTFIX_DPX_WHOLE(min, smaller, u32, unsigned)
PORTFIX_DPX_HALVES(min, smaller, s16x2, short)
PORTFIX_DPX_HALVES(min, smaller, u16x2, unsigned short)
PORTFIX_DPX_RELU(min, smaller, s32, int, Whole<int>)
PORTFIX_DPX_RELU(min, smaller, s16x2, unsigned, Halves<short>)

#undef PORTFIX_DPX_INLINE
#undef PORTFIX_DPX_PLAIN
#undef PORTFIX_DPX_RELU
#undef PORTFIX_DPX_WHOLE
#undef PORTFIX_DPX_HALVES

}  // namespace dpx
}  // namespace portfix

#endif
#endif
