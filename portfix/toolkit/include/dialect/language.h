// What nvcc shows every CUDA source. ROCm's own headers see none of it: enter.h and leave.h stand round them.
#pragma once

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ PORTFIX_CUDA_MAJOR
#define __CUDACC_VER_MINOR__ PORTFIX_CUDA_MINOR
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDA_ARCH_LIST__ (PORTFIX_CAPABILITY * 10)
#ifdef __HIP_DEVICE_COMPILE__
#define __CUDA_ARCH__ (PORTFIX_CAPABILITY * 10)
#endif
#ifdef __CLANG_RDC__
#define __CUDACC_RDC__ 1
#endif

// HIP's macro trips over the commas of template arguments, and takes the blocks on a multiprocessor for waves.
namespace portfix {
template <class... Hints> constexpr unsigned most_threads(unsigned threads, Hints...) { return threads; }
}
#undef __launch_bounds__
#define __launch_bounds__(...) __attribute__((amdgpu_flat_work_group_size(1, ::portfix::most_threads(__VA_ARGS__))))

#define __device_builtin__
#define __cudart_builtin__

#ifdef __x86_64__
// clang has it built in, and GCC has not, so projects define their own. A template gives way to those.
#define __rdtsc portfix_rdtsc
template <class = void> unsigned long long __rdtsc() { return __builtin_ia32_rdtsc(); }
#endif
