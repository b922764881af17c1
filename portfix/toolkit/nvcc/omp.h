// CUDA sources read GCC's omp.h, as they do under nvcc. LLVM's has other sizes for the types of locks.
#ifdef __HIP__
#define __malloc__(...) __malloc__  // GCC names the function that frees, which older clang cannot read.
#include PORTFIX_OMP_H_OF_GCC
#undef __malloc__
#else
#include_next <omp.h>
#endif
