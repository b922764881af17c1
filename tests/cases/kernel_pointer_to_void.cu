#ifdef __HIP__
#include <hip/hip_runtime.h>
#define cudaFuncAttributes hipFuncAttributes
#define cudaFuncCachePreferL1 hipFuncCachePreferL1
#define cudaFuncGetAttributes hipFuncGetAttributes
#define cudaFuncSetCacheConfig hipFuncSetCacheConfig
#define cudaLaunchKernel hipLaunchKernel
#define cudaOccupancyMaxActiveBlocksPerMultiprocessor hipOccupancyMaxActiveBlocksPerMultiprocessor
#endif
#define gpuFuncSetCacheConfig cudaFuncSetCacheConfig
#define L1 cudaFuncCachePreferL1
#define PREFER(f) cudaFuncSetCacheConfig(f, L1)  // reported
#define PREFER_CAST(f) cudaFuncSetCacheConfig(f, L1)
#define CHOSEN tiled<float, 4>

__global__ void plain(int*) {}
template <class T, int N> __global__ void tiled(T*) {}
namespace ops { __global__ void inner(int*) {} }
typedef void (*Kernel)(int*);
using Signature = void(int*);
struct Plan { Kernel kernel; const void* erased; };
Kernel pick() { return plain; }

template <class K> int generic(K kernel) { return cudaFuncSetCacheConfig(kernel, L1); }  // reported
template <auto K> int by_value() { return cudaFuncSetCacheConfig(K, L1); }  // reported

int all(bool wide, Kernel given, Signature* typed, void (*raw)(int*), Plan plan, const void* erased, void** args) {
  cudaFuncAttributes attributes;
  auto local = tiled<int, 2>;
  auto hidden = (const void*)plain;
  Kernel table[] = {plain, ops::inner};
  decltype(&plain) deduced = plain;
  int status = generic(plain) + by_value<plain>() + PREFER(plain) + PREFER_CAST((void*)plain), blocks;
  status += cudaFuncSetCacheConfig(plain, L1);  // reported
  status += ::cudaFuncSetCacheConfig(/* it */ &plain, L1);  // reported
  status += gpuFuncSetCacheConfig(ops::inner, L1);  // reported
  status += cudaFuncSetCacheConfig(tiled<float, 8>, L1);  // reported
  status += cudaFuncSetCacheConfig(&tiled<float, 8>, L1);  // reported
  status += cudaFuncSetCacheConfig((tiled<float, 8>), L1);  // reported
  status += cudaFuncSetCacheConfig(CHOSEN, L1);  // reported
  status += cudaFuncSetCacheConfig(wide ? plain : ops::inner, L1);  // reported
  status += cudaFuncSetCacheConfig(given, L1);  // reported
  status += cudaFuncSetCacheConfig(typed, L1);  // reported
  status += cudaFuncSetCacheConfig(raw, L1);  // reported
  status += cudaFuncSetCacheConfig(local, L1);  // reported
  status += cudaFuncSetCacheConfig(deduced, L1);  // reported
  status += cudaFuncSetCacheConfig(table[1], L1);  // reported
  status += cudaFuncSetCacheConfig(plan.kernel, L1);  // reported
  status += cudaFuncSetCacheConfig(pick(), L1);  // reported
  status += cudaFuncSetCacheConfig(static_cast<Kernel>(plain), L1);  // reported
  status += cudaFuncGetAttributes(&attributes, plain);  // reported
  status += cudaLaunchKernel(plain, 1, 1, args, 0, 0);  // reported
#ifdef __HIP__
  status += hipFuncSetAttribute(plain, hipFuncAttributeMaxDynamicSharedMemorySize, 1);  // reported
  status += hipFuncSetSharedMemConfig(plain, hipSharedMemBankSizeDefault);  // reported
  status += hipExtLaunchKernel(plain, 1, 1, args, 0, 0, 0, 0, 0);  // reported
#endif
  status += cudaFuncSetCacheConfig(erased, L1) + cudaFuncSetCacheConfig(plan.erased, L1);
  status += cudaFuncSetCacheConfig(hidden, L1) + cudaFuncSetCacheConfig((void*)tiled<float, 8>, L1);
  return status + cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, 64, 0);
}
