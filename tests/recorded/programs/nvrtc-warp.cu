// build: nvcc -arch=sm_80 -lnvrtc -lcuda nvrtc-warp.cu -o prog
// A kernel that is compiled at run time uses warpSize and __CUDA_ARCH__.
#include "arrays.h"
#include <cuda.h>
#include <nvrtc.h>
#include <cstdlib>
const char* text =
    "extern \"C\" __global__ void k(int* o) { if (threadIdx.x % warpSize == 0) atomicAdd(o, 1);\n#if __CUDA_ARCH__ >= "
    "600\n o[1] = 1;\n#endif\n }";
int main() {
  int* o = zeros<int>(2);
  nvrtcProgram p;
  nvrtcCreateProgram(&p, text, "k.cu", 0, 0, 0);
  const char* option = getenv("RTC_OPTION");
  if (nvrtcCompileProgram(p, !!option, &option)) return puts("no compile"), 1;
  size_t n;
  nvrtcGetPTXSize(p, &n);
  std::vector<char> code(n);
  nvrtcGetPTX(p, code.data());
  CUmodule m;
  CUfunction f;
  if (cuModuleLoadData(&m, code.data()) || cuModuleGetFunction(&f, m, "k")) return puts("no load"), 1;
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, 0);
  void* a[] = {&o};
  cuLaunchKernel(f, 1, 1, 1, 4 * prop.warpSize, 1, 1, 0, 0, a, 0);
  show("warps, guarded", o, 2);
}
