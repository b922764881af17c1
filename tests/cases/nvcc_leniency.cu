// What nvcc takes and clang does not. Each marked line is one finding.
#include "nvcc_leniency.h"

#ifndef __CUDA_ARCH__  // reported
extern const dim3 blockDim;
#endif

inline __device__ Square::Square(int given) : side(given) {}  // reported
inline __host__ __device__ int Square::area(const int* scale) const { return side * side * *scale; }  // reported
int Square::area(const int*) { return -1; }
__device__ Square operator+(const Square& a, const Square& b) { return Square(a.side + b.side); }  // reported

template <class T> struct Box {
  __device__ T twice(T);
  template <class U> __host__ __device__ U as(U other = U());
};
template <class T> T Box<T>::twice(T value) { return 2 * value; }  // reported
template <class T> template <class U> __device__ U Box<T>::as(U other) { return other; }  // reported

int one(void);
namespace inner {
__device__ int one() { return 5; }
}
__device__ int seven();
int seven() { return 7; }  // reported

template <class T> __host__ __device__ int kind(T) { return 0; }
template <> __device__ int kind(float) { return 1; }  // reported

extern "C"__global__ void k(int* out) {  // reported
  __device__ __shared__ int tile[1];  // reported
#pragma unroll  // reported
  tile[0] = 3;
  const Square square = Square(1) + Square(2);
  *out = square.area(tile) + Box<int>().twice(100) + Box<int>().as(1000) + inner::one() + seven() + kind(1.f);
}
