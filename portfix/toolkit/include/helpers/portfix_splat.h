#ifndef PORTFIX_SPLAT_H
#define PORTFIX_SPLAT_H
#ifdef __cplusplus

#if defined(__HIP__) || defined(__CUDACC__)
#define PORTFIX_SPLAT_FUNCTION __host__ __device__ constexpr
#else
#define PORTFIX_SPLAT_FUNCTION constexpr
#endif

// A vector with one value in every component.
extern "C++" {
namespace portfix {

template <class Vector>
PORTFIX_SPLAT_FUNCTION Vector splat2(decltype(Vector::x) value) {
  return Vector{value, value};
}

template <class Vector>
PORTFIX_SPLAT_FUNCTION Vector splat3(decltype(Vector::x) value) {
  return Vector{value, value, value};
}

template <class Vector>
PORTFIX_SPLAT_FUNCTION Vector splat4(decltype(Vector::x) value) {
  return Vector{value, value, value, value};
}

}  // namespace portfix
}

#undef PORTFIX_SPLAT_FUNCTION
#endif
#endif
