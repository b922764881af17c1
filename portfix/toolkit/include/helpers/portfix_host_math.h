#ifndef PORTFIX_HOST_MATH_H
#define PORTFIX_HOST_MATH_H

// CUDA has these functions on the host too, and HIP only on the device. Each macro is the plain function.
// It holds what this project uses, and portfix adds to it as needed.

// A toolkit that stands in for nvcc has them already.
#if defined(__HIP__) && !defined(__HIPCC_RTC__) && !defined(__CUDACC_VER_MAJOR__)
#include <cmath>
extern "C++" {

#include "shared/host_math.inc"
}
#endif

#define PORTFIX_HOST_RSQRT rsqrt
#define PORTFIX_HOST_RSQRTF rsqrtf
#define PORTFIX_HOST_RCBRT rcbrt
#define PORTFIX_HOST_RCBRTF rcbrtf
#define PORTFIX_HOST_NORMCDF normcdf
#define PORTFIX_HOST_NORMCDFF normcdff
#define PORTFIX_HOST_ERFINV erfinv
#define PORTFIX_HOST_ERFINVF erfinvf
#define PORTFIX_HOST_ERFCINV erfcinv
#define PORTFIX_HOST_ERFCINVF erfcinvf
#define PORTFIX_HOST_NORMCDFINV normcdfinv
#define PORTFIX_HOST_NORMCDFINVF normcdfinvf
#define PORTFIX_HOST_SINPI sinpi
#define PORTFIX_HOST_SINPIF sinpif
#define PORTFIX_HOST_COSPI cospi
#define PORTFIX_HOST_COSPIF cospif
#define PORTFIX_HOST_SINCOSPI sincospi
#define PORTFIX_HOST_SINCOSPIF sincospif

#endif
