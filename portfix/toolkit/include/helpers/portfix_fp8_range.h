#ifndef PORTFIX_FP8_RANGE_H
#define PORTFIX_FP8_RANGE_H
#ifdef __cplusplus

#if defined(__HIP__) || defined(__CUDACC__)
#define PORTFIX_FP8_FUNCTION __host__ __device__ inline
#else
#define PORTFIX_FP8_FUNCTION inline
#endif

extern "C++" {
namespace portfix {

// Every fp8 format rounds such a number to zero. HIP's conversion in software can give another result.
template <class Real>
PORTFIX_FP8_FUNCTION Real tiny_to_zero(Real x) {
  return x > Real(-1e-9) && x < Real(1e-9) ? x * 0 : x;
}

template <class Pair>
PORTFIX_FP8_FUNCTION Pair tiny_to_zero2(Pair pair) {
  pair.x = tiny_to_zero(pair.x);
  pair.y = tiny_to_zero(pair.y);
  return pair;
}

template <class Four>
PORTFIX_FP8_FUNCTION Four tiny_to_zero4(Four four) {
  four.z = tiny_to_zero(four.z);
  four.w = tiny_to_zero(four.w);
  return tiny_to_zero2(four);
}

}  // namespace portfix
}

#undef PORTFIX_FP8_FUNCTION
#endif
#endif
