// What nvcc gives every file. A paragraph supplies the names before its colon. As templates, the host's
// functions give way to those of a project, of Thrust or of a new C library.

// min, max: on the host HIP has them only for int, and cuts any other number down to that.
template <class A, class B, class T = decltype(A() + B())>
__host__ inline typename std::enable_if<std::is_arithmetic<A>::value && std::is_arithmetic<B>::value, T>::type min(
    A a, B b) {
  return T(b) < T(a) || a != a ? T(b) : T(a);
}
template <class A, class B, class T = decltype(A() + B())>
__host__ inline typename std::enable_if<std::is_arithmetic<A>::value && std::is_arithmetic<B>::value, T>::type max(
    A a, B b) {
  return T(a) < T(b) || a != a ? T(b) : T(a);
}

// isfinite, isinf, isnan, signbit: on the host they are only in namespace std, unless <math.h> was included.
#include <math.h>

// __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__: undefined they would read as 0, and select code for the oldest CUDA.
#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ PORTFIX_CUDA_MAJOR
#define __CUDACC_VER_MINOR__ PORTFIX_CUDA_MINOR
#endif

// __builtin_align__: nvcc's other spelling of __align__.
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))

// __grid_constant__: it only spares NVIDIA a copy of a constant parameter.
#define __grid_constant__

// rsqrt, rsqrtf: CUDA has them on the host too.
template <class = void>
__host__ double rsqrt(double x) {
  return 1 / std::sqrt(x);
}
template <class = void>
__host__ float rsqrtf(float x) {
  return 1 / std::sqrt(x);
}

// rcbrt, rcbrtf: CUDA has them on the host too.
template <class = void>
__host__ double rcbrt(double x) {
  return 1 / std::cbrt(x);
}
template <class = void>
__host__ float rcbrtf(float x) {
  return 1 / std::cbrt(double(x));
}

// normcdf, normcdff: CUDA has them on the host too.
template <class = void>
__host__ double normcdf(double x) {
  return std::erfc(x * -0.70710678118654752440L) / 2;
}
template <class = void>
__host__ float normcdff(float x) {
  return normcdf(double(x));
}

// erfinv, erfinvf, erfcinv, erfcinvf, normcdfinv, normcdfinvf: CUDA has them on the host too. Bisection is slow
// and sure.
__host__ inline double portfix_erfinv(double x, double one_less_x) {
  if (!(x >= 0 && one_less_x >= 0)) return __builtin_nan("");
  if (x == 0 || one_less_x == 0) return x == 0 ? x : __builtin_inf();
  double low = 0, high = x < 0.5 ? x : 28;
  for (int step = 0; step < 64; ++step) {
    double middle = (low + high) / 2;
    const bool is_below = x < 0.5 ? std::erf(middle) < x : std::erfc(middle) > one_less_x;
    if (is_below) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return high;
}
template <class = void>
__host__ double erfinv(double x) {
  return std::copysign(portfix_erfinv(std::fabs(x), 1 - std::fabs(x)), x);
}
template <class = void>
__host__ double erfcinv(double x) {
  return x > 1 ? -portfix_erfinv(x - 1, 2 - x) : portfix_erfinv(1 - x, x);
}
template <class = void>
__host__ double normcdfinv(double p) {
  return -1.41421356237309504880 * erfcinv(2 * p);
}
template <class = void>
__host__ float erfinvf(float x) {
  return erfinv(double(x));
}
template <class = void>
__host__ float erfcinvf(float x) {
  return erfcinv(double(x));
}
template <class = void>
__host__ float normcdfinvf(float p) {
  return normcdfinv(double(p));
}

// sinpi, sinpif, cospi, cospif, sincospi, sincospif: CUDA has them on the host too.
template <class = void>
__host__ double sinpi(double x) {
  double whole = std::nearbyint(x);
  return (std::fmod(whole, 2) != 0 ? -1 : 1) * std::sin(3.14159265358979323846L * (x - whole));
}
template <class = void>
__host__ double cospi(double x) {
  double whole = std::nearbyint(x);
  return (std::fmod(whole, 2) != 0 ? -1 : 1) * std::sin(3.14159265358979323846L * (0.5L - std::fabs(x - whole)));
}
template <class = void>
__host__ float sinpif(float x) {
  return sinpi(double(x));
}
template <class = void>
__host__ float cospif(float x) {
  return cospi(double(x));
}
template <class = void>
__host__ void sincospi(double x, double* sine, double* cosine) {
  *sine = sinpi(x);
  *cosine = cospi(x);
}
template <class = void>
__host__ void sincospif(float x, float* sine, float* cosine) {
  *sine = sinpif(x);
  *cosine = cospif(x);
}

// surf1Dwrite, surf2Dwrite, surf3Dwrite, surf2DLayeredwrite: HIP's take no boundary mode, and its reads ignore theirs.
template <class T, class Surface>
__device__ void surf1Dwrite(T data, Surface to, int x, hipSurfaceBoundaryMode) {
  surf1Dwrite(data, to, x);
}
template <class T, class Surface>
__device__ void surf2Dwrite(T data, Surface to, int x, int y, hipSurfaceBoundaryMode) {
  surf2Dwrite(data, to, x, y);
}
template <class T, class Surface>
__device__ void surf3Dwrite(T data, Surface to, int x, int y, int z, hipSurfaceBoundaryMode) {
  surf3Dwrite(data, to, x, y, z);
}
template <class T, class Surface>
__device__ void surf2DLayeredwrite(T data, Surface to, int x, int y, int layer, hipSurfaceBoundaryMode) {
  surf2DLayeredwrite(data, to, x, y, layer);
}
