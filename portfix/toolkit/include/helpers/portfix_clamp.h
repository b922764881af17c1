#ifndef PORTFIX_CLAMP_H
#define PORTFIX_CLAMP_H
#ifdef __cplusplus

#if defined(__HIP__) || defined(__CUDACC__)
#define PORTFIX_CLAMP_FUNCTION __host__ __device__ constexpr
#else
#define PORTFIX_CLAMP_FUNCTION constexpr
#endif

// std::clamp without libstdc++'s assertion, which calls a host function. A NaN passes through.
extern "C++" {
namespace portfix {

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class T>
PORTFIX_CLAMP_FUNCTION const T& clamp(const T& value, const T& low, const T& high) {
  return value < low ? low : high < value ? high : value;
}

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class T, class Less>
PORTFIX_CLAMP_FUNCTION const T& clamp(const T& value, const T& low, const T& high, Less less) {
  return less(value, low) ? low : less(high, value) ? high : value;
}

}  // namespace portfix
}

#undef PORTFIX_CLAMP_FUNCTION
#endif
#endif
