// What nvcc shows every CUDA source. ROCm's own headers see none of it: enter.h and leave.h stand round them.
#pragma once

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ PORTFIX_CUDA_MAJOR
#define __CUDACC_VER_MINOR__ PORTFIX_CUDA_MINOR
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_API_VER_MAJOR__ PORTFIX_CUDA_MAJOR
#define __CUDA_API_VER_MINOR__ PORTFIX_CUDA_MINOR
// Where no command line of nvcc's has said otherwise, these are on, as they always are for clang.
#ifndef PORTFIX_HAS_OPTIONS
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#endif
// A plain number, since projects paste it into names.
#define PORTFIX_TIMES_TEN(number) PORTFIX_WITH_A_ZERO(number)
#define PORTFIX_WITH_A_ZERO(number) number##0
#define __CUDA_ARCH_LIST__ PORTFIX_TIMES_TEN(PORTFIX_CAPABILITY)
#ifdef __HIP_DEVICE_COMPILE__
#define __CUDA_ARCH__ PORTFIX_TIMES_TEN(PORTFIX_CAPABILITY)
#define CUDA_DOUBLE_MATH_FUNCTIONS 1
#ifdef PORTFIX_GPU_SPECIFIC
#define __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH__
#endif
#ifdef PORTFIX_FAMILY_SPECIFIC
#define __CUDA_ARCH_FAMILY_SPECIFIC__ __CUDA_ARCH__
#endif
#endif
#ifdef __CLANG_RDC__
#define __CUDACC_RDC__ 1
#endif

// HIP's macro trips over the commas of template arguments, and takes the blocks on a multiprocessor for waves.
namespace portfix {
template <class... Hints>
constexpr unsigned most_threads(unsigned threads, Hints...) {
  return threads ? threads : 1024;  // To nvcc, 0 is no bound.
}
}  // namespace portfix
#undef __launch_bounds__
// A kernel has no tail calls. That attribute only tells nvcc/block_limits.py that it has a limit of its own.
#define __launch_bounds__(...) \
  __attribute__((amdgpu_flat_work_group_size(1, ::portfix::most_threads(__VA_ARGS__)), disable_tail_calls))
// It limits NVIDIA's registers, and changes no result.
#define __maxnreg__(...) __attribute__((disable_tail_calls))

// clang's lambdas are callable from both sides wherever they are valid there, and need none of nvcc's placeholders.
namespace portfix {
constexpr bool starts_with(const char* text, const char* start) {
  return !*start || (*text == *start && starts_with(text + 1, start + 1));
}
constexpr bool is_about_a_lambda(const char* function) {
  return *function == '=' ? starts_with(function, "= (lambda at ") : is_about_a_lambda(function + 1);
}
template <class T>
constexpr bool is_lambda() {
  return is_about_a_lambda(__PRETTY_FUNCTION__);
}
}  // namespace portfix
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) (::portfix::is_lambda<__VA_ARGS__>())

// A tree may have this helper from `portfix apply`. It is left out, and the tree gets what it gives on NVIDIA.
#define PORTFIX_WAVE_SIZE_H
#define PORTFIX_WAVE_SIZE 32

// The stand-in renames with this what a project defines and HIP has too. ROCm's headers go on meaning HIP's.
#define PORTFIX_OWN(name) PORTFIX_OWN_UNLESS(PORTFIX_IN_ROCM_HEADER, name)
#define PORTFIX_OWN_UNLESS(in_rocm, name) PORTFIX_OWN_PICK(in_rocm, name)
#define PORTFIX_OWN_PICK(in_rocm, name) PORTFIX_OWN_IF_##in_rocm(name)
#define PORTFIX_OWN_IF_(name) name
#define PORTFIX_OWN_IF_PORTFIX_IN_ROCM_HEADER(name) portfix_own_##name

// HIP's headers leave these behind, and CUDA code may use the names.
#undef GENERIC_GRID_LAUNCH
#undef GETREG_IMMED
#undef HW_ID
#undef MASK1
#undef MASK2

#define __device_builtin__
#define __cudart_builtin__

#ifdef __x86_64__
// clang has it built in, and GCC has not, so projects define their own. A template gives way to those.
#define __rdtsc portfix_rdtsc
template <class = void>
unsigned long long __rdtsc() {
  return __builtin_ia32_rdtsc();
}
#endif
