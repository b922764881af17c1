// Places that ROCm 7 rejects too. nvcc rejects the first three, and ignores the alignment of the others.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif
#define USE(array) array[threadIdx.x] = out[0]; __syncthreads(); out[1] = array[3]

__global__ void is_static(float* out) { static __shared__ alignas(32) float s[64]; USE(s); }  // reported
__global__ void is_extern(float* out) { extern __shared__ alignas(32) float dynamic[]; USE(dynamic); }  // reported
__global__ void is_volatile(float* out) { __shared__ volatile alignas(32) float s[64]; USE(s); }  // reported
__global__ void after_the_type(float* out) { __shared__ float alignas(32) s[64]; USE(s); }  // reported, unsafe
__global__ void type_first(float* out) { float __shared__ alignas(32) s[64]; USE(s); }  // reported, unsafe
