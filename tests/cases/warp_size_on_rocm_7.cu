// Written for HIP, on whole waves.
#include <hip/hip_runtime.h>

#include <algorithm>

#define LANES warpSize  // reported
constexpr int kWaves = 256 / warpSize;  // reported
template <int N> __device__ int constant() { return N; }
template <class T> __device__ T half_of(T value) { value /= 2; return value; }
__device__ constexpr int lanes() { return warpSize; }  // reported

extern "C" __global__ void probe(unsigned* out) {
  __shared__ unsigned partial[kWaves], row[LANES];
  const int last = warpSize - 1;  // reported
  static_assert(last > 0);
  out[0] = sizeof(partial) / 4, out[1] = sizeof(row) / 4, out[2] = constant<lanes()>();
  out[3] = constant<warpSize>();  // reported
  auto step = warpSize;  // reported
  step /= 2;
  out[4] = step;
  out[5] = std::min(warpSize, 48);  // reported
  out[6] = half_of(warpSize);  // reported
  out[7] = __AMDGCN_WAVEFRONT_SIZE;  // reported
#if __AMDGCN_WAVEFRONT_SIZE__ == 64  // reported
  out[8] = 1;
#endif
  const int lane = threadIdx.x % warpSize;
  const unsigned votes = __ballot(threadIdx.x % 2 == 0);  // reported
  if (threadIdx.x == warpSize - 1) out[9] = __popc(votes), out[10] = __popc(votes & ((1u << lane) - 1));
}
