// The CUDA and the GPU that the toolkit claims to be. PORTFIX_CUDA_VERSION and PORTFIX_CAPABILITY choose others.
#pragma once
#if defined(__NVCC__) && defined(__CUDACC__) && !defined(__HIP__)
#error "This folder is for the HIP build. Take it off nvcc's include path."
#endif
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include "struct_names.h"
#if __has_include(<portfix_settings.h>)
#include <portfix_settings.h>
#else
#define PORTFIX_CUDA_MAJOR 12
#define PORTFIX_CUDA_MINOR 4
#endif
// The stand-in for nvcc derives it from -arch and -gencode.
#ifndef PORTFIX_CAPABILITY
#define PORTFIX_CAPABILITY 80
#endif
// Where NVRTC finds the stand-in for nvcc. Without one, only the environment can say.
#ifndef PORTFIX_TOOLKIT_FOR_THE_SHELL
#define PORTFIX_TOOLKIT_FOR_THE_SHELL "false "
#endif
// Where `clock64` goes by the GPU's steady counter, it counts this many cycles for each of its ticks.
#define PORTFIX_CYCLES_IN_A_TICK 20
#define PORTFIX_CUDA_VERSION_NUMBER (PORTFIX_CUDA_MAJOR * 1000 + PORTFIX_CUDA_MINOR * 10)

#ifdef __HIP__
#pragma clang diagnostic ignored "-Wunknown-warning-option"
// nvcc accepts all this, at most with a warning.
#pragma clang diagnostic ignored "-Wregister"
#pragma clang diagnostic ignored "-Wstrict-primary-template-shadow"
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#pragma clang diagnostic ignored "-Wdynamic-exception-spec"
#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"
// HIP's status type is [[nodiscard]], and CUDA's is not.
#pragma clang diagnostic ignored "-Wunused-result"
#pragma clang diagnostic ignored "-Wunused-value"
#endif
