#ifdef __HIP__
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
typedef __hip_bfloat16 bf16;
typedef __hip_bfloat162 bf162;
#else
#include <cuda_bf16.h>
#include <cuda_fp16.h>
typedef __nv_bfloat16 bf16;
typedef __nv_bfloat162 bf162;
#endif

#define DOT __dp4a  // reported
#define APPLY(function, x) function(x, x)

template <class T> __device__ void each_hint(T* __restrict__ p) {
  __stwb(p, __ldca(p + 1));  // reported
  __stcg(p + 2, __ldcg(p + 3));  // reported
  __stcs(p + 4, __ldcs(p + 5));  // reported
  __stwt(p + 6, __ldcv(p + 7));  // reported
  p[8] = __ldlu(p + 9);  // reported
}

namespace tools {
__device__ unsigned umin(unsigned a, unsigned b) { return ::umin(a, b); }  // reported
}

long long on_the_host(long long a) { return llmax(a, 5) + __vimax3_s32(1, 2, 3); }  // reported

__global__ void kernel(unsigned* out, __half* h, __half2* h2, bf16* b, bf162* b2, float4* v) {
  __shared__ unsigned tile[2];
  each_hint(h), each_hint(h2), each_hint(b), each_hint(b2), each_hint(v);
  h[20] = __ldcs(h + 21);
  out[0] = DOT(threadIdx.x, blockIdx.x, 0u) + tools::umin(out[0], 3);
  out[1] = APPLY(__vadd4, out[1]);  // reported
  out[2] = (__vcmpeq2) /* equal */ (out[2], threadIdx.x);  // reported
  out[3] = umax(threadIdx.x, blockDim.x);  // reported
  out[4] = __isShared(out[4] ? tile : out) + __isLocal(out);  // reported
  atomicAdd_block(tile, threadIdx.x);  // reported
  atomicAdd_block(v, v[1]);  // reported
  if (out[5]) __brkpt();  // reported
  out[6] ? __trap() : __nanosleep(20);  // reported
}
