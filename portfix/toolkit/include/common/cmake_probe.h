// CMake knows a CUDA compiler by these macros. In a tree that is compiled as HIP, only its own probes see them.
#pragma once
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_BUILD__ 0
