// The runtime's calls that differ from HIP's of the same meaning.
#pragma once
#include "code_libraries.h"
#include "copying.h"
#include "launch_attributes.h"
#include "occupancy.h"
#include "properties.h"

// HIP's clocks have been defined with before.h's meaning of these.
#undef __builtin_readcyclecounter
#undef __builtin_amdgcn_s_memtime

#ifndef __cplusplus
// C would get HIP's own textures, which the toolkit's kernels cannot read.
#define PORTFIX_NEEDS_CPP \
  _Pragma("GCC error \"on AMD, textures and surfaces can only be made in C++ and CUDA sources\"")
#undef cudaCreateTextureObject
#undef cudaCreateSurfaceObject
#define cudaCreateTextureObject PORTFIX_NEEDS_CPP hipCreateTextureObject
#define cudaCreateSurfaceObject PORTFIX_NEEDS_CPP hipCreateSurfaceObject
#endif
