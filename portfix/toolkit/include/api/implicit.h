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

#include "shared/host_math.inc"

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
