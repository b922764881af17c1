// Each warp multiplies tiles of its own, and the host checks them. The arguments are the block's threads, the rounds,
// and how many more rounds every second warp takes.
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>

__host__ __device__ int left(int warp, int tile, int row, int k) { return (warp + 3 * tile + 5 * row + k * k) % 7 - 3; }
__host__ __device__ int right(int warp, int tile, int column, int k) { return (2 * warp + tile + column * k) % 5 - 2; }

template <class Numbers>
__device__ unsigned halves(Numbers number, int tile, int outer, int k) {
  const int warp = threadIdx.x / 32;
  const __half2 pair = __floats2half2_rn(number(warp, tile, outer, k), number(warp, tile, outer, k + 1));
  return *(const unsigned*)&pair;
}

template <class Numbers>
__device__ unsigned bytes(Numbers number, int outer, int k) {
  unsigned word = 0;
  for (int at = 0; at < 4; ++at) word |= (number(threadIdx.x / 32, 0, outer, k + at) & 255) << 8 * at;
  return word;
}

__global__ void __launch_bounds__(128) multiply(float4* reals, int4* integers, int rounds, int more) {
  const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
  const auto l = [](auto... place) { return left(place...); };
  const auto r = [](auto... place) { return right(place...); };
  unsigned a[4][4], b[4][2];
#pragma unroll
  for (int at = 0; at < 16; ++at) {
    a[at / 4][at % 4] = halves(l, at / 4, g + at % 2 * 8, 2 * t + (at & 2) * 4);
    b[at / 4][at % 2] = halves(r, at / 4, g, 2 * t + at % 2 * 8);
  }
  float4 c[16] = {};
#pragma unroll 1
  for (int round = rounds + threadIdx.x / 32 % 2 * more; round; --round) {
#pragma unroll
    for (int at = 0; at < 16; ++at) {
      const unsigned *x = a[at / 4], *y = b[at % 4];
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                   : "+f"(c[at].x), "+f"(c[at].y), "+f"(c[at].z), "+f"(c[at].w)
                   : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
    }
  }
#pragma unroll
  for (int at = 0; at < 16; ++at) reals[16 * threadIdx.x + at] = c[at];
  int4& d = integers[threadIdx.x];
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {0,0,0,0};"
      : "=r"(d.x), "=r"(d.y), "=r"(d.z), "=r"(d.w)
      : "r"(bytes(l, g, 4 * t)), "r"(bytes(l, g + 8, 4 * t)), "r"(bytes(l, g, 4 * t + 16)), "r"(bytes(l, g + 8, 4 * t + 16)),
        "r"(bytes(r, g, 4 * t)), "r"(bytes(r, g, 4 * t + 16)));
}

int expected(int thread, int tile, int element, int depth) {
  const int warp = thread / 32, row = thread % 32 / 4 + element / 2 * 8, column = thread % 4 * 2 + element % 2;
  int sum = 0;
  for (int k = 0; k < depth; ++k) sum += left(warp, tile / 4, row, k) * right(warp, tile % 4, column, k);
  return sum;
}

int main(int, char** given) {
  const int threads = atoi(given[1]), rounds = atoi(given[2]), more = atoi(given[3]);
  float* reals;
  int* integers;
  cudaMallocManaged(&reals, threads * 16 * sizeof(float4));
  cudaMallocManaged(&integers, threads * sizeof(int4));
  multiply<<<1, threads>>>((float4*)reals, (int4*)integers, rounds, more);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  int wrong = 0;
  for (int at = 0; at < 64 * threads; ++at) {
    const int thread = at / 64;
    wrong += reals[at] != (rounds + thread / 32 % 2 * more) * expected(thread, at / 4 % 16, at % 4, 16);
  }
  for (int at = 0; at < 4 * threads; ++at) wrong += integers[at] != expected(at / 4, 0, at % 4, 32);
  printf("%d wrong\n", wrong);
}
