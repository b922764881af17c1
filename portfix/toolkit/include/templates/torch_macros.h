// Gives PyTorch's macros the logical warp, however the tree is built.
#pragma GCC system_header

// With `__CUDA_ARCH__`, PyTorch declares a function as only nvcc takes it.
#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
#include "${folder}/show_hip.h"
#include_next <${header}>
#include "${folder}/hide_hip.h"
#pragma pop_macro("__CUDA_ARCH__")

#if defined(__HIP__) && __has_include(<cuda_bf16.h>)
#include <cuda_bf16.h>  // PyTorch brings it only on NVIDIA.
#endif

#undef C10_WARP_SIZE
#undef C10_WARP_SIZE_LOWER_BOUND
#undef C10_WARP_SIZE_UPPER_BOUND
#define C10_WARP_SIZE 32
#define C10_WARP_SIZE_LOWER_BOUND 32
#define C10_WARP_SIZE_UPPER_BOUND 32
