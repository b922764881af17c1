#ifdef __HIP__
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
typedef __hip_bfloat16 bf16;
using bf16x2 = __hip_bfloat162;
#else
#include <cuda_bf16.h>
typedef __nv_bfloat16 bf16;
using bf16x2 = __nv_bfloat162;
#endif
#include <cmath>
struct Row { half2 pairs[4]; bf16* wide; };
__device__ void atomicAdd(Row*, int) {}

__global__ void fused(half* h, Row* row, bf16* b, bf16x2* bb, float2* f2, float3* f3, float4* f4, double2* d2) {
  h[0] = fma(h[1], h[2], h[3]);  // reported
  h[1] = std::fma(h[1], __float2half(2.f), *h);  // reported
  *b = ::fma /* fused */ (b[1], row->wide[0], b[2]);  // reported
  row->pairs[0] = fma(row->pairs[1], fma(row->pairs[2], row->pairs[2], row->pairs[2]), row->pairs[3]);  // reported
  auto pair = bb[1];
  *bb = fma(pair, pair, bb[2]);  // reported
  f2[0] = fma(f2[1], f2[2], make_float2(1, 2));  // reported
  f3[0] = fma(f3[1], f3[2], f3[3]);  // reported
  f4[0] = fma(f4[1], f4[2], f4[3]);  // reported
  d2[0] = fma(d2[1], d2[2], d2[3]);  // reported
  f2->x = fma(f2->y, f3->z, 1.f);
}

__global__ void missing(half* h, Row* row, bf16* b, bf16x2* bb, float* f, unsigned short* word) {
  ::atomicAdd(&h[1], h[0]);  // reported
  atomicAdd(row->pairs + 1, row->pairs[0]);  // reported
  atomicAdd(row->wide, *b);  // reported
  atomicAdd(reinterpret_cast<bf16x2*>(b), *bb);  // reported
  atomicAdd(f, 1.f);
  atomicAdd(row, 1);
  row->pairs[0] = __hmin2(__habs2(row->pairs[1]), row->pairs[2]);  // reported
  bb[0] = __hmin2(bb[1], bb[2]);
  b[0] = __hmax_nan(b[1], b[2]);  // reported
  h[0] = __hmax_nan(h[1], h[2]);
  bb[1] = __floats2bfloat162_rn(f[0], 2);  // reported
  atomicCAS(word, word[1], word[2]);  // reported
}

#define AS_PAIR(x) (reinterpret_cast<half2*>(&(x))[0])
#define LARGER(a, b) __hmax2(a, b)  // reported
template <class T> __global__ void accumulate(T* sum, T value) { atomicAdd(sum, value); }  // reported
template __global__ void accumulate<half>(half*, half);
template __global__ void accumulate<float>(float*, float);
struct Accumulator {
  half* sums;
  __device__ void add(half* values) {
    atomicAdd(this->sums, values[0]);  // reported
    atomicAdd(&AS_PAIR(sums[2]), LARGER(AS_PAIR(values[2]), AS_PAIR(values[4])));  // reported
  }
};
