#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif
#include <cstdint>

template <class A, class B> struct Pair { A a; B b; };
template <int A, int B> struct Product { static constexpr int value = A * B; };
#define USE(array) array[threadIdx.x] = out[0]; __syncthreads(); out[1] = array[3]
#define ALIGN(bytes) alignas(bytes)
#define SMEM __shared__
#define TILE(name, size) \
  __shared__ alignas(32) float name##_tile[size]  // reported

__shared__ alignas(32) float outside_everything[8];
namespace inner {
__shared__ alignas(32) float in_a_namespace[8];  // reported
}

__global__ void plain(float* out) { __shared__ alignas(32) float s[64]; USE(s); }  // reported
__global__ void several(float* out) { __shared__ alignas(64) float s[64], t[7]; USE(s); USE(t); }  // reported
__global__ void is_static(float* out) { __shared__ alignas(32) static float s[64]; USE(s); }  // reported
__global__ void is_extern(float* out) { __shared__ alignas(32) extern float dynamic[]; USE(dynamic); }  // reported
__global__ void is_volatile(float* out) { __shared__ alignas(32) volatile float s[64]; USE(s); }  // reported
__global__ void twice(float* out) { __shared__ alignas(8) alignas(32) float s[64]; USE(s); }  // reported
__global__ void of_a_type(float* out) { __shared__ alignas(unsigned long long) float s[64]; USE(s); }  // reported
__global__ void trailing(float* out) { __shared__ float s[64] alignas(32); USE(s); }  // reported
__global__ void second(float* out) { __shared__ float s[5], t[64] alignas(32); USE(s); USE(t); }  // reported
__global__ void by_macro(float* out) { SMEM ALIGN(32) float s[64]; USE(s); }  // reported
__global__ void in_macro(float* out) { TILE(a, 64); USE(a_tile); }
__global__ void commas(float* out) {
  __shared__ alignas(Product<4, 8>::value) Pair<float, int> s[Product<8, 8>::value];  // reported
  s[threadIdx.x].a = out[0];
  __syncthreads();
  out[1] = s[3].a;
}
template <class T> __global__ void generic(T* out) {
  __shared__
  alignas(4 * sizeof(T))  // reported
  T s[64];
  USE(s);
}
template __global__ void generic(double*);
#define ALIGNED_SMEM __shared__ alignas(32)  // reported
__global__ void by_prefix_macro(float* out) { ALIGNED_SMEM float s[64]; USE(s); }
__global__ void front_under_an_if(float* out) {
#ifdef WITH_STATIC
  static
#endif
  __shared__ alignas(128) float s[64];  // reported
  USE(s);
}
__global__ void alignment_under_an_if(float* out) {
#ifdef WIDE
  __shared__ alignas(128)  // reported
#else
  __shared__ alignas(32)  // reported
#endif
  float s[64];
  USE(s);
}

__global__ void at_the_front(float* out) { alignas(32) static __shared__ float s[64]; USE(s); }
__global__ void after_the_name(float* out) { __shared__ float s alignas(32)[64]; USE(s); }
__global__ void cuda_spelling(float* out) { __shared__ __align__(32) float s[64]; USE(s); }
__global__ void on_a_struct(float* out) { __shared__ struct alignas(32) Box { float s[64]; } box; USE(box.s); }
